"""`picture_view`: what the picture view shows. Hosts keep it from the model."""

import json
from typing import Annotated
from urllib.parse import parse_qsl

from pydantic import Field

from scoutkit_tools.gallery import look
from scoutkit_tools.tool import Call, Tool


async def picture_view(call: Call, request: Annotated[str, Field(description="The view's own.")]) -> str:
    """Only for the picture view."""
    return json.dumps(await look(call.services, dict(parse_qsl(request))), ensure_ascii=False)


TOOL = Tool(picture_view, "reads_files", is_for_views=True)
