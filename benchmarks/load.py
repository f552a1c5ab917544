"""100 HTTP clients make 10,000 mixed calls while a fifth of upstream requests fail. Each call has its own token,
which its answer must carry, so an answer that reaches the wrong caller is seen."""

import asyncio
import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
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
PICTURES, DOCUMENTS = 50, 200
MIX = {
    "web_search": 22,
    "web_search_fast": 12,
    "quick_search": 14,
    "fetch_page": 12,
    "fetch_page, urls": 3,
    "fetch_page, a file": 3,
    "map_site": 3,
    "quick_search, documents": 3,
    "check_citations": 4,
    "read_image": 12,
    "list_images, similarTo": 3,
    "list_images, duplicates": 1,
    "compare_images": 2,
    "web_search_deep": 1,
    "research": 2,
    "research, deep": 1,
    "research, exhaustive": 0.5,
    "research, documents": 0.5,
    "research, followUp": 0.5,
    "get_result, export": 0.5,
}
TOOLS_OF = {
    "search": ("web_search", "web_search_fast", "web_search_deep", "fetch_page", "map_site"),
    "research": ("quick_search", "research", "check_citations", "get_result"),
    "images": ("read_image", "list_images", "compare_images"),
}


class ClearError(Exception):
    pass


def note(number):
    return f"This short note carries the code word w{number}w for one caller."


async def is_answered(kind, number, ask, library):
    """Whether the answer holds a text that only this call's own can."""
    tool, _, variety = kind.partition(", ")
    number %= DOCUMENTS if variety in ("a file", "documents") else PICTURES if "image" in tool else CALLS
    word, own, page = f"w{number}w", f"the code word w{number}w", library.address(number)
    match tool, variety:
        case "fetch_page", "urls":
            return own in await ask(tool, urls=[page, f"{page}?again"])
        case "fetch_page", _:
            return own in await ask(tool, url=f"{number}.md" if variety else page)
        case "map_site", _:
            return f"/part/{number}/{word}" in await ask(tool, url=f"{library.url}/part/{number}/")
        case "check_citations", _:
            [checked] = json.loads(await ask(tool, text=f"{note(number)[:-1]} ({page})."))["claims"]
            if checked["verdict"] in ("unreachable", "unchecked"):
                raise ClearError
            return checked["verdict"] != "unsupported" and own in checked["quote"]
        case "read_image", _:
            return f"{100 + number}x80" in await ask(tool, filePath=f"{number}.png")
        case "list_images", "similarTo":
            found = await ask(tool, directoryPath=".", similarTo=f"{number}.png")
            return re.findall(r"copy-(\d+)", found) == [str(number)]
        case "list_images", _:
            found = await ask(tool, directoryPath=".", duplicates=True, pattern=f"{number}.")
            return f"copy-{number}.jpg" in found
        case "compare_images", _:
            return f"{100 + number}x80" in await ask(tool, filePath=f"{number}.png", otherPath=f"copy-{number}.jpg")
        case _, "followUp" | "export":
            report_id = json.loads(await ask("research", topic=word, format="json"))["report_id"]
            if variety == "followUp":
                return own in await ask(tool, topic=f"Which note has {word}?", followUp=report_id)
            return own in Path(json.loads(await ask(tool, job_id=report_id, export="html"))["path"]).read_text()
    more = {"sources" if variety == "documents" else "depth": variety} if variety else {}
    return own in await ask(tool, **{"topic" if tool == "research" else "query": word}, **more)


def make_files(folder):
    for name in ("pictures", "documents"):
        (folder / name).mkdir()
    for number in range(PICTURES):
        blots = Image.frombytes("RGB", (6, 5), random.Random(number).randbytes(90))
        picture = blots.resize((100 + number, 80), Image.Resampling.BICUBIC)
        picture.save(folder / "pictures" / f"{number}.png")
        picture.save(folder / "pictures" / f"copy-{number}.jpg", quality=90)
    for number in range(DOCUMENTS):
        (folder / "documents" / f"{number}.md").write_text(f"# Note {number}\n\n{note(number)}\n")


def make_unreliable(world, dice):
    for vendor in world.vendors:
        vendor.chaos = lambda: dice.choice(FAULTS) if dice.random() < 0.2 else None
        vendor.stall_s = 20
    serve = world.library.handle

    def handle(request):
        if dice.random() < 0.2:
            return dice.choice([RESET, Reply("Busy", 503)])
        if part := re.fullmatch(r"/part/(\d+)/", request.path):
            return Reply(f'<html><body><p>{note(part[1])} <a href="w{part[1]}w">Its page</a></p></body></html>')
        return serve(request)

    world.library.handle = handle


async def load(folder):
    dice = random.Random(7)
    plan = list(enumerate(dice.choices(list(MIX), MIX.values(), k=CALLS)))[::-1]
    make_files(folder)
    outcomes, seconds, memory = defaultdict(Counter), defaultdict(list), []

    async def client_loop(url, library, server):
        async with AsyncExitStack() as stack:
            clients = {}
            for name, tools in TOOLS_OF.items():
                clients |= dict.fromkeys(tools, await stack.enter_async_context(Client(f"{url}/{name}/mcp")))
            while plan:
                number, kind = plan.pop()
                began = time.monotonic()
                outcome = await outcome_of(is_answered(kind, number, partial(answer_of, clients), library))
                outcomes[kind][outcome] += 1
                seconds[kind].append(time.monotonic() - began)
                memory.append(server.memory_info().rss / 1e6)

    pages = [Document(f"Note {number}", note(number)) for number in range(CALLS)]
    with World(pages) as world:
        make_unreliable(world, dice)
        env = world.env("deepseek", "mimo", "tavily", "openrouter", DEEPSEEK_TIMEOUT_S=6, MIMO_TIMEOUT_S=6)
        with serving(folder, folder / "pictures", "--documents", folder / "documents", env=env) as hub:
            began = time.monotonic()
            await asyncio.gather(
                *(client_loop(hub.url, world.library, psutil.Process(hub.pid)) for _ in range(CLIENTS))
            )
            took, alive = time.monotonic() - began, hub.poll() is None
            traces = [line for line in hub.log.read_text().splitlines() if '"trace"' in line]
    print(*traces, sep="\n", file=sys.stderr)
    kinds = ["answered", "clear error", "wrong answer", "hang"]
    rows = [(tool, *(outcomes[tool][kind] for kind in kinds), median(seconds[tool])) for tool in MIX]
    print_table("Under load", ["Tool", *(kind.capitalize() for kind in kinds), "Median s"], rows)
    settled, last = memory[SETTLED_AT], memory[-1]
    row = (round(took), alive, len(traces), round(settled), round(last), last / settled)
    print_table("The server", ["Seconds", "Alive", "Tracebacks", "MB at call 2,000", "MB at the last", "Ratio"], [row])


async def answer_of(clients, tool, **arguments):
    client = clients[tool]
    result = await client.call_tool(tool, arguments)
    while text_at(state := parse_json(text := result.content[0].text), "status") in ("running", "queued"):
        result = await client.call_tool("get_result", {"job_id": state["job_id"]})
    if result.is_error or "The index is not whole yet" in text:
        raise ClearError
    return text


async def outcome_of(answering):
    try:
        async with asyncio.timeout(HANG_S):
            return "answered" if await answering else "wrong answer"
    except TimeoutError:
        return "hang"
    except ClearError:
        return "clear error"


if __name__ == "__main__":
    run_parts(load)
