"""What a document ten times as large costs, and the first page of a PDF of 150 MB."""

import asyncio
import random
import time
import zlib

import docx
import openpyxl
import pptx
import psutil

from benchmarks.reader.documents import WORK
from benchmarks.running import cpu_s
from benchmarks.tables import print_table
from scoutkit import Reader, Settings
from tests.reader.documents import PROSE, pdf
from tests.reader.office_files import convert, saved


def word(size):
    document = docx.Document()
    for number in range(500 * size):
        document.add_paragraph(f"{number}: {PROSE}")
    return saved(document)


def workbook(size):
    book = openpyxl.Workbook()
    for number in range(3000 * size):
        book.active.append([f"Order {number}", number, number / 8, "Tern"])
    return saved(book)


def slides(size):
    deck = pptx.Presentation()
    for number in range(40 * size):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = f"{number}: {PROSE}\n" * 5
    return saved(deck)


def pages(count, padding=0):
    """Each page may carry a comment of random bytes, which no compression shrinks."""
    text = b"BT /F 9 Tf 12 TL 50 750 Td " + b"(%s) ' " % PROSE.encode() * 20 + b"ET %"
    noise = random.Random(0)
    return pdf(*(zlib.compress(text + noise.randbytes(padding).translate(None, b"\r\n"), 0) for _ in range(count)))


MAKERS = {
    "pdf": (lambda size: pages(50 * size), []),
    "docx": (word, ["doc", "rtf", "odt"]),
    "xlsx": (workbook, ["xls", "ods"]),
    "pptx": (slides, ["ppt", "odp"]),
}


async def cost(path, warm_up):
    """CPU seconds, seconds, and the peak megabytes of the child that reads."""
    peak = 0

    async def watch():
        nonlocal peak
        while True:
            peak = max(peak, sum(each.memory_info().rss for each in psutil.Process().children(recursive=True)))
            await asyncio.sleep(0.02)

    async with Reader(Settings(document_roots=(WORK,), scoutkit_home=WORK / "home")) as reader:
        await reader.read_file(warm_up)
        watcher, started, clock = asyncio.create_task(watch()), cpu_s(psutil.Process()), time.monotonic()
        page = await reader.read_file(path, timeout_s=180)
        watcher.cancel()
        assert not page.is_partial, page.notices
        return cpu_s(psutil.Process()) - started, time.monotonic() - clock, peak // 1_000_000


def run():
    WORK.mkdir(parents=True, exist_ok=True)
    rows = []
    for suffix, (make, others) in MAKERS.items():
        paths = [WORK / f"{name}.{suffix}" for name in ("first", "usual", "tenfold")]
        for path, size in zip(paths, (1, 1, 10), strict=True):
            path.write_bytes(make(size))
        for first, usual, tenfold in (paths, *(convert(WORK, target, *paths) for target in others)):
            (cheap, _, small), (dear, _, large) = (asyncio.run(cost(path, first)) for path in (usual, tenfold))
            rows.append([usual.suffix, cheap, dear, f"{dear / cheap:.1f}", small, large])
    print_table("As a document grows tenfold", ["", "CPU s, from", "to", "times", "child's MB, from", "to"], rows)
    (huge := WORK / "huge.pdf").write_bytes(pages(150, 1_010_000))
    row = [huge.stat().st_size // 1_000_000, *asyncio.run(cost(huge, WORK / "first.pdf"))]
    print_table("All 150 pages of a large PDF", ["file MB", "CPU s", "s", "child's MB"], [row])
    huge.unlink()
