"""Makes an MCP server from a list of tools."""

import base64
import inspect
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any

from fastmcp import Context, FastMCP
from fastmcp.server.providers import Provider
from fastmcp.tools import FunctionTool, ToolResult
from fastmcp.utilities.components import FastMCPComponent
from mcp_types import ImageContent, TextContent, ToolAnnotations
from mcp_types import Tool as ListedTool

from scoutkit import __version__
from scoutkit.config import Settings
from scoutkit.paths.forms import printable
from scoutkit.turns import Caller
from scoutkit_serving.calls import ToolCalls
from scoutkit_serving.downloads import link_maker
from scoutkit_serving.fastmcp_internals import QuickStartServer
from scoutkit_serving.stdio import stdio_relay
from scoutkit_serving.views import add_view, meta_of
from scoutkit_tools.paging import NEXT_PAGE_KEY
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Access, Call, Reply, Tool

SLOW_CALLS = "A slow call returns a job_id; the work goes on, and get_result gives its result."

_HINTS: dict[Access, ToolAnnotations] = {
    "reads_files": ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False),
    "reads_the_web": ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True),
    "reads_the_web_and_writes": ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True),
}


class Server(QuickStartServer):
    services: Services
    tools_for_views: set[str]


class OnDemand(Provider):
    """Resources or prompts that are looked up only when a client asks."""

    async def get_tasks(self) -> Sequence[FastMCPComponent]:
        return []  # FastMCP calls this at start-up, and by default it lists everything


class _TerseTool(FunctionTool):
    """Listed without what tells a model nothing: FastMCP's tags and titles, and defaults that mean "not set"."""

    def to_mcp_tool(self, **overrides: Any) -> ListedTool:
        listed = super().to_mcp_tool(**overrides)
        schema = {name: value for name, value in listed.input_schema.items() if name != "additionalProperties"}
        schema["properties"] = {
            argument: {name: value for name, value in described.items() if value not in ("", [], False)}
            for argument, described in schema["properties"].items()
        }
        meta = {name: value for name, value in (listed.meta or {}).items() if name != "fastmcp"}
        hints = listed.annotations
        if hints and hints.read_only_hint:  # the protocol gives the other hint a meaning only for tools that write
            hints = hints.model_copy(update={"destructive_hint": None})
        changes = {"input_schema": schema, "meta": meta or None, "title": None, "annotations": hints}
        return listed.model_copy(update=changes)


def documents_sentence(settings: Settings, reading_tool: str, how_to_search: str = "") -> str:
    """For a server's instructions. It is empty if no folder is allowed."""
    folders = ", ".join(printable(str(root)) for root in settings.document_roots)
    uses = f"{reading_tool} lists a folder, reads a file, and computes on a sheet with sql."
    return f" The user's documents are in {folders}. {how_to_search}{uses}" if folders else ""


def new_server(
    name: str, instructions: str, tool_names: Sequence[str], services: Services, *, terse: bool = False
) -> Server:
    """Each name is that of a file in `scoutkit_tools`. `terse` shortens a long list of tools."""

    @asynccontextmanager
    async def lifespan(_: FastMCP) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await services.aclose()

    # The schemas are flat, so there are no references to resolve.
    server = Server(
        name, instructions, version=__version__, lifespan=lifespan, mask_error_details=True, dereference_schemas=False
    )
    server.services = services
    tools: dict[str, Tool] = {each: import_module(f"scoutkit_tools.{each}").TOOL for each in tool_names}
    server.tools_for_views = {each for each, tool in tools.items() if tool.is_for_views}
    server.add_middleware(ToolCalls(server, services.settings, tools))
    for tool in tools.values():
        _add_tool(server, tool, _TerseTool if terse else FunctionTool)
    for view in sorted({tool.view for tool in tools.values() if tool.view}):
        add_view(server, view)
    return server


def _add_tool(server: Server, tool: Tool, kind: type[FunctionTool]) -> None:
    async def handle(context: Context, **arguments: Any) -> ToolResult:
        with server.services.cores.working_for(Caller()):
            reply = await tool.function(_call_in(context, server.services), **arguments)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.on_sent and (relay := stdio_relay.get()):
            relay.when_answered(context.request_id, reply.on_sent)
        elif reply.on_sent:
            await reply.on_sent()  # over HTTP, the call of a client that has gone is cancelled before this
        return _result(reply, tool)

    # FastMCP builds the schema from the signature, so the handler takes on the tool's.
    defaults = tool.defaults(server.services.settings)
    first, *rest = inspect.signature(tool.function).parameters.values()
    parameters = [first.replace(name="context", annotation=Context)]
    parameters += [each.replace(default=defaults.get(each.name, each.default)) for each in rest]
    handle.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    handle.__annotations__ = {each.name: each.annotation for each in parameters}
    handle.__name__, handle.__doc__ = tool.function.__name__, tool.function.__doc__
    hints = _HINTS[tool.access]
    server.add_tool(kind.from_function(handle, annotations=hints, output_schema=tool.output_schema, meta=meta_of(tool)))


def _call_in(context: Context, services: Services) -> Call:
    # Without a token FastMCP sends nothing either, but first spends 0.4 s importing Docket if that is installed.
    wants_progress = "progressToken" in ((context.request_context and context.request_context.meta) or {})
    relay = stdio_relay.get()

    async def send_progress(number: int, message: str) -> None:
        if wants_progress:
            with suppress(Exception):  # a client that has gone must not fail the others who wait
                await context.report_progress(number, None, services.settings.redact(message))

    return Call(
        services, send_progress, can_poll=lambda: not (relay and relay.is_input_closed), link_to=link_maker.get()
    )


def _result(reply: Reply, tool: Tool) -> ToolResult:
    pictures = [
        ImageContent(data=base64.b64encode(each.data).decode(), mime_type=each.mime_type) for each in reply.images
    ]
    meta = {NEXT_PAGE_KEY: reply.next_page} if reply.next_page else None
    structured = json.loads(reply.text) if tool.output_schema else None
    return ToolResult([TextContent(text=reply.text), *pictures], structured, meta=meta)
