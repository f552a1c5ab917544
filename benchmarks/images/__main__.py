"""Prints Markdown tables. Name some of the sections below to run only those."""

import asyncio
import sys
import tempfile
from pathlib import Path

from benchmarks.images import changes, finding, kills, legibility, scale, speed

SECTIONS = {
    "reads": speed.reads,
    "listing": speed.listing,
    "sheets": speed.sheets,
    "text": legibility.text,
    "memory": speed.memory,
    "words": finding.words,
    "descriptions": finding.descriptions,
    "copies": finding.copies,
    "receipts": finding.receipts,
    "scale": scale.scale,
    "kills": kills.kills,
    "changes": changes.changes,
}

for name in sys.argv[1:] or SECTIONS:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(SECTIONS[name](Path(folder)))
