"""A PDF as Markdown, with a heading for each page."""

import asyncio
import json
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from scoutkit.documents.dates import find_date
from scoutkit.documents.heap import trim_heap
from scoutkit.documents.pdf_worker import OUT_OF_MEMORY
from scoutkit.documents.result import MAX_TEXT_CHARS, Extracted, UnreadableError

MAX_MEMORY_BYTES = 180_000_000

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# PDFium marks a hyphen at the end of a line with one of these.
_SOFT_HYPHEN = re.compile("[\x02\ufffe]\n?")
_MAX_LISTED_PAGES = 10


class PdfWorkers:
    """Two PDFs are read at once, each with half the memory. One that needs more is read again, alone."""

    def __init__(self) -> None:
        self._halves = asyncio.Semaphore(2)
        self._whole = asyncio.Lock()

    async def read(self, data: bytes, timeout_s: float) -> list[Any]:
        async with self._halves:
            await asyncio.to_thread(trim_heap)
            started = time.monotonic()
            records, ran_out = await _run_worker(data, timeout_s, MAX_MEMORY_BYTES // 2)
            left_s = timeout_s - (time.monotonic() - started)
        if not ran_out:
            return records
        async with self._whole, self._halves, self._halves:
            again, _ = await _run_worker(data, left_s, MAX_MEMORY_BYTES)
        return max(again, records, key=len)


async def extract_pdf(data: bytes, timeout_s: float, workers: PdfWorkers) -> Extracted:
    head, *pages = await workers.read(data, timeout_s) or [{}]
    if head.get("locked"):
        raise UnreadableError("is a PDF locked with a password. Look for an unlocked copy.")
    if not any(page is not None for page in pages):
        raise UnreadableError("is a damaged PDF, or one too complex to read. Look for another copy.")
    return await asyncio.to_thread(_assemble, head, pages)


async def _run_worker(data: bytes, timeout_s: float, max_bytes: int) -> tuple[list[Any], bool]:
    """Whatever the worker printed before it finished, died or ran out of time; and whether memory ended it."""
    worker = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # keeps this folder, whose `html` would shadow Python's, off the module path
        str(Path(__file__).with_name("pdf_worker.py")),
        str(timeout_s + 1),
        str(max_bytes),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=MAX_TEXT_CHARS,
    )
    assert worker.stdin
    assert worker.stdout
    records, chars = [], 0
    try:
        with suppress(OSError, ValueError):  # a timeout, a dead worker, or a line cut short
            async with asyncio.timeout(timeout_s):
                worker.stdin.write(data)
                await worker.stdin.drain()
                worker.stdin.close()
                while chars < MAX_TEXT_CHARS and (line := await worker.stdout.readline()):
                    records.append(json.loads(line))
                    chars += len(records[-1] or "") + 20
                if chars < MAX_TEXT_CHARS:
                    await worker.wait()  # killing it now could lose its exit status
    finally:
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.communicate()
    return records, worker.returncode == OUT_OF_MEMORY


def _assemble(head: dict[str, Any], pages: list[str | None]) -> Extracted:
    texts = [_paragraphs(page or "") for page in pages]
    if not any(texts):
        raise UnreadableError(
            "is a PDF with no text in it, probably a scan. Look for a text version, or run OCR on it."
        )
    notices = []
    if len(pages) < head["pages"]:
        notices.append(f"Partial: only the first {len(pages)} of the PDF's {head['pages']} pages could be read.")
    if blank := [str(number) for number, text in enumerate(texts, 1) if not text]:
        listed = ", ".join(blank[:_MAX_LISTED_PAGES]) + (" and more" if len(blank) > _MAX_LISTED_PAGES else "")
        notices.append(f"These pages have no text; they may be scans, blank or damaged: {listed}.")
    details = head["details"]
    return Extracted(
        "\n\n".join(f"## Page {number}\n\n{text}" for number, text in enumerate(texts, 1) if text),
        details.get("Title", ""),
        details.get("Author", ""),
        find_date(details.get("CreationDate", "")),
        tuple(notices),
    )


def _paragraphs(page: str) -> str:
    """Lines stay as printed. One that ends a sentence well short of the margin also ends its paragraph."""
    lines = [line.strip() for line in _SOFT_HYPHEN.sub("", page.replace("\r", "")).translate(_LIGATURES).split("\n")]
    margin = sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = (".", "!", "?", "。")
    return "\n".join(
        f"{line}\n" if line.endswith(ends) and len(line) < 0.85 * margin else line for line in lines
    ).strip()
