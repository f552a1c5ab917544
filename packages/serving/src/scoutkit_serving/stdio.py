"""Standard input and output, with the end of input held back until every request is answered.

The SDK cancels running calls when input ends, so `(echo ...; echo ...) | server` would never get its answer.
"""

import asyncio
import json
import os
import signal
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, cast

import anyio
from anyio.abc import TaskGroup
from fastmcp import FastMCP
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp_types import (
    PARSE_ERROR,
    ErrorData,
    JSONRPCError,
    JSONRPCMessage,
    JSONRPCNotification,
    JSONRPCRequest,
    JSONRPCResponse,
)
from pydantic import ValidationError

from scoutkit_serving.fastmcp_internals import stdio_protocol
from scoutkit_serving.pipes import write_all
from scoutkit_tools.tool import OnSent

stdio_relay: ContextVar["Relay | None"] = ContextVar("stdio_relay", default=None)


async def serve_stdio(server: FastMCP) -> None:
    # The thread that reads standard input cannot be interrupted, so an orderly Ctrl-C would hang on it.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    output = _Output()
    stdio_relay.set(relay := Relay(output))
    to_server, server_input = anyio.create_memory_object_stream[SessionMessage | Exception]()
    server_output, from_server = anyio.create_memory_object_stream[SessionMessage]()
    async with (
        stdio_protocol(server) as serve,
        stdio_server(stdout=cast("anyio.AsyncFile[str]", output)) as (stdin, refusals),
        refusals,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(relay.carry_in, stdin, to_server)
        tasks.start_soon(relay.carry_out, from_server, tasks)
        async with server_output:
            await serve(server_input, server_output)


class _Output:
    """Standard output, kept for the protocol. The SDK's own writer does not tell whether a message went out."""

    def __init__(self) -> None:
        self._descriptor = os.dup(1)
        self._turn = asyncio.Lock()
        with suppress(OSError):
            os.dup2(2, 1)  # so that what a library prints is not taken for a message

    async def send(self, message: JSONRPCMessage) -> bool:
        return await self.write(message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")

    async def write(self, line: str) -> bool:
        """False if the client has gone. Its calls still run to their end, since stopping would lose paid replies."""
        try:
            async with self._turn:
                await anyio.to_thread.run_sync(write_all, self._descriptor, line.encode())
        except OSError:
            return False
        return True

    async def flush(self) -> None:
        """Nothing is buffered."""


class Relay:
    def __init__(self, output: _Output) -> None:
        self.is_input_closed = False
        self._output = output
        self._unanswered: dict[str, OnSent | None] = {}
        self._answered = asyncio.Event()

    def when_answered(self, request_id: str, on_sent: OnSent) -> None:
        if request_id in self._unanswered:
            self._unanswered[request_id] = on_sent

    async def carry_in(self, stdin: Any, to_server: Any) -> None:
        async with stdin, to_server:
            async for item in stdin:
                if isinstance(item, SessionMessage):
                    self._note_inbound(item.message)
                elif reason := _why_not_json(item):
                    error = ErrorData(code=PARSE_ERROR, message=f"Parse error: {reason}. Send one JSON message a line.")
                    await self._output.send(JSONRPCError(jsonrpc="2.0", id=None, error=error))
                await to_server.send(item)
            self.is_input_closed = True
            while self._unanswered:
                self._answered.clear()
                await self._answered.wait()

    async def carry_out(self, from_server: Any, tasks: TaskGroup) -> None:
        async with from_server:
            async for item in from_server:
                was_sent = await self._output.send(item.message)
                if isinstance(item.message, JSONRPCResponse | JSONRPCError):
                    on_sent = self._unanswered.pop(str(item.message.id), None)
                    if on_sent and was_sent:
                        tasks.start_soon(on_sent)
                    self._answered.set()

    def _note_inbound(self, message: object) -> None:
        # A subscription is a request that stays open on purpose, and a cancelled one is never answered.
        if isinstance(message, JSONRPCRequest) and message.method != "subscriptions/listen":
            self._unanswered[str(message.id)] = None
            if message.method == "initialize" and message.params is not None:
                # Hand-typed handshakes leave these out.
                message.params.setdefault("capabilities", {})
                message.params.setdefault("clientInfo", {"name": "unknown", "version": "0"})
        elif isinstance(message, JSONRPCNotification) and message.method == "notifications/cancelled":
            self._unanswered.pop(str((message.params or {}).get("requestId")), None)


def _why_not_json(error: Exception) -> str:
    """The SDK refuses a bad request itself, but is silent on a line that is no JSON at all."""
    problem = error.errors()[0] if isinstance(error, ValidationError) else None
    if problem and problem["type"] == "json_invalid" and problem["input"].strip():
        try:
            json.loads(problem["input"])
        except json.JSONDecodeError as reason:
            return f"{reason.msg.removesuffix(' at')} at character {reason.pos}"
        except (ValueError, RecursionError):
            return ""
    return ""
