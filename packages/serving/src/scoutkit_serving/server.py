"""Makes a FastMCP server with Scoutkit's habits."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.providers import Provider
from fastmcp.utilities.components import FastMCPComponent
from mcp_types import ToolAnnotations

from scoutkit import __version__
from scoutkit.config import Settings
from scoutkit_serving.calls import FailureLabel, ToolCalls
from scoutkit_serving.web.services import WebServices

READS_FILES = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
READS_THE_WEB = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
READS_THE_WEB_AND_SAVES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)


class _NoSessionState:
    async def get(self, key: str) -> None:
        return None


class Server(FastMCP):
    services: WebServices | None = None  # where metrics find the providers and the cache

    @property
    def _state_store(self) -> Any:
        """No tool keeps state in a session, and loading FastMCP's store for it costs a sixth of the start-up."""
        return _NoSessionState()


class OnDemand(Provider):
    """Resources or prompts that are looked up only when a client asks."""

    async def get_tasks(self) -> Sequence[FastMCPComponent]:
        return []  # FastMCP calls this at start-up, and by default it lists everything


def new_server(
    name: str,
    instructions: str,
    settings: Settings,
    *,
    on_close: Callable[[], Awaitable[None]] | None = None,
    failure_label: FailureLabel | None = None,
) -> Server:
    """A server whose tools may raise `ScoutkitError`; `failure_label` gives the first words of such a result."""

    @asynccontextmanager
    async def lifespan(_: FastMCP) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if on_close:
                await on_close()

    # The schemas are flat, so there are no references to resolve.
    server = Server(
        name, instructions, version=__version__, lifespan=lifespan, mask_error_details=True, dereference_schemas=False
    )
    server.add_middleware(ToolCalls(server, settings, failure_label))
    return server
