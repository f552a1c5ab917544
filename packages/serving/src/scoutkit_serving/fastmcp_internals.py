"""What FastMCP does not promise to keep, but for signing in. It is pinned exactly, and one test covers this file."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.context import reset_transport, set_transport

# FastMCP logs every failed call with a traceback; ours says the same with the call id.
_REPEATED_LOG_LINES = ("Error calling tool", "Invalid arguments for tool")
_REFUSED_HOST_LINE = "Rejected a request with Host header"


class _StateOnDemand:
    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load
        self._store: Any = None

    async def get(self, key: str) -> Any:
        return await self._store.get(key=key) if self._store else None

    def __getattr__(self, name: str) -> Any:
        self._store = self._load()
        return getattr(self._store, name)


class QuickStartServer(FastMCP):
    """Loads the store of session state only when something is put there, which saves a sixth of the start-up."""

    @cached_property
    def _state_store(self) -> Any:
        return _StateOnDemand(lambda: FastMCP._state_store.fget(self))  # type: ignore[attr-defined]


@asynccontextmanager
async def stdio_protocol(server: FastMCP) -> AsyncIterator[Callable[[Any, Any], Awaitable[None]]]:
    """What `run_stdio_async` does, on streams of the caller's own."""
    protocol, token = server._mcp_server, set_transport("stdio")
    try:
        async with server._lifespan_manager():
            yield lambda incoming, outgoing: protocol.run(incoming, outgoing, protocol.create_initialization_options())
    finally:
        reset_transport(token)


def end_subscriptions(server: FastMCP) -> None:
    """Answer every open `subscriptions/listen` request, which would otherwise last for as long as its client."""
    if entry := server._mcp_server.get_request_handler("subscriptions/listen"):
        entry.handler.close()  # type: ignore[attr-defined]


def fit_log_record(record: logging.LogRecord) -> bool:
    """False for a line that Scoutkit logs better itself. Advice that names FastMCP's own settings is replaced."""
    if str(record.msg).startswith(_REFUSED_HOST_LINE):
        record.msg = "Refused the Host %r. If that is this server's name, add it to SCOUTKIT_ALLOWED_HOSTS."
    return not str(record.msg).startswith(_REPEATED_LOG_LINES)
