"""Prints Markdown tables. Name sections to run only those: reads, listing, sheets, text, memory."""

import asyncio
import sys
import tempfile
from pathlib import Path

from benchmarks.images import legibility, speed

SECTIONS = {
    "reads": speed.reads,
    "listing": speed.listing,
    "sheets": speed.sheets,
    "text": legibility.text,
    "memory": speed.memory,
}

for name in sys.argv[1:] or SECTIONS:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(SECTIONS[name](Path(folder)))
