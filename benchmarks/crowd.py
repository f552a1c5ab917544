"""Fifty research jobs over the real manuals in one server: what they cost the quick calls beside them, how they use
a second core, and how soon cancelled ones stop."""

import asyncio
import os
import random
import time
from contextlib import asynccontextmanager, suppress
from functools import cache
from itertools import count
from statistics import median
from unittest.mock import patch

import psutil
from mcp import Client
from PIL import Image

from benchmarks.dossier import questions
from benchmarks.running import cpu_s, family, run_parts
from benchmarks.tables import print_table
from tests.standins import World
from tests.support.clients import call_json, call_text, call_whole
from tests.support.manuals import Manuals
from tests.support.processes import serving

JOBS, PAGES_A_JOB = 50, 8
BETWEEN_CALLS_S = 0.2


def topics_of():
    return [row["question"] for row in questions() + questions("held-out")][:JOBS]


@asynccontextmanager
async def manuals_world():
    with Manuals() as site, World(library=site) as world, patch("scoutkit_hub.following.remark"):
        world.model.pages_to_read = PAGES_A_JOB
        # The stand-ins share the cores, so they do their searching beforehand.
        search = cache(site.search)
        site.search = lambda query, count=10: search(query)[:count]
        for topic in topics_of():
            search(topic), search(f"{topic} history")
        yield world


@asynccontextmanager
async def hub(world, folder, cores, **settings):
    """A new server that may use only `cores`, with its code loaded by one call of each kind."""
    folder.mkdir()
    for number in range(30):
        Image.new("RGB", (800, 600), (number, 90, 120)).save(folder / f"{number}.jpg")
    env = world.env("tavily", "openrouter", **{"SCOUTKIT_WAIT_S": 900, "RESEARCH_TIMEOUT_S": 9000} | settings)
    every_core = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(every_core)[:cores])
    with serving(folder, folder, env=env) as server:
        os.sched_setaffinity(0, every_core)
        async with (
            Client(f"{server.url}/search/mcp") as search,
            Client(f"{server.url}/research/mcp") as research,
            Client(f"{server.url}/images/mcp") as images,
        ):
            calls = quick_calls(world.library, search, research, images)
            for _ in range(4):
                await next(calls)[1]()
            yield psutil.Process(server.pid), research, calls


def quick_calls(site, search, research, images):
    """The same sequence each time. Every search and page is new to the cache."""
    pages = [number for number, document in enumerate(site.documents) if len(document.text) > 500]
    random.Random(2).shuffle(pages)
    for n in count():
        yield "quick_search", lambda n=n: call_text(research, "quick_search", query=f"pgcrypto w{n}w")
        yield "fetch_page", lambda n=n: call_text(search, "fetch_page", url=f"{site.address(pages[n])}?quick")
        yield "list_images", lambda: call_text(images, "list_images", directoryPath=".")
        yield "read_image", lambda n=n: call_text(images, "read_image", filePath=f"{n % 30}.jpg")


async def timed(call):
    began = time.monotonic()
    await call()
    return time.monotonic() - began


async def watch_memory(server, peaks):
    while True:
        with suppress(psutil.Error):
            peaks.append(sum(process.memory_info().rss for process in family(server)) / 1e6)
        await asyncio.sleep(0.2)


def start_jobs(research):
    asked = (call_whole(research, "research", topic=topic, format="json") for topic in topics_of())
    return asyncio.gather(*asked)


async def quick(folder):
    async with manuals_world() as world:
        loaded, peaks = [], []
        async with hub(world, folder / "busy", 2) as (server, research, calls):
            watching, jobs = asyncio.create_task(watch_memory(server, peaks)), start_jobs(research)
            while not jobs.done():
                tool, call = next(calls)
                loaded.append((tool, await timed(call)))
                await asyncio.sleep(BETWEEN_CALLS_S)
            watching.cancel()
            stops = [report["incomplete"] for report in await jobs if report["incomplete"]]
            assert not stops, stops
        async with hub(world, folder / "idle", 2) as (_, _, calls):
            delays = [(tool, seconds - await timed(next(calls)[1])) for tool, seconds in loaded]
    by_tool = {tool: [delay for name, delay in delays if name == tool] for tool, _ in delays}
    rows = [
        [tool, len(each), sum(delay <= 1 for delay in each) / len(each), median(each), max(each)]
        for tool, each in (by_tool | {"All": [delay for _, delay in delays]}).items()
    ]
    header = ["Tool", "Calls", "At most 1 s later", "Median delay s", "Worst delay s"]
    print_table(f"Beside {JOBS} jobs, against the same calls on an idle server; peak {max(peaks):.0f} MB", header, rows)


async def cores(folder):
    rows = []
    async with manuals_world() as world:
        for number in (1, 2):
            async with hub(world, folder / str(number), number) as (server, research, _):
                peaks, began, before, own = [], time.monotonic(), cpu_s(server), time.process_time()
                watching = asyncio.create_task(watch_memory(server, peaks))
                reports = await start_jobs(research)
                took = time.monotonic() - began
                watching.cancel()
                pages = sum(report["usage"]["pages"] for report in reports if not report["incomplete"])
                costs = [cpu_s(server) - before, sum(server.cpu_times()[:2]), time.process_time() - own]
                rows.append([number, pages, took, rows[0][2] / took if rows else 1, *costs, round(max(peaks))])
    header = ["Cores", "Pages", "Seconds", "Speed", "CPU s", "In the main process", "Stand-ins' CPU s", "Peak MB"]
    print_table(f"{JOBS} research jobs", header, rows)


async def cancelling(folder):
    """Each job is cancelled while it works on the manuals' longest pages."""
    rows = []
    async with manuals_world() as world, hub(world, folder / "hub", 2, SCOUTKIT_WAIT_S=1) as (server, research, _):
        site = world.library
        longest = sorted(range(len(site.paths)), key=lambda number: -len(site.documents[number].text))[:20]
        for after_s in (0, 1, 2, 4, 8):
            pages = [f"{site.address(number)}?{after_s}" for number in longest]
            text = "\n\n".join(f"The default value is {n} seconds ({page})." for n, page in enumerate(pages))
            job = await call_json(research, "check_citations", text=text)
            await asyncio.sleep(after_s)
            state = await call_json(research, "get_result", job_id=job["job_id"], cancel=True)
            cancelled = last_busy = time.monotonic()
            while (now := time.monotonic()) < last_busy + 2:
                before = cpu_s(server)
                await asyncio.sleep(0.1)
                last_busy = now + 0.1 if cpu_s(server) - before > 0.025 else last_busy
            rows.append([after_s + 1, state.get("status", "done"), last_busy - cancelled])
    print_table("Cancelling", ["Cancelled after s", "State", "Seconds until the CPU is idle"], rows)


if __name__ == "__main__":
    run_parts(quick, cores, cancelling)
