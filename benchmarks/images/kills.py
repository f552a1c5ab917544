"""One index is filled by `scoutkit-images --index` in spite of SIGKILL at seeded moments, and another undisturbed."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

from PIL import Image, ImageDraw, ImageFont
from PIL.ExifTags import IFD, Base

from benchmarks.tables import print_table
from tests.images.killed_index import index_until_killed
from tests.support.clients import call_text, clean_environment, spawn

MOMENTS = 20
WORDS = ["harbour", "lantern", "meadow", "orchard", "pebble", "quarry", "river", "summit", "timber", "valley"]
QUERIES = [
    {"duplicates": True},
    {"similarTo": "0-1.jpg"},
    {"takenAfter": "2005-01-01"},
    *({"text": word} for word in WORDS),
]


def write_signs(folder):
    """Each sign has a date, and two copies."""
    for number, word in enumerate(WORDS):
        sign, exif = Image.new("RGB", (420, 60), "white"), Image.Exif()
        ImageDraw.Draw(sign).text((10, 12), f"This way to the {word}", "black", ImageFont.load_default(28))
        exif[IFD.Exif] = {Base.DateTimeOriginal: f"{2000 + number}:07:01 12:00:00"}
        for copy, quality in enumerate((95, 85, 75)):
            sign.save(folder / f"{number}-{copy}.jpg", quality=quality, exif=exif)


async def answers(folder, home):
    async with spawn("scoutkit-images", folder, env={"SCOUTKIT_HOME": home, "SCOUTKIT_WAIT_S": 0}) as client:
        return [await call_text(client, "list_images", directoryPath=".", **query) for query in QUERIES]


async def kills(scratch):
    folder, calm, killed = scratch / "pictures", scratch / "calm", scratch / "killed"
    folder.mkdir()
    write_signs(folder)
    needed = Counter(index_until_killed(folder, clean_environment(calm), 0)[0])
    chance, opened, deaths = random.Random(1), Counter(), 0
    for _ in range(MOMENTS):
        moment = chance.randint(2, 2 * needed.total() // MOMENTS - 2), chance.uniform(0, 1.2)
        names, died = index_until_killed(folder, clean_environment(killed), *moment)
        opened.update(names)
        deaths += died
    opened.update(index_until_killed(folder, clean_environment(killed), 0)[0])
    expected, given = await answers(folder, calm), await answers(folder, killed)
    assert all(each.startswith("Image files found") and "Not searched" not in each for each in expected)
    with closing(sqlite3.connect(next((killed / "pictures").glob("*.sqlite3")))) as db:
        soundness = db.execute("PRAGMA integrity_check").fetchone()[0]
    equal = sum(ours == theirs for ours, theirs in zip(given, expected, strict=True))
    print_table(
        f"Indexing {len(needed)} pictures in spite of SIGKILL",
        ["kills", "answers equal to an undisturbed index's", "readings needed", "readings repeated", "SQLite's check"],
        [[deaths, f"{equal} of {len(QUERIES)}", needed.total(), (opened - needed).total(), soundness]],
    )
