"""Searches over 50,000 indexed files. Reading that many would take a day, so their facts are written straight in.

The texts are runs of the manuals' words, the vectors are random, and every tenth file has a copy.
"""

import os
import random
import sqlite3
import time
import zlib
from statistics import median

from PIL import Image

from benchmarks.images.finding import cpu_seconds, models
from benchmarks.images.screenshots import screenshots
from benchmarks.tables import print_table
from scoutkit_images.index import store, words
from tests.images.pictures import encoded, scene
from tests.support.clients import call_text, spawn

COUNT = 50_000
QUERIES = {
    "text, a phrase": {"text": "the inverse transition function can"},
    "text, two Chinese characters": {"text": "光盘"},
    "shows": {"shows": "a red boat on a lake"},
    "similarTo": {"similarTo": "seed.png"},
    "duplicates": {"duplicates": True},
    "takenAfter": {"takenAfter": "2020-06-01"},
    "takenAfter and text": {"takenAfter": "2020-06-01", "text": "the inverse transition function can"},
}


def write_facts(home, folder, pieces):
    chance, data = random.Random(1), encoded(Image.new("L", (8, 8)), "PNG")
    folded = [words.search_form(" ".join(each))[:1500] for each in pieces]
    lines = zlib.compress(b'[["a line", [0, 0, 8, 8], 1]]')
    with store.opened(home) as db, db:
        makers = dict(db.execute("SELECT kind, maker FROM facts"))
        for number in range(COUNT):
            path = folder / str(number // 1000) / f"IMG_{number}.png"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
            text = store.add_content(db, lines)
            db.execute("INSERT INTO words (rowid, folded) VALUES (?, ?)", (text, chance.choice(folded)))
            if number % 10 != 1:
                row = (chance.uniform(60, 200), 0.4, chance.randbytes(108), b"")
                original = db.execute("INSERT INTO originals VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            values = {"text": text, "copies": original, "shows": store.add_content(db, chance.randbytes(768))}
            values["taken"] = f"20{number % 25:02}-07-01T12:00:00"
            stamp = store.stamp_of(path.stat())
            for kind, value in values.items():
                store.add_fact(db, kind, path, (stamp, makers[kind], "", value))


async def scale(scratch):
    folder, home, rows = scratch / "pictures", scratch / "home", []
    folder.mkdir()
    scene((300, 200)).save(folder / "seed.png")
    async with spawn("scoutkit-images", folder, env={"SCOUTKIT_HOME": home} | models()) as client:

        async def cost(arguments):
            wall, cpu = time.perf_counter(), cpu_seconds()
            reply = await call_text(client, "list_images", directoryPath=".", recursive=True, **arguments)
            return time.perf_counter() - wall, cpu_seconds() - cpu, "Not searched yet" not in reply

        for arguments in QUERIES.values():
            while not (await cost(arguments))[2]:
                pass
        write_facts(home, folder, (await screenshots())[1].values())
        for name, arguments in {"no search": {}, **QUERIES}.items():
            wall, cpu, whole = zip(*[await cost(arguments) for _ in range(3)], strict=True)
            assert all(whole)
            rows.append([name, round(median(cpu) * 1000), round(median(wall) * 1000)])
        print_table(f"A search of {COUNT:,} pictures (ms)", ["search", "CPU", "wall"], rows)
        # Each reading of a picture's text takes the next number.
        db = sqlite3.connect(next((home / "pictures").glob("*.sqlite3")))
        readings = "SELECT seq FROM sqlite_sequence WHERE name = 'contents'"
        before = db.execute(readings).fetchone()[0]
        scene((300, 200), 1).save(folder / "7" / "IMG_7007.png")
        await cost(QUERIES["text, a phrase"])
        print(f"\nAfter one file changed, a search read {db.execute(readings).fetchone()[0] - before}.")
        print(f"The index takes {sum(map(os.path.getsize, (home / 'pictures').glob('*.sqlite3'))) / 1e6:.0f} MB.")
        db.close()
