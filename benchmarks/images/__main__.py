"""Prints Markdown tables. Name sections to run only those: reads, listing, sheets, text, memory."""

import asyncio
import sys
import tempfile
from pathlib import Path

from benchmarks.images import changes, finding, legibility, speed

SECTIONS = {
    "reads": speed.reads,
    "listing": speed.listing,
    "sheets": speed.sheets,
    "text": legibility.text,
    "memory": speed.memory,
    "words": finding.words,
    "descriptions": finding.descriptions,
    "copies": finding.copies,
    "changes": changes.changes,
}

for name in sys.argv[1:] or SECTIONS:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(SECTIONS[name](Path(folder)))
