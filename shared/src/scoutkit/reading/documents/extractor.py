"""Any document as Markdown, worked on away from the event loop. A risky format is read in a child process."""

import asyncio
import hashlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from cachetools import LRUCache

from scoutkit.children import Limits
from scoutkit.cores.isolation import ChildError, Isolation
from scoutkit.cores.pool import offload
from scoutkit.errors import ConfigError, InputError
from scoutkit.models.ocr import Ocr
from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document
from scoutkit.reading.documents.formats import format_of, open_member, read_parts
from scoutkit.reading.documents.heap import trim_heap
from scoutkit.reading.documents.result import SHEET_TYPES, DocumentError, Extracted, NoTablesError, join_parts, visible
from scoutkit.reading.documents.scans import with_scans_read
from scoutkit.turns import Turns, is_quick

T = TypeVar("T")

LARGE_BYTES = 1_000_000
PATIENT_S = 180

_CHILDREN_AT_ONCE = 2
_QUERY_MEMORY_BYTES = 400_000_000
_TRIM_BYTES = 5_000_000
_MAX_FIELD_CHARS = 300
_OCR_SIDE = 2200  # 200 dots an inch on a letter page


@dataclass(frozen=True)
class Budget:
    """The time that each step of a read may take, and what happens when a long document or its OCR needs more.

    "stop" gives the part so far, "raise" raises `NeedsMoreTimeError`, and "go on", which is for jobs, takes longer.
    A read `for_index` waits behind none that a caller made, has a core of its own, and is not kept.
    """

    seconds: float
    if_slow: Literal["stop", "raise", "go on"] = "stop"
    for_index: bool = False

    @property
    def goes_on(self) -> bool:
        return self.if_slow == "go on"

    @property
    def child_seconds(self) -> float:
        return max(self.seconds, PATIENT_S) if self.goes_on else self.seconds


class NeedsMoreTimeError(Exception):
    """The document needs more time than a call has, so it is work for a job."""


class Extractor:
    """Large documents take turns, which bounds memory and leaves room for the small ones."""

    def __init__(self, ocr: Ocr | None = None) -> None:
        self._large = {True: Turns(1), False: Turns(1)}  # by whether the caller is quick
        self._children = Turns(_CHILDREN_AT_ONCE)
        self._isolation = Isolation()
        self._ocr = ocr
        # A read that goes on starts at the page at which a hurried one stopped.
        self._recognised: LRUCache[bytes, str] = LRUCache(500)

    async def extract(self, document: Document, budget: Budget, member: str = "") -> Extracted:
        if not member and not budget.for_index and not await asyncio.to_thread(_child_memory, document):
            async with self._large[is_quick()] if document.size > LARGE_BYTES else nullcontext():
                return await offload(extract_here, document)

        async def recognise(number: int) -> str:
            if self._ocr is None:
                raise ConfigError("To read them, hand the Reader an `ocr`.")
            picture, _ = await self.picture(document, member, number, _OCR_SIDE, budget.seconds)
            if (key := hashlib.sha256(picture).digest()) not in self._recognised:
                self._recognised[key] = await self._ocr.recognise(picture)
            return self._recognised[key]

        seconds = budget.child_seconds
        document = replace(document, table_seconds=0 if budget.for_index else seconds / 2)
        try:
            parts = await self._in_child(seconds, read_parts, document, member, takes_turns=not budget.for_index)
        except ChildError as error:
            parts = _parts_so_far(error, seconds, may_go_on=not budget.goes_on)
        parts = await with_scans_read(parts, recognise, float("inf") if budget.goes_on else budget.seconds)
        found = await asyncio.to_thread(_assembled, parts)
        return replace(found, needs_more_time=False) if budget.goes_on else found

    async def fill_tables(self, document: Document, budget: Budget, member: str, path: str) -> tuple[str, ...]:
        """Writes the document's sheets to a database, whole or not at all, and gives its notices."""
        try:
            notices: tuple[str, ...] = await self._in_child(
                budget.child_seconds, _fill_tables, replace(document, database=path), member
            )
        except ChildError as error:
            if error.failure == "time" and budget.if_slow == "raise":
                raise NeedsMoreTimeError from None
            raise _unreadable(error, budget.child_seconds) from None
        return notices

    async def ask(self, question: Callable[[str, str], T], path: str, text: str, seconds: float) -> T:
        """Puts a question to the database that `fill_tables` wrote."""
        try:
            async with self._children:
                return await self._isolation.run(question, path, text, limits=Limits(seconds, _QUERY_MEMORY_BYTES))
        except ChildError as error:
            limit = f"{seconds:g} s" if error.failure == "time" else f"{_QUERY_MEMORY_BYTES // 1_000_000} MB of memory"
            raise InputError(
                f"The query was stopped at its limit of {limit}. Narrow it, and check that each join has its ON and "
                "each recursion an end."
            ) from None

    async def picture(self, document: Document, member: str, page: int, side: int, seconds: float) -> tuple[bytes, str]:
        """The bytes of a picture, and what they are: "image", "page", or, with no bytes, the document's media type."""
        try:
            found: tuple[bytes, str] = await self._in_child(seconds, _picture, document, member, page, side)
        except ChildError as error:
            raise _unreadable(error, seconds) from None
        return found

    def close(self) -> None:
        self._isolation.close()

    async def _in_child(
        self, seconds: float, work: Callable[..., Any], document: Document, *arguments: Any, takes_turns: bool = True
    ) -> Any:
        async with self._children if takes_turns else nullcontext():
            memory_bytes = await asyncio.to_thread(_child_memory, document) or CHILD_MEMORY_BYTES
            return await self._isolation.run(work, document, *arguments, limits=Limits(seconds, memory_bytes))


def extract_here(document: Document, member: str = "") -> Extracted:
    """In this thread, with no limit of time or memory besides the format's own."""
    if document.size > _TRIM_BYTES:
        trim_heap()
    return _assembled(read_parts(document, member))


def _child_memory(document: Document) -> int:
    """0 if no child is needed. Even an archive's directory is parsed only in a child."""
    if document.is_container:
        return CHILD_MEMORY_BYTES
    return 0 if document.is_picture else format_of(document).child_memory_bytes


def _fill_tables(document: Document, member: str) -> tuple[str, ...]:
    document = open_member(document, member)
    parts = list(read_parts(document)) if format_of(document).has_sheets else []
    if not any(part.tables for part in parts):
        raise NoTablesError(
            "is no workbook or CSV file with rows. Read it without `sql`, or add the #member=NAME of a sheet inside it."
        )
    return tuple(notice for part in parts for notice in part.notices)


def _picture(document: Document, member: str, page: int, side: int) -> tuple[bytes, str]:
    document = open_member(document, member)
    if document.is_picture:
        return document.data, "image"
    chosen = format_of(document)
    return (chosen.draw(document, page, side), "page") if chosen.draw else (b"", chosen.media_type)


def _parts_so_far(error: ChildError, seconds: float, *, may_go_on: bool) -> list[Extracted]:
    # A sheet gives its text only at its end, so a long one may have given nothing yet.
    is_slow_sheet = (
        may_go_on and error.failure == "time" and any(part.media_type.endswith(SHEET_TYPES) for part in error.pieces)
    )
    if not is_slow_sheet and not any(part.text or part.scanned_page for part in error.pieces):
        raise _unreadable(error, seconds)
    head, *rest = error.pieces
    advice = " To read more, raise MCP_FETCH_TIMEOUT_S." if error.failure == "time" else ""
    head = replace(head, needs_more_time=may_go_on and error.failure == "time")
    return [head.lacking(f"Partial: only its beginning could be read.{advice}"), *rest]


def _unreadable(error: ChildError, seconds: float) -> DocumentError:
    if error.failure == "time":
        return DocumentError(f"could not be read within {seconds:g} s. Raise MCP_FETCH_TIMEOUT_S, or use a part of it.")
    if error.failure == "memory":
        return DocumentError("needs more memory than a document may have. Split it, or look for a simpler copy.")
    return DocumentError("is damaged, or too complex to read. Look for another copy.")


def _assembled(parts: Iterable[Extracted]) -> Extracted:
    found = join_parts(parts)
    pages = [int(name[5:]) for name in found.anchors if name.startswith("page=")] if found.page_count else []
    if pages and pages[-1] < found.page_count:
        found = found.lacking(f"It was read to page {pages[-1]}. Add #page={pages[-1] + 1} to the address to read on.")
        found = replace(found, rest=found.rest or [f"page={pages[-1] + 1}"])
    return replace(found, text=found.text.lstrip("\n"), title=_one_line(found.title), author=_one_line(found.author))


def _one_line(text: str) -> str:
    return " ".join(visible(text[:_MAX_FIELD_CHARS]).split())
