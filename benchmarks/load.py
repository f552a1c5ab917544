"""100 HTTP clients make 10,000 mixed calls while a fifth of upstream requests fail. Each call has its own token,
which its answer must carry, so an answer that reaches the wrong caller is seen."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from statistics import median

import psutil
from mcp import Client
from PIL import Image

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from scoutkit.loose_json import parse_json, text_at
from tests.standins import World
from tests.support.library import Document
from tests.support.loopback import RESET, Reply
from tests.support.processes import serving

CLIENTS, CALLS, SETTLED_AT = 100, 10_000, 2000
FAULTS = [500, 503, 429, "reset", "stall", "junk", "blank"]
HANG_S = 120
MIX = {
    "web_search": 30,
    "web_search_fast": 15,
    "quick_search": 20,
    "fetch_page": 17,
    "read_image": 15,
    "research": 2,
    "web_search_deep": 1,
}
SERVER_OF = {"quick_search": "research", "research": "research", "read_image": "images"}


def arguments_for(tool, number, library):
    """The call, and a text that only its own answer holds."""
    if tool == "read_image":
        return {"filePath": f"{number % 50}.png"}, f"{100 + number % 50}x80"
    if tool == "fetch_page":
        return {"url": library.address(number)}, f"the code word w{number}w"
    return {"topic" if tool == "research" else "query": f"w{number}w"}, f"the code word w{number}w"


def make_unreliable(world, dice):
    for vendor in world.vendors:
        vendor.chaos = lambda: dice.choice(FAULTS) if dice.random() < 0.2 else None
        vendor.stall_s = 20
    serve = world.library.handle
    world.library.handle = lambda request: (
        dice.choice([RESET, Reply("Busy", 503)]) if dice.random() < 0.2 else serve(request)
    )


async def load(folder):
    dice = random.Random(7)
    plan = list(enumerate(dice.choices(list(MIX), MIX.values(), k=CALLS)))[::-1]
    for number in range(50):
        Image.new("RGB", (100 + number, 80), "teal").save(folder / f"{number}.png")
    outcomes, seconds, memory = defaultdict(Counter), defaultdict(list), []

    async def client_loop(url, library, server):
        async with (
            Client(f"{url}/search/mcp") as search,
            Client(f"{url}/research/mcp") as research,
            Client(f"{url}/images/mcp") as images,
        ):
            clients = {"search": search, "research": research, "images": images}
            while plan:
                number, tool = plan.pop()
                began = time.monotonic()
                outcomes[tool][
                    await outcome_of(
                        clients[SERVER_OF.get(tool, "search")], tool, *arguments_for(tool, number, library)
                    )
                ] += 1
                seconds[tool].append(time.monotonic() - began)
                memory.append(server.memory_info().rss / 1e6)

    pages = [
        Document(f"Note {n}", f"This short note carries the code word w{n}w for one caller.") for n in range(CALLS)
    ]
    with World(pages) as world:
        make_unreliable(world, dice)
        env = world.env("deepseek", "mimo", "tavily", "openrouter", DEEPSEEK_TIMEOUT_S=6, MIMO_TIMEOUT_S=6)
        with serving(folder, folder, env=env) as hub:
            began = time.monotonic()
            await asyncio.gather(
                *(client_loop(hub.url, world.library, psutil.Process(hub.pid)) for _ in range(CLIENTS))
            )
            took, alive, traces = time.monotonic() - began, hub.poll() is None, hub.log.read_text().count('"trace"')
    kinds = ["answered", "clear error", "wrong answer", "hang"]
    rows = [(tool, *(outcomes[tool][kind] for kind in kinds), median(seconds[tool])) for tool in MIX]
    print_table("Under load", ["Tool", *(kind.capitalize() for kind in kinds), "Median s"], rows)
    row = (round(took), alive, traces, round(memory[SETTLED_AT]), round(memory[-1]), memory[-1] / memory[SETTLED_AT])
    print_table("The server", ["Seconds", "Alive", "Tracebacks", "MB at call 2,000", "MB at the last", "Ratio"], [row])


async def outcome_of(client, tool, arguments, token):
    try:
        async with asyncio.timeout(HANG_S):
            result = await client.call_tool(tool, arguments)
            while job_id := text_at(parse_json(text := result.content[0].text), "job_id"):
                result = await client.call_tool("get_result", {"job_id": job_id})
    except TimeoutError:
        return "hang"
    return "clear error" if result.is_error else "answered" if token in text else "wrong answer"


run_parts(load)
