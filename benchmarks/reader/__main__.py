"""`python -m benchmarks.reader [quality] [scaling] [calls] [memory]`; with no argument, all four."""

import asyncio
import sys

from benchmarks.reader import calls, memory, quality, scaling

PARTS = {
    "quality": quality.run,
    "scaling": scaling.run,
    "calls": lambda: asyncio.run(calls.run()),
    "memory": lambda: asyncio.run(memory.run()),
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
