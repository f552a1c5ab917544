"""Makes a FastMCP server with Scoutkit's habits."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from fastmcp import FastMCP
from mcp_types import ToolAnnotations

from scoutkit import __version__
from scoutkit.config import Settings
from scoutkit_serving.calls import FailureLabel, ToolCalls

READS_FILES = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
READS_THE_WEB = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
READS_THE_WEB_AND_SAVES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)


def new_server(
    name: str,
    instructions: str,
    settings: Settings,
    *,
    on_close: Callable[[], Awaitable[None]] | None = None,
    failure_label: FailureLabel | None = None,
) -> FastMCP:
    """A server whose tools may raise `ScoutkitError`; `failure_label` gives the words that such a result starts with."""

    @asynccontextmanager
    async def lifespan(_: FastMCP) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if on_close:
                await on_close()

    # The schemas are flat, so there are no references to resolve.
    server = FastMCP(
        name, instructions, version=__version__, lifespan=lifespan, mask_error_details=True, dereference_schemas=False
    )
    server.add_middleware(ToolCalls(server, settings, failure_label))
    return server
