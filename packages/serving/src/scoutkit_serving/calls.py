"""The one wrapper around every tool call: arguments in; a clear error, a log line and no keys out."""

import json
import logging
import secrets
import time
from collections.abc import Mapping

from fastmcp import FastMCP
from fastmcp.exceptions import NotFoundError
from fastmcp.exceptions import ValidationError as ArgumentsRefused
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from mcp_types import CallToolRequestParams, TextContent
from pydantic import ValidationError

from scoutkit.config import Settings
from scoutkit.errors import InputError, ScoutkitError
from scoutkit_serving.arguments import explain_invalid, fit_arguments
from scoutkit_tools.call_ids import call_id
from scoutkit_tools.tool import Tool

log = logging.getLogger(__name__)


class ToolCalls(Middleware):
    def __init__(self, server: FastMCP, settings: Settings, tools: Mapping[str, Tool]) -> None:
        self._server = server
        self._settings = settings
        self._tools = tools

    async def on_call_tool(
        self, context: MiddlewareContext[CallToolRequestParams], call_next: CallNext[CallToolRequestParams, ToolResult]
    ) -> ToolResult:
        call_id.set(secrets.token_hex(4))
        name, started, problem = context.message.name, time.monotonic(), "cancelled"
        try:
            result = await call_next(await self._fitted(context))
            problem = ""
        except Exception as error:
            failure = _as_failure(error)
            problem = str(failure)
            label = self._tools[name].failure_label(failure) if name in self._tools else ""
            result = ToolResult(label + problem, is_error=True)
        finally:
            seconds = round(time.monotonic() - started, 3)
            log.info("call", extra={"fields": {"tool": name[:60], "seconds": seconds, "error": problem}})
        for block in result.content:
            if isinstance(block, TextContent):
                # One lone surrogate, from a file name or a model, would make the whole result unsendable.
                block.text = self._settings.redact(block.text).encode(errors="replace").decode()
                if result.structured_content is not None:
                    result.structured_content = json.loads(block.text)
        return result

    async def _fitted(
        self, context: MiddlewareContext[CallToolRequestParams]
    ) -> MiddlewareContext[CallToolRequestParams]:
        tool = await self._server.get_tool(context.message.name)
        if tool is None:
            names = ", ".join(each.name for each in await self._server.list_tools(run_middleware=False))
            raise NotFoundError(f"Unknown tool `{context.message.name[:60]}`. This server has: {names}.")
        arguments = fit_arguments(context.message.arguments or {}, tool.parameters)
        return context.copy(message=context.message.model_copy(update={"arguments": arguments}))


def _as_failure(error: Exception) -> ScoutkitError:
    """FastMCP wraps what a tool raises, so look at the cause too."""
    for candidate in (error, error.__cause__):
        if isinstance(candidate, ScoutkitError):
            return candidate
    if isinstance(error, NotFoundError):
        return InputError(str(error))
    if isinstance(error, ArgumentsRefused) and isinstance(error.__cause__, ValidationError):
        return InputError(explain_invalid(error.__cause__))
    log.error("unexpected failure", exc_info=error.__cause__ or error)
    return ScoutkitError(f"Scoutkit hit a fault of its own. Try again; its log has details under call {call_id.get()}.")
