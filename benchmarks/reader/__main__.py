"""`python -m benchmarks.reader [speed] [scaling] [calls] [memory]`; with no argument, all four.

Word F1 has a command of its own, `benchmarks.reader.accuracy`, because it trains models.
"""

import asyncio
import sys

from benchmarks.reader import calls, memory, scaling, speed

PARTS = {
    "speed": speed.run,
    "scaling": scaling.run,
    "calls": lambda: asyncio.run(calls.run()),
    "memory": lambda: asyncio.run(memory.run()),
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
