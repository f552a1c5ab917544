"""Writes docs/tools.md and docs/settings.md from the code. The tests fail when they are out of date."""

import asyncio
import json

from pydantic import SecretStr

from scoutkit import Settings
from scoutkit_hub.joint_server import FOR_CHATGPT
from scoutkit_serving.views import is_for_views
from tests.support.clients import connect
from tests.support.outside import PROJECT

GENERATED = "<!-- Generated from the code by `just docs`. -->"
TOOLS_INTRO = """Bold arguments are required. Names work in camelCase and in snake_case; numbers, lists and objects
may be sent as strings; `""`, `null` and `"null"` leave an optional argument unset.

The servers also list `report_view` and `picture_view`, which only [the views](views.md) call."""
SETTINGS_INTRO = """Flags come first, then the environment, then `--env-file`, then `.env` in the working directory.
That last file may belong to any project that the client has open, so it supplies only `*_API_KEY` and `*_MODEL`.
It is ignored, with a warning, once you have set any key, `LLM_BASE_URL` or `SEARXNG_URL` elsewhere.

Values are trimmed, and an empty or `${...}` value is unset. Lists are separated by commas. A bad value stops the
server with one line that names its variable. A vendor's key is sent only to that vendor's `*_BASE_URL`.

A line of `--env-file` that cannot be read stops the server too, and the message gives its number. So does a
`SCOUTKIT_TOKEN` there that is misspelt or a placeholder. In `.env`, only a bad line that names a key or a model does.
An HTTP server also refuses to start if its only token stands in `.env`.

With no proxy variable, the proxy of Windows or macOS is used, with its exceptions; proxy scripts (PAC) are not run.
The system's certificates are trusted beside certifi's. The Windows and macOS parts have not run on those systems."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def tool_section(tool):
    rows = []
    for name, schema in tool.input_schema["properties"].items():
        kind = ", ".join(f"`{choice}`" for choice in schema["enum"]) if "enum" in schema else schema["type"]
        default = "" if schema.get("default", "") == "" else f"`{json.dumps(schema['default']).strip(chr(34))}`"
        required = name in tool.input_schema.get("required", ())
        rows.append([f"**`{name}`**" if required else f"`{name}`", kind, default, schema["description"]])
    arguments = table(["Argument", "Type", "Default", "Meaning"], rows)
    return f"### `{tool.name}`\n\n{' '.join(tool.description.split())}\n\n{arguments}"


async def tools_page():
    parts = ["# Tools", GENERATED, TOOLS_INTRO]
    for command in ("scoutkit-search", "scoutkit-research", "scoutkit-images"):
        async with connect(command) as client:
            tools = [tool for tool in (await client.list_tools()).tools if not is_for_views(tool.meta)]
            parts += [f"## {command}", *map(tool_section, tools)]
    async with connect("scoutkit") as client:
        own = [tool for tool in (await client.list_tools()).tools if tool.name in FOR_CHATGPT]
    return "\n\n".join([*parts, "## Only at `/mcp`", *map(tool_section, own)]) + "\n"


def shown_default(field):
    if field.default_factory:
        return "the platform's data folder"
    if isinstance(field.default, SecretStr) or field.default in ("", ()):
        return ""
    return f"`{int(field.default) if isinstance(field.default, bool) else field.default}`"


def settings_page():
    rows = [
        [f"`{name.upper()}`", shown_default(field), field.description] for name, field in Settings.model_fields.items()
    ]
    return (
        "\n\n".join(["# Settings", GENERATED, SETTINGS_INTRO, table(["Variable", "Default", "Meaning"], rows)]) + "\n"
    )


async def pages():
    return {PROJECT / "docs" / "tools.md": await tools_page(), PROJECT / "docs" / "settings.md": settings_page()}


if __name__ == "__main__":
    for path, text in asyncio.run(pages()).items():
        path.write_text(text, encoding="utf-8")
