"""The views that a host shows inside the chat (MCP Apps). Each is one page that loads nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.resources import Resource

from scoutkit import __version__, ui
from scoutkit.loose_json import Json
from scoutkit_tools.tool import Tool

_FOLDER = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_PAGE = """<!doctype html>
<html lang="en" data-version="{version}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Scoutkit {name}</title>
<style>{styles}</style>
<body><main></main><script type="module">{script}</script></body>
</html>"""


def meta_of(tool: Tool) -> Json | None:
    """It is always attached, since over stateless HTTP a server cannot tell whether its client shows views."""
    if tool.is_for_views:
        return {"ui": {"visibility": ["app"]}}
    return {"ui": {"resourceUri": f"ui://scoutkit/{tool.view}"}} if tool.view else None


def is_for_views(meta: Json | None) -> bool:
    """By a listed tool's `_meta`."""
    return "model" not in (meta or {}).get("ui", {}).get("visibility", ["model"])


def add_view(server: FastMCP, name: str) -> None:
    server.add_resource(
        Resource.from_function(
            lambda: view_page(name),
            uri=f"ui://scoutkit/{name}",
            name=f"{name} view",
            mime_type="text/html;profile=mcp-app",
            meta={"ui": {"prefersBorder": True}},
        )
    )


def view_page(name: str) -> str:
    styles = ui.styles(name) + (_FOLDER / "view.css").read_text(encoding="utf-8")
    script = "".join(_modules(f"{name}_view.js", set()))
    return _PAGE.format(version=__version__, name=name, styles=styles, script=script)


def _modules(name: str, seen: set[str]) -> Iterator[str]:
    """A module after those that it imports. They end up in one scope, so their top-level names must differ."""
    if name not in seen:
        seen.add(name)
        source = ((_FOLDER if (_FOLDER / name).exists() else ui.FOLDER) / name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            yield from _modules(imported, seen)
        yield re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))
