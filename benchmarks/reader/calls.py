"""A whole tool call through a real client, beside `mcp-server-fetch`, on real pages served on loopback."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import mean, median

from benchmarks.reader.pages import load_pages
from benchmarks.reader.speed import extract
from benchmarks.tables import print_table
from tests.support.clients import spawn
from tests.support.loopback import Loopback, Reply

PEER = "mcp-server-fetch"
PEER_VERSION = "2026.10.24"
PEER_HOME = Path(__file__).resolve().parents[2] / ".scratch" / PEER
PEER_FLAGS = ("--ignore-robots-txt", "--allow-private-ips")  # so that both servers make one request to loopback
PAGES = 20
LENGTH = 20_000


async def run():
    peer, pages = _install_peer(), _sample()
    with Loopback(lambda request: Reply(pages[int(request.path[1:])])) as site:
        urls = [f"{site.url}/{number}" for number in range(len(pages))]
        ours = {"MCP_FETCH_ALLOW_HOSTS": site.host}
        servers = {
            "Scoutkit `fetch_page`": (spawn("scoutkit-search", env=ours), "fetch_page", "max_chars"),
            # It extracts in Python when it finds no Node.js, and with Readability.js when it does.
            f"{PEER} {PEER_VERSION}, no Node.js": (
                spawn(peer, *PEER_FLAGS, env={"PATH": peer.parent}),
                "fetch",
                "max_length",
            ),
        }
        if shutil.which("node"):
            servers[f"{PEER} {PEER_VERSION}, with Node.js"] = (
                spawn(peer, *PEER_FLAGS, env=_npm_settings()),
                "fetch",
                "max_length",
            )
        times = {name: await _time_calls(*server, urls) for name, server in servers.items()}
    fastest = mean(next(iter(times.values()))[0])
    rows = [
        [name, round(mean(each) * 1000), round(median(each) * 1000), f"{mean(each) / fastest:.1f}", failures]
        for name, (each, failures) in times.items()
    ]
    print_table(
        f"A whole call, {PAGES} pages, none cached", ["", "mean ms", "median ms", "times Scoutkit's", "errors"], rows
    )


async def _time_calls(connection, tool, length_argument, urls):
    """The first address only warms the server up."""
    times, failures = [], 0
    async with connection as client:
        for url in urls:
            started = time.perf_counter()
            result = await client.call_tool(tool, {"url": url, length_argument: LENGTH})
            times.append(time.perf_counter() - started)
            failures += result.is_error
    return times[1:], failures


def _sample():
    """Pages that redirect or need a browser are left out: reading them would call on their real hosts."""
    pages = load_pages()
    chosen = []
    for page in pages[:: len(pages) // (PAGES + 4)]:
        found = extract(page)
        if not (found.refresh_to or found.needs_scripts or found.obstacle):
            chosen.append(page.html)
    return chosen[: PAGES + 1]


def _install_peer():
    program = PEER_HOME / ("Scripts" if os.name == "nt" else "bin") / PEER
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", PEER_HOME], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", PEER_HOME, f"{PEER}=={PEER_VERSION}"], check=True)
    return program


def _npm_settings():
    """The peer installs Readability.js on its first call."""
    return {name: value for name, value in os.environ.items() if name.lower().startswith(("npm_", "node_"))}
