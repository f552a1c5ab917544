"""Research at each depth on a web with planted facts, its time and its kills; and the index of local documents."""

import asyncio
import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from benchmarks.real_checks import PATIENT
from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.standins import World
from tests.standins.own_apis import Messages
from tests.support.clients import call_text, call_whole, spawn
from tests.support.crashes import IN_FLIGHT_MARGIN_S
from tests.support.manuals import Manuals
from tests.support.planted import TOPIC, Diligent, planted_web

DEPTHS = ("standard", "deep", "exhaustive")
KILLS = {"deep": 20, "exhaustive": 10}


def planted_world(seed):
    documents, facts = planted_web(seed=seed)
    return World(documents, model=Diligent()), facts


async def planted(folder):
    """Each call and page takes a second."""
    world, facts = planted_world(seed=1)
    rows = []
    with world:
        world.set_latency(1)
        for depth in DEPTHS:
            async with spawn("scoutkit-research", env=world.env("tavily", "openrouter", **PATIENT)) as client:
                began = time.monotonic()
                report = await call_whole(client, "research", topic=TOPIC, depth=depth, format="json")
                took = time.monotonic() - began
            cited = sum(f"{fact} [" in report["report"] for fact in facts)
            usage = report["usage"]
            rows.append(
                [
                    depth,
                    f"{cited} of {len(facts)}",
                    usage["pages"],
                    len(report["flagged"]),
                    usage["tokens"],
                    round(took),
                ]
            )
    print_table("Planted facts", ["Depth", "Facts cited", "Pages", "Flagged", "Tokens", "Seconds"], rows)


async def caching(folder):
    """What a stand-in with Anthropic's rules for its cache makes of the prompts."""
    rows = []
    for depth in DEPTHS:
        world, _ = planted_world(seed=1)
        with world, Messages(world.library, world.model) as server:
            async with spawn("scoutkit-research", env=world.env("tavily", **PATIENT) | server.env()) as client:
                await call_whole(client, "research", topic=TOPIC, depth=depth, format="json")
        kinds = ("cache_read_input_tokens", "cache_creation_input_tokens", "input_tokens")
        counts = [sum(reply["usage"][kind] for reply in server.replies) for kind in kinds]
        rows.append([depth, sum(counts), *(f"{count / sum(counts):.0%}" for count in counts)])
    print_table("Input tokens", ["Depth", "In all", "Read from the cache", "Written to it", "Neither"], rows)


async def kills(folder):
    rows = [await killed_and_resumed(folder / depth, depth, count) for depth, count in KILLS.items()]
    print_table("Killed and resumed", ["Depth", "Kills in mid-run", "Same report", "Settled calls repeated"], rows)


async def killed_and_resumed(folder, depth, count):
    world, _ = planted_world(seed=1)
    chance, same, repeated, unfinished = random.Random(0), 0, 0, 0
    asked = {"topic": TOPIC, "depth": depth, "format": "json"}
    with world:
        world.set_latency(0.1)
        env = world.env("tavily", "openrouter", SCOUTKIT_CACHE_TTL_S=0, **PATIENT)
        async with spawn("scoutkit-research", env=env) as client:
            whole, total = await call_whole(client, "research", **asked), len(world.paid_calls)
        needed = Counter(each.body for each in world.paid_calls)
        for number in range(count):
            own, first = env | {"SCOUTKIT_HOME": folder / str(number)}, len(world.paid_calls)
            began, before = time.monotonic(), set(psutil.Process().children())
            with suppress(Exception):  # the client is as surprised as it should be
                async with spawn("scoutkit-research", env=own) as client:
                    [server] = set(psutil.Process().children()) - before
                    asking, moment = (
                        asyncio.ensure_future(call_whole(client, "research", **asked)),
                        chance.randint(1, total - 1),
                    )
                    while len(world.paid_calls) < first + moment and not asking.done():
                        await asyncio.sleep(0.01)
                    killed, unfinished = time.monotonic(), unfinished + (not asking.done())
                    server.kill()
                    await asking
            restarted = time.monotonic()
            async with spawn("scoutkit-research", env=own) as client:
                same += (await call_whole(client, "research", **asked))["report"] == whole["report"]
            again = Counter(each.body for each in world.paid_calls if each.arrived > restarted)
            until = killed - 0.1 - IN_FLIGHT_MARGIN_S
            settled = Counter(each.body for each in world.paid_calls if began < each.arrived < until)
            # With the cache off, an undisturbed run makes some searches more than once too.
            repeated += sum(max(0, times + again[body] - max(1, needed[body])) for body, times in settled.items())
    return depth, unfinished, same, repeated


def write_documents(folder, count):
    with Manuals() as library:
        prose = "\n\n".join(document.text for document in library.documents)
    for number in range(count):
        path = folder / str(number % 50) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Filed as w{number}w.\n\n" + prose[number * (len(prose) // count) :][:4980], "utf-8")
    return PATIENT | {"DOCUMENT_ROOTS": folder, "RESEARCH_TIMEOUT_S": 9000}


async def index_kills(folder):
    """One index is killed again and again as it fills. Then every file must be found by its own word."""
    count, chance, in_mid_fill = 1000, random.Random(0), 0
    env = write_documents(folder / "documents", count) | {"SCOUTKIT_HOME": folder / "home"}
    for number in range(10):
        before, indexing = set(psutil.Process().children()), asyncio.Event()

        async def told(_progress, _total, message, indexing=indexing):
            if "Indexing" in (message or ""):
                indexing.set()

        with suppress(Exception):
            async with spawn("scoutkit-research", env=env) as client:
                [server] = set(psutil.Process().children()) - before
                asked = {"query": f"w{number}w", "sources": "documents"}
                asking = asyncio.ensure_future(client.call_tool("quick_search", asked, progress_callback=told))
                asking.add_done_callback(lambda _, indexing=indexing: indexing.set())
                await indexing.wait()
                await asyncio.sleep(chance.uniform(0, 0.3))
                in_mid_fill += not asking.done()
                server.kill()
                await asking
    found = 0
    async with spawn("scoutkit-research", env=env) as client:
        while "not whole yet" in await call_text(client, "quick_search", query="filed", sources="documents"):
            await asyncio.sleep(0.5)
        for number in range(count):
            hits = await call_text(client, "quick_search", query=f"w{number}w", sources="documents")
            found += f"/{number}.md" in hits
    print_table("The index of documents", ["Kills in mid-fill", "Files", "Found"], [[in_mid_fill, count, found]])


if __name__ == "__main__":
    run_parts(planted, caching, kills, index_kills)
