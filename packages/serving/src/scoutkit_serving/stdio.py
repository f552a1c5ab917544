"""Standard input and output, with the end of input held back until every request is answered.

The SDK cancels running calls when input ends, so `(echo ...; echo ...) | server` would never get its answer.
"""

import asyncio
import os
import signal
from contextvars import ContextVar
from typing import Any

import anyio
from fastmcp import FastMCP
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

from scoutkit_serving.fastmcp_internals import stdio_protocol

input_closed: ContextVar[asyncio.Event | None] = ContextVar("input_closed", default=None)


async def serve_stdio(server: FastMCP) -> None:
    closed = asyncio.Event()
    input_closed.set(closed)
    # The thread that reads standard input cannot be interrupted, so an orderly Ctrl-C would hang on it.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    relay = _Relay(closed)
    to_server, server_input = anyio.create_memory_object_stream[SessionMessage | Exception]()
    server_output, from_server = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with (
            stdio_protocol(server) as serve,
            stdio_server() as (stdin, stdout),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(relay.carry_in, stdin, to_server)
            tasks.start_soon(relay.carry_out, from_server, stdout)
            async with server_output:
                await serve(server_input, server_output)
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # the client has gone


class _Relay:
    def __init__(self, closed: asyncio.Event) -> None:
        self._closed = closed
        self._unanswered: set[str] = set()
        self._answered = asyncio.Event()

    async def carry_in(self, stdin: Any, to_server: Any) -> None:
        async with stdin, to_server:
            async for item in stdin:
                if isinstance(item, SessionMessage):
                    self._note_inbound(item.message)
                await to_server.send(item)
            self._closed.set()
            while self._unanswered:
                self._answered.clear()
                await self._answered.wait()

    async def carry_out(self, from_server: Any, stdout: Any) -> None:
        async with from_server, stdout:
            async for item in from_server:
                await stdout.send(item)
                if isinstance(item.message, JSONRPCResponse | JSONRPCError):
                    self._unanswered.discard(str(item.message.id))
                    self._answered.set()

    def _note_inbound(self, message: object) -> None:
        # A subscription is a request that stays open on purpose, and a cancelled one is never answered.
        if isinstance(message, JSONRPCRequest) and message.method != "subscriptions/listen":
            self._unanswered.add(str(message.id))
            if message.method == "initialize" and message.params is not None:
                # Hand-typed handshakes leave these out.
                message.params.setdefault("capabilities", {})
                message.params.setdefault("clientInfo", {"name": "unknown", "version": "0"})
        elif isinstance(message, JSONRPCNotification) and message.method == "notifications/cancelled":
            self._unanswered.discard(str((message.params or {}).get("requestId")))
