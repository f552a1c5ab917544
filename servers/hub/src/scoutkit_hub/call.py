"""Call a tool of any MCP server, and follow a job to its end. With no TOOL, list the server's tools.

  scoutkit call scoutkit-search web_search query="tide tables" recency=week
  scoutkit call "scoutkit-images ~/Pictures" read_image '{"filePath": "cat.jpg"}' --save-images .
  scoutkit call http://127.0.0.1:8000/research/mcp research @arguments.json

The exit status is 1 if the tool failed, and 2 if it could not be called."""

import argparse
import asyncio
import base64
import mimetypes
import re
from itertools import count
from pathlib import Path
from typing import Any

from mcp import Client
from mcp_types import CallToolResult, ImageContent, TextContent, Tool

from scoutkit.errors import InputError, UpstreamError
from scoutkit.loose_json import Json, parse_json
from scoutkit.text.files import read_text_file
from scoutkit.text.lines import one_line
from scoutkit_hub.connecting import connect, explain_failure
from scoutkit_hub.following import Follower
from scoutkit_hub.terminal import remark, show
from scoutkit_serving.launch import add_env_file_flag
from scoutkit_serving.views import is_for_views


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", metavar="SERVER", help="a URL, or a command line in quotes")
    parser.add_argument("tool", nargs="?", metavar="TOOL")
    parser.add_argument("arguments", nargs="*", metavar="ARGUMENT", help="name=value, a JSON object, or @FILE of JSON")
    parser.add_argument("--args-file", type=Path, metavar="FILE", help="the same as @FILE")
    parser.add_argument(
        "-e", "--env", action="append", default=[], metavar="NAME=VALUE", help="for the server's command"
    )
    add_env_file_flag(parser)
    parser.add_argument("--token", default="", help="bearer token; on loopback, your own is found unasked")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="give up after this long, jobs included")
    parser.add_argument("--save-images", type=Path, metavar="FOLDER", help="write returned images there")
    parser.add_argument("--json", action="store_true", help="print the whole MCP result as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the server's log")


def run(flags: argparse.Namespace) -> int:
    words = [*([f"@{flags.args_file}"] if flags.args_file else []), *flags.arguments]
    given = [_parse_argument(word) for word in words]
    return asyncio.run(_call(flags, given))


async def _call(flags: argparse.Namespace, given: list[Json | tuple[str, str]]) -> int:
    follower = None
    try:
        async with asyncio.timeout(flags.timeout), connect(flags) as client:
            tools = await _list_tools(client)
            if not flags.tool:
                show("\n".join(_describe(tool) for tool in tools.values() if not is_for_views(tool.meta)))
                return 0
            follower = Follower(client, follows_jobs="get_result" in tools)
            results = await follower.call(flags.tool, _typed(given, tools.get(flags.tool)))
    except TimeoutError:
        way_on = f" Go on with: get_result job_id={follower.job_id}" if follower and follower.job_id else ""
        raise UpstreamError(f"No result within {flags.timeout:g} s. Raise --timeout.{way_on}") from None
    except Exception as error:
        raise explain_failure(error, flags.server) from None
    for result in results:
        _print(result, flags)
    return int(any(result.is_error for result in results))


async def _list_tools(client: Client) -> dict[str, Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return {tool.name: tool for tool in tools}


def _describe(tool: Tool) -> str:
    required = tool.input_schema.get("required", ())
    names = [name if name in required else f"[{name}]" for name in tool.input_schema.get("properties", {})]
    return f"{tool.name} {' '.join(names)}\n    {one_line(tool.description or '', 400)}"


def _parse_argument(word: str) -> Json | tuple[str, str]:
    if named := re.fullmatch(r"([\w.-]+)=(.*)", word, re.DOTALL):
        return named[1], named[2]
    value = parse_json(read_text_file(Path(word[1:])) if word.startswith("@") else word)
    if not isinstance(value, dict):
        raise InputError(f"{one_line(word, 60)} is not a JSON object. Give name=value, '{{\"name\": 1}}' or @FILE.")
    return value


def _typed(given: list[Json | tuple[str, str]], tool: Tool | None) -> Json:
    """In name=value, the value is text unless the tool's schema wants something else."""
    properties = tool.input_schema.get("properties", {}) if tool else {}
    arguments: Json = {}
    for each in given:
        if isinstance(each, dict):
            arguments |= each
            continue
        name, text = each
        schema: Any = properties.get(name, {"type": "string"})
        wants_text = any(option.get("type") == "string" for option in (schema, *schema.get("anyOf", ())))
        arguments[name] = text if wants_text or (parsed := parse_json(text)) is None else parsed
    return arguments


def _print(result: CallToolResult, flags: argparse.Namespace) -> None:
    if flags.json:
        show(result.model_dump_json(indent=2, by_alias=True, exclude_none=True))
    for block in result.content:
        if isinstance(block, ImageContent):
            note = _save_image(block, flags.save_images)
        else:
            note = block.text if isinstance(block, TextContent) else block.model_dump_json(by_alias=True)
        if not flags.json:
            (remark if result.is_error else show)(note)


def _save_image(block: ImageContent, folder: Path | None) -> str:
    data = base64.b64decode(block.data)
    if folder is None:
        return f"[{block.mime_type}, {len(data):,} bytes; --save-images FOLDER keeps it]"
    suffix = mimetypes.guess_extension(block.mime_type) or ""
    path = next(path for number in count(1) if not (path := folder / f"image-{number}{suffix}").exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another folder.") from None
    return f"[{block.mime_type}, saved as {path}]"
