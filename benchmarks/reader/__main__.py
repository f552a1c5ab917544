"""`python -m benchmarks.reader [PART]...`; with no argument, every part in `PARTS`.

Word F1 has a command of its own, `benchmarks.reader.accuracy`, because it trains models.
"""

import asyncio
import sys

from benchmarks.reader import (
    calls,
    documents,
    large_documents,
    manuals,
    memory,
    other_pages,
    pdf_tables,
    scaling,
    speed,
)

PARTS = {
    "speed": speed.run,
    "other-pages": other_pages.run,
    "manuals": manuals.run,
    "documents": documents.run,
    "pdf-tables": pdf_tables.run,
    "large-documents": large_documents.run,
    "scaling": scaling.run,
    "calls": lambda: asyncio.run(calls.run()),
    "memory": lambda: asyncio.run(memory.run()),
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
