"""Reads a document in a child process, since a crafted file can crash a parser, hang it or fill memory."""

import asyncio
import base64
import json
import time
from dataclasses import replace
from typing import Any

from scoutkit.children import PYTHON_MODULE, Child, Outcome
from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.heap import trim_heap
from scoutkit.reading.documents.result import DocumentError, Extracted
from scoutkit.turns import Turns


class Isolation:
    """Two documents are read at once, each with half its format's memory. One that needs more is read again, alone."""

    def __init__(self) -> None:
        self._halves = Turns(2)
        self._whole = asyncio.Lock()

    async def read(self, chosen: Format, document: Document, timeout_s: float) -> list[Extracted]:
        """The parts that were read before the child finished, died or ran out of time."""
        outcome = await self._run(chosen, document, timeout_s, None)
        parts = [Extracted(**record["part"]) for record in await asyncio.to_thread(_records, outcome)]
        if not outcome.failure:
            return parts
        if not any(part.text or part.scanned_page for part in parts):
            raise _unreadable(chosen, outcome, timeout_s)
        head, *pages = parts
        extent = f"the first {len(pages)} of its {head.page_count} pages" if head.page_count else "its beginning"
        advice = " To read more, raise MCP_FETCH_TIMEOUT_S." if outcome.failure == "time" else ""
        head = replace(head, needs_more_time=outcome.failure == "time")
        return [head.lacking(f"Partial: only {extent} could be read.{advice}"), *pages]

    async def draw(self, chosen: Format, document: Document, number: int, side: int, timeout_s: float) -> bytes:
        outcome = await self._run(chosen, document, timeout_s, (number, side))
        if outcome.failure:
            raise _unreadable(chosen, outcome, timeout_s)
        return base64.b64decode(_records(outcome)[0]["picture"])

    async def _run(self, chosen: Format, document: Document, seconds: float, draw: tuple[int, int] | None) -> Outcome:
        order = {"format": chosen.name, "content_type": document.content_type, "locator": document.locator}
        line = json.dumps(order | {"seconds": seconds, "draw": draw}).encode() + b"\n"
        async with self._halves:
            await asyncio.to_thread(trim_heap)
            started = time.monotonic()
            first = await _run_child(line + document.data, seconds, chosen.child_memory_bytes // 2)
            left_s = seconds - (time.monotonic() - started)
        if first.failure != "memory":
            return first
        async with self._whole, self._halves, self._halves:
            second = await _run_child(line + document.data, left_s, chosen.child_memory_bytes)
        return max(second, first, key=lambda outcome: len(outcome.output))


async def _run_child(given: bytes, seconds: float, max_bytes: int) -> Outcome:
    child = Child([*PYTHON_MODULE, f"{__package__}.child"], max_bytes, OPENBLAS_NUM_THREADS="1")
    try:
        return await asyncio.to_thread(child.finish, given, seconds)
    finally:
        child.kill()


def _records(outcome: Outcome) -> list[Any]:
    """The whole lines. A child that was killed may have left half of one."""
    records = [json.loads(line) for line in outcome.output.split(b"\n")[:-1]]
    if records and "error" in records[-1]:
        raise DocumentError(records[-1]["error"])
    return records


def _unreadable(chosen: Format, outcome: Outcome, timeout_s: float) -> DocumentError:
    if outcome.failure == "time":
        return DocumentError(
            f"could not be read within {timeout_s:g} s. Raise MCP_FETCH_TIMEOUT_S, or use a part of it."
        )
    return DocumentError(f"is a damaged {chosen.name} file, or one too complex to read. Look for another copy.")
