"""Homes that the release left behind, and the web on which their jobs began."""

import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.standins import World
from tests.support.loopback import Loopback

HOMES = Path(__file__).parent / "homes"
SITE = "lindholm.example"


@contextmanager
def world_at_fixed_addresses():
    """A `World` and its settings. Stored addresses must not hold a port, so all is reached through a proxy."""
    with World() as world:
        servers = {SITE: world.library, "tavily.example": world.tavily, "openrouter.example": world.openrouter}
        world.library.url = f"http://{SITE}"

        def forward(request):
            server = servers[urlsplit(request.target).hostname]
            server.requests.append(request)
            return server.handle(request)

        with Loopback(forward) as proxy:
            env = world.env("tavily", "openrouter", HTTP_PROXY=proxy.url, MCP_FETCH_ALLOW_HOSTS=SITE)
            env["TAVILY_BASE_URL"] = "http://tavily.example"
            env["OPENROUTER_BASE_URL"] = "http://openrouter.example/api/v1"
            yield world, env


def restore(name, home):
    """Lay out a stored home as if it had been left just now. Gives its job's id."""
    shutil.copytree(HOMES / name, home)
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db, db:
        db.executescript((home / "jobs.sql").read_text("utf-8"))
        db.execute("UPDATE jobs SET updated = ?", [time.time()])
        return db.execute("SELECT id FROM jobs").fetchone()[0]
