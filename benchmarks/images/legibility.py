"""Whether text survives: in tiles, judged by Tesseract, and in `read_image_text`."""

import os
import re
import subprocess
import time
from difflib import SequenceMatcher

from benchmarks.tables import print_table
from tests.images.pictures import SAMPLES, character_errors, encoded, font_for, look, page_of_text, screenshot
from tests.support.clients import call_text, spawn


def tesseract_words(image):
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(command, input=encoded(image, "PPM"), capture_output=True, check=True, env=environment)
    return done.stdout.decode().split()


def share_in_order(expected, found):
    blocks = SequenceMatcher(None, expected, found, autojunk=False).get_matching_blocks()
    return f"{sum(block.size for block in blocks) / len(expected):.1%}"


async def recognised(client, **arguments):
    start = time.perf_counter()
    reply = await call_text(client, "read_image_text", **arguments)
    return " ".join(re.findall(r"(?m)^\[[\d,]+\] (.*)", reply)), f"{time.perf_counter() - start:.1f}"


async def text(folder):
    page, lines = page_of_text((1280, 12000), font_for("English", 16), 26)
    page.save(folder / "page.png")
    words = " ".join(lines).split()
    async with spawn("scoutkit-images", folder) as client:
        caption, overview = await look(client, "page.png")
        count = int(re.search(r"It has (\d+) tiles", caption)[1])
        tiles = [(await look(client, "page.png", tile=number + 1))[1] for number in range(count)]
        rows = [
            ["the overview", share_in_order(words, tesseract_words(overview))],
            [f"{count} tiles", share_in_order(words, [word for tile in tiles for word in tesseract_words(tile)])],
        ]
        print_table("1280x12000 page of 16 px text", ["Tesseract reads", "words read back"], rows)
        rows = []
        for language, sample in SAMPLES.items():
            screenshot(sample, font_for(language, 14)).save(folder / f"{language}.png")
            rows.append([language])
            for named in ("auto", language):
                found, seconds = await recognised(client, filePath=f"{language}.png", language=named)
                rows[-1] += [f"{character_errors(' '.join(sample * 2), found):.1%}", seconds]
        print_table("read_image_text, character errors at 14 px", ["text", "auto", "s", "language named", "s"], rows)
