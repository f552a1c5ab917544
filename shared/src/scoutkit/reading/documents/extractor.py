"""Any document as Markdown, worked on away from the event loop."""

import asyncio
import hashlib
import math
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Literal

from cachetools import LRUCache

from scoutkit.cores.pool import offload
from scoutkit.errors import ConfigError
from scoutkit.models.ocr import Ocr
from scoutkit.reading.documents.format import MAX_DECODED_BYTES, Document, Format
from scoutkit.reading.documents.formats import formats
from scoutkit.reading.documents.heap import trim_heap
from scoutkit.reading.documents.isolation import Isolation
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, DocumentError, Extracted, join_parts, visible
from scoutkit.reading.documents.scans import with_scans_read
from scoutkit.turns import Turns, is_quick

LARGE_BYTES = 1_000_000
PATIENT_S = 180

_TRIM_BYTES = 5_000_000
_MAX_FIELD_CHARS = 300
_OCR_SIDE = 2200  # 200 dots an inch on a letter page
_TOO_LONG = "Partial: the document is very long, so only its beginning was read."
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


class Extractor:
    """Large documents take turns, which bounds memory and leaves room for the small ones."""

    def __init__(self, ocr: Ocr | None = None) -> None:
        self._large = {True: Turns(1), False: Turns(1)}  # by whether the caller is quick
        self._isolation = Isolation()
        self._ocr = ocr
        # A patient read goes on from the page at which a hurried one stopped.
        self._recognised: LRUCache[bytes, str] = LRUCache(500)

    async def extract(self, document: Document, timeout_s: float, *, patient: bool = False) -> tuple[str, Extracted]:
        """Its real media type and its content. A `patient` read, which a job makes, outlasts `timeout_s`."""
        chosen = await asyncio.to_thread(format_of, document)
        if not chosen.child_memory_bytes:
            async with self._large[is_quick()] if len(document.data) > LARGE_BYTES else nullcontext():
                return await offload(extract_here, document)

        async def recognise(number: int) -> str:
            if self._ocr is None:
                raise ConfigError("To read them, hand the Reader an `ocr`.")
            picture = await self._isolation.draw(chosen, document, number, _OCR_SIDE, timeout_s)
            if (key := hashlib.sha256(picture).digest()) not in self._recognised:
                self._recognised[key] = await self._ocr.recognise(picture)
            return self._recognised[key]

        parts = await self._isolation.read(chosen, document, max(timeout_s, PATIENT_S) if patient else timeout_s)
        parts[0] = replace(parts[0], needs_more_time=False) if patient else parts[0]
        parts = await with_scans_read(parts, recognise, math.inf if patient else timeout_s)
        return parts[0].media_type or chosen.media_type, await asyncio.to_thread(_assembled, parts)

    async def draw(self, document: Document, number: int, side: int, timeout_s: float) -> bytes:
        """A PNG of one page, for a format that can draw."""
        return await self._isolation.draw(format_of(document), document, number, side, timeout_s)


def extract_here(document: Document) -> tuple[str, Extracted]:
    """In this thread, with no limit of time or memory besides the format's own."""
    if len(document.data) > _TRIM_BYTES:
        trim_heap()
    chosen = format_of(document)
    found = _assembled(chosen.read(document))
    if document.head and len(document.data) > MAX_DECODED_BYTES and _TOO_LONG not in found.notices:
        found = found.lacking(_TOO_LONG)
    return _exact_type(chosen.media_type, document.declared_type), found


def format_of(document: Document) -> Format:
    if chosen := next((each for each in formats() if each.recognises(document)), None):
        return chosen
    if document.data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in document.data:
            raise DocumentError("is an Office file locked with a password. Save a copy without the password.")
        raise DocumentError("is in an old Office format (.doc, .xls or .ppt). Save it as .docx, .xlsx or .pptx.")
    if (kind := binary_type(document)).startswith("image/"):
        raise DocumentError(
            f"is a picture ({kind}). See one from the web with view=image, and a local one with read_image."
        )
    names = ", ".join(each.name for each in formats())
    raise DocumentError(f"is a binary file ({kind}). These can be read as text: {names}.")


def picture_source(document: Document) -> Literal["image", "pages", "browser", ""]:
    """Where a picture of a document can come from."""
    is_svg = ("<svg" in document.head and not document.is_html) or document.declared_type == "image/svg+xml"
    if is_svg or (not document.head and binary_type(document).startswith("image/")):
        return "image"
    chosen = format_of(document)
    return "pages" if chosen.draw else "browser" if chosen.media_type == "text/html" else ""


def binary_type(document: Document) -> str:
    import filetype  # type: ignore[import-untyped]

    declared = "" if document.declared_type.startswith("text/") else document.declared_type
    return str(filetype.guess_mime(document.data[:8192]) or declared or "application/octet-stream")


def _exact_type(kind: str, declared: str) -> str:
    """A more exact name for the same thing, such as application/rss+xml or text/x-python, is worth keeping."""
    is_exact = declared.endswith(f"+{kind.partition('/')[2]}") or (kind, declared) == ("application/xml", "text/xml")
    is_exact |= kind == "text/plain" and declared.startswith("text/") and declared != "text/html"
    return declared if is_exact else kind


def _assembled(parts: Iterable[Extracted]) -> Extracted:
    found = join_parts(parts)
    if len(found.text) > MAX_TEXT_CHARS:
        found = found.lacking(_TOO_LONG)
    text = found.text[:MAX_TEXT_CHARS].lstrip("\n")
    return replace(found, text=text, title=_one_line(found.title), author=_one_line(found.author))


def _one_line(text: str) -> str:
    return " ".join(visible(text[:_MAX_FIELD_CHARS]).split())
