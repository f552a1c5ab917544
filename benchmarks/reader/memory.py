"""Bad input through a real client: how each ends, how long it takes, and the server's peak memory."""

import asyncio
import json
import time
from contextlib import suppress

import psutil

from benchmarks.tables import print_table
from tests.reader.bad_inputs import BAD_INPUTS, HEAVY_INPUTS, serve_bad_input
from tests.support.clients import call_json, spawn
from tests.support.loopback import Loopback

TIMEOUT_S = 5


async def run():
    rows = []
    with Loopback(serve_bad_input) as site:
        env = {"MCP_FETCH_ALLOW_HOSTS": site.host, "MCP_FETCH_TIMEOUT_S": TIMEOUT_S, "SCOUTKIT_CACHE_TTL_S": 0}
        async with spawn("scoutkit-search", env=env) as client:
            await call_json(client, "fetch_page", url=f"{site.url}/ordinary")
            for names in (*([name] for name in BAD_INPUTS | HEAVY_INPUTS), list(BAD_INPUTS)):
                rows.append(await _measure(client, site, names))
            rows.append(await _measure(client, site, ["pdf-bomb", "pdf-bomb?again"]))
    header = ["input", "ends in", "seconds", "peak MB, with child processes", "slowest ordinary call meanwhile, ms"]
    print_table(f"Bad input, one server throughout, with a deadline of {TIMEOUT_S} s", header, rows)


async def _measure(client, site, names):
    started = time.perf_counter()
    calls = asyncio.gather(*(client.call_tool("fetch_page", {"url": f"{site.url}/{name}"}) for name in names))
    peak, slowest = await asyncio.gather(_peak_memory(calls), _slowest_ordinary_call(client, site, calls))
    endings = sorted({_ending(result) for result in await calls})
    label = {1: names[0], 2: f"{names[0]} twice at once"}.get(len(names), f"the first {len(names)} at once")
    return [label, ", ".join(endings), f"{time.perf_counter() - started:.1f}", round(peak / 1e6), round(slowest * 1000)]


async def _peak_memory(calls):
    peak = 0
    while not calls.done():
        with suppress(psutil.Error):
            children = psutil.Process().children(recursive=True)
            peak = max(peak, sum(child.memory_info().rss for child in children))
        await asyncio.sleep(0.01)
    return peak


async def _slowest_ordinary_call(client, site, calls):
    slowest = 0
    while not calls.done():
        started = time.perf_counter()
        await call_json(client, "fetch_page", url=f"{site.url}/ordinary")
        slowest = max(slowest, time.perf_counter() - started)
        await asyncio.sleep(0.1)
    return slowest


def _ending(result):
    if result.is_error:
        return "an error"
    return "a marked result" if json.loads(result.content[0].text).get("warnings") else "a whole result"
