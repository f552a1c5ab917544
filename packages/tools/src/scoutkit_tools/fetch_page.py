"""`fetch_page`: the reader, as JSON."""

import json
import time
from typing import Annotated

from pydantic import Field

from scoutkit.limits import clamp
from scoutkit_tools.tool import Call, Tool

_FEWEST_CHARS, _MOST_CHARS = 500, 100_000


async def fetch_page(
    call: Call,
    url: Annotated[str, Field(description="A public web address.")],
    max_chars: Annotated[int, Field(description=f"Length of the text, {_FEWEST_CHARS}-{_MOST_CHARS}.")] = 0,
    start: Annotated[int, Field(description="The last part's next_start, to read on.")] = 0,
    query: Annotated[str, Field(description="Return only the passages that answer this.")] = "",
) -> str:
    """Read one web page or PDF as Markdown. Use it when you have the address, or to check a search result."""
    started = time.monotonic()
    length = clamp(max_chars or call.services.settings.mcp_fetch_max_chars, _FEWEST_CHARS, _MOST_CHARS)
    excerpt = await call.services.parts.reader.excerpt(url, max_chars=length, start=start, query=query)
    page = excerpt.page
    known = {"author": page.author, "date": page.date, "warnings": page.notices}
    result = {
        "url": page.url,
        "final_url": page.final_url,
        "title": page.title,
        **{name: value for name, value in known.items() if value},
        "text": excerpt.text,
        "content_type": page.content_type,
        "truncated": excerpt.truncated,
        "total_chars": excerpt.total_chars,
        "next_start": excerpt.next_start,
        "elapsed_s": round(time.monotonic() - started, 1),
    }
    return json.dumps(result, indent=2, ensure_ascii=False)


TOOL = Tool(fetch_page, "reads_the_web", defaults=lambda settings: {"max_chars": settings.mcp_fetch_max_chars})
