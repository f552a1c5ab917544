"""Homes that the release left behind, and the web on which their jobs began."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image

from tests.standins import World
from tests.support.loopback import Loopback

HOMES = Path(__file__).parent / "homes"
SITE = "lindholm.example"
MADE_IN = Path("/tmp/scoutkit-release")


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
        return db.execute("SELECT id FROM jobs WHERE listed").fetchone()[0]


def lay_out_files(folder):
    """What the stored indexes were made from."""
    folder.mkdir()
    (folder / "bid.md").write_text("The ferry bid is 7,310 euros.")
    for name, side in (("sea.png", 96), ("small.png", 64)):
        Image.linear_gradient("L").resize((side, side)).save(folder / name)
    return folder


def point_indexes_at(folder, home):
    """Makes the stored entries those of these files, as if the release had just read them."""
    with closing(sqlite3.connect(home / "documents.sqlite3")) as db, db:
        status = (file := folder / "bid.md").stat()
        stamp = f"{status.st_mtime_ns:020}/{status.st_ctime_ns}/{status.st_size}"
        db.execute("UPDATE files SET path = ?, url = ?, stamp = ?", (os.fsencode(file), file.as_uri(), stamp))
    with closing(sqlite3.connect(home / "pictures" / "index-1.sqlite3")) as db, db:
        for file in folder.glob("*.png"):
            status, before = file.stat(), (MADE_IN / "files" / file.name).as_posix().encode()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            db.execute("UPDATE facts SET path = ?, stamp = ? WHERE path = ?", (file.as_posix().encode(), stamp, before))
