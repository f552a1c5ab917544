"""CPU from spawn to the `tools/list` answer, and memory at rest, beside a stock one-tool FastMCP server."""

import json
import subprocess
import sys
import time
from statistics import median

import psutil

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.support.clients import clean_environment, installed

ROUNDS = 11
STOCK = """
from fastmcp import FastMCP
server = FastMCP("stock")
@server.tool
def add(a: int, b: int) -> int:
    return a + b
server.run(show_banner=False)
"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
MESSAGES = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def measure(words, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, env=clean_environment(folder), cwd=folder, text=True, **pipes) as server:
        for message in MESSAGES:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline()) if "id" in message else None
        process = psutil.Process(server.pid)
        cpu_s = sum(process.cpu_times()[:4])
        assert reply["result"]["tools"]
        time.sleep(0.2)
        return cpu_s, process.memory_info().rss / 1e6


async def startup(folder):
    servers = {"stock FastMCP, no banner": [sys.executable, "-c", STOCK]}
    servers |= {name: [installed(name)] for name in ("scoutkit-search", "scoutkit-research", "scoutkit-images")}
    # The first round only warms the caches.
    rounds = [[measure(words, folder) for words in servers.values()] for _ in range(ROUNDS + 1)][1:]
    cpu, memory = ([median(each[n][part] for each in rounds) for n in range(len(servers))] for part in (0, 1))
    rows = [(name, cpu[n], cpu[n] / cpu[0], round(memory[n])) for n, name in enumerate(servers)]
    print_table("Start-up", ["Server", "CPU s", "Against stock", "Idle MB"], rows)


run_parts(startup)
