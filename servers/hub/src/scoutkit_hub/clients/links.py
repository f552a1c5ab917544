"""Links that add one entry to Cursor or VS Code."""

import base64
import json
from urllib.parse import quote

from scoutkit.loose_json import Json


def cursor_link(name: str, entry: Json) -> str:
    config = base64.b64encode(json.dumps(entry, separators=(",", ":")).encode()).decode()
    return f"cursor://anysphere.cursor-deeplink/mcp/install?name={name}&config={quote(config, safe='')}"


def vscode_link(name: str, entry: Json) -> str:
    return "vscode:mcp/install?" + quote(json.dumps({"name": name} | entry, separators=(",", ":")), safe="")
