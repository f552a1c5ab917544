"""Deep search's concurrency, and the cost of one research run beside gpt-researcher's."""

import hashlib
import json
import subprocess
import time
from statistics import median

from benchmarks.running import cost_of, run_parts
from benchmarks.tables import print_table
from tests.standins import World
from tests.standins.base import completion
from tests.support.clients import call_json, clean_environment, installed, spawn
from tests.support.datasets import documents_of, rows_of
from tests.support.loopback import Loopback, Reply
from tests.support.outside import PROJECT

PEER = "gpt-researcher==0.15.1"
PEER_HOME = PROJECT / ".scratch" / "gpt-researcher"
PEER_SCRIPT = """
import asyncio, sys
from gpt_researcher import GPTResearcher
async def main():
    researcher = GPTResearcher(sys.argv[1], verbose=False)
    await researcher.conduct_research()
    print(await researcher.write_report())
asyncio.run(main())
"""
ROUNDS = 5


def hotpot():
    rows = rows_of("multihop", "hotpotqa.jsonl")
    return rows[0]["question"], documents_of(rows)


async def deep(_):
    question, documents = hotpot()
    with World(documents) as world:
        world.set_latency(1)
        async with spawn("scoutkit-search", env=world.env("deepseek")) as client:
            began = time.monotonic()
            result = await call_json(client, "web_search_deep", query=question)
            took = time.monotonic() - began
        api, pages = len(world.paid_calls), len(world.library.pages_served)
    row = (len(result["sub_queries"]), api, pages, took, took / (api + pages), took / api)
    header = ["Sub-queries", "API calls", "Pages", "Seconds", "Against all calls in turn", "Against API calls alone"]
    print_table("Deep search, one second a call", header, [row])


def peer_services(library, question):
    """Search, embeddings and a scripted model, in the forms that gpt-researcher asks for."""

    def handle(request):
        if request.path == "/search":  # addresses only: given snippets, it would read no page
            return Reply([{"url": hit["url"]} for hit in library.search(request.query["query"], 8)])
        body = request.json
        if request.path.endswith("/embeddings"):
            vectors = ([byte / 255 for byte in hashlib.sha512(str(text).encode()).digest()] for text in body["input"])
            data = [{"object": "embedding", "index": n, "embedding": vector} for n, vector in enumerate(vectors)]
            return Reply(
                {"object": "list", "data": data, "model": "m", "usage": {"prompt_tokens": 1, "total_tokens": 1}}
            )
        asked = json.dumps(body["messages"])
        if "agent_role_prompt" in asked:
            text = json.dumps({"server": "Researcher", "agent_role_prompt": "You research."})
        elif "search queries" in asked:
            text = json.dumps([f"{question} history"])
        else:
            text = "## Summary\n\nThe report."
        reply = completion(body, {"content": text})
        return reply if isinstance(reply, Reply) else Reply(reply)

    return Loopback(handle)


def peer_environment(services, folder):
    if not PEER_HOME.exists():
        subprocess.run(["uv", "venv", "--quiet", PEER_HOME], check=True)
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", PEER_HOME, PEER], check=True)
    return clean_environment(folder) | {
        "RETRIEVER": "custom",
        "RETRIEVER_ENDPOINT": f"{services.url}/search",
        "OPENAI_BASE_URL": f"{services.url}/v1",
        "OPENAI_API_KEY": "none",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "TIKTOKEN_CACHE_DIR": str(next(PEER_HOME.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))),
    }


async def cost(folder):
    question, documents = hotpot()
    hello = {"id": 1, "method": "initialize", "params": {"protocolVersion": "2024-11-05"}}
    call = {"id": 2, "method": "tools/call", "params": {"name": "research", "arguments": {"topic": question}}}
    stdin = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in (hello, call))
    with World(documents) as world, peer_services(world.library, question) as services:
        world.model.pages_to_read = 10
        ours = clean_environment(folder, world.env("tavily", "openrouter", SCOUTKIT_CACHE_TTL_S=0))
        runs = {
            "gpt-researcher": (
                [PEER_HOME / "bin" / "python", "-c", PEER_SCRIPT, question],
                peer_environment(services, folder),
            ),
            "`scoutkit research`": ([installed("scoutkit"), "research", question], ours),
            "`scoutkit-research`, over MCP": ([installed("scoutkit-research")], ours),
        }
        costs, pages = {name: [] for name in runs}, {}
        for _ in range(ROUNDS + 1):
            for name, (words, env) in runs.items():
                before = len(world.library.pages_served)
                costs[name].append(cost_of(words, env, folder, stdin))
                pages[name] = len(world.library.pages_served) - before
                assert "## Summary" in costs[name][-1].output and pages[name]
    # The first round only warms the caches.
    cpu, memory = (
        {name: median(getattr(c, part) for c in costs[name][1:]) for name in runs} for part in ("cpu_s", "peak_mb")
    )
    peer = "gpt-researcher"
    rows = [(n, pages[n], cpu[n], cpu[n] / cpu[peer], round(memory[n]), memory[n] / memory[peer]) for n in runs]
    print_table("One research run", ["Program", "Pages read", "CPU s", "Against peer", "Peak MB", "Against peer"], rows)


if __name__ == "__main__":
    run_parts(deep, cost)
