"""What an upgrade of FastMCP may break. If one of these fails, mend `fastmcp_internals.py`."""

import logging

import anyio
from fastmcp import Client, Context
from fastmcp.server.http import HostOriginGuardMiddleware
from mcp import ClientSession

from scoutkit_serving.fastmcp_internals import QuickStartServer, fit_log_record, stdio_protocol


async def test_the_protocol_runs_on_our_streams_as_stdio_and_keeps_session_state():
    server = QuickStartServer("probe")

    @server.tool
    async def remember(context: Context) -> str:
        before = await context.get_state("word")
        await context.set_state("word", "tide")
        return f"{context.transport} {before} {await context.get_state('word')}"

    to_server, incoming = anyio.create_memory_object_stream(8)
    outgoing, from_server = anyio.create_memory_object_stream(8)
    async with stdio_protocol(server) as serve, anyio.create_task_group() as tasks:
        tasks.start_soon(serve, incoming, outgoing)
        async with ClientSession(from_server, to_server) as session:
            await session.initialize()
            assert (await session.call_tool("remember", {})).content[0].text == "stdio None tide"
        tasks.cancel_scope.cancel()


async def test_fastmcps_log_lines_are_still_the_ones_that_we_drop_or_reword():
    server, records = QuickStartServer("probe"), []

    @server.tool
    def fail(count: int) -> str:
        raise ValueError(count)

    handler, logger = logging.Handler(logging.WARNING), logging.getLogger("fastmcp")
    handler.emit = records.append
    logger.addHandler(handler)
    try:
        async with Client(server) as client:
            await client.call_tool("fail", {"count": 1}, raise_on_error=False)
            await client.call_tool("fail", {"count": "many"}, raise_on_error=False)
        HostOriginGuardMiddleware(None)._log_rejected_host("other.example")
    finally:
        logger.removeHandler(handler)
    assert len(records) == 3
    [kept] = filter(fit_log_record, records)
    assert "'other.example'" in kept.getMessage() and "SCOUTKIT_ALLOWED_HOSTS" in kept.getMessage()
