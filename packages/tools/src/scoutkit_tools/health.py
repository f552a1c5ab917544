"""`health`: whether search can work."""

from typing import Annotated

from pydantic import Field

from scoutkit_tools.paging import to_json
from scoutkit_tools.tool import Call, Tool


async def health(
    call: Call, live: Annotated[bool, Field(description="Also run one real, billed search on each.")] = False
) -> str:
    """Check which search providers are set up and whether their keys work. Spends nothing unless `live`."""
    from scoutkit_search.health import check_search

    return to_json(await check_search(call.services.parts.searcher, live=live))


TOOL = Tool(health, "reads_the_web")
