"""`picture_view`: what the picture view shows. Hosts keep it from the model."""

import json
from urllib.parse import parse_qsl

from scoutkit_tools.gallery import look
from scoutkit_tools.tool import Call, Tool


async def picture_view(call: Call, request: str) -> str:
    """Only for the picture view."""
    return json.dumps(await look(call.services, dict(parse_qsl(request))), ensure_ascii=False)


TOOL = Tool(picture_view, "reads_files", is_for_views=True)
