"""Any downloaded document as Markdown, worked on away from the event loop."""

import asyncio
import re
from dataclasses import replace

from scoutkit.documents import sniff
from scoutkit.documents.charsets import decode_text
from scoutkit.documents.formats import extract_csv, extract_json, extract_markdown
from scoutkit.documents.gc_pause import collection_paused
from scoutkit.documents.heap import trim_heap
from scoutkit.documents.pdf import PdfWorkers, extract_pdf
from scoutkit.documents.result import MAX_TEXT_CHARS, Extracted, UnreadableError

LARGE_BYTES = 1_000_000
# Text takes up to four bytes a character in memory, and is copied as it is worked on.
MAX_DECODED_BYTES = 10_000_000

_TRIM_BYTES = 5_000_000
_MAX_FIELD_CHARS = 300
# Control codes, zero-width spaces, direction overrides, lone surrogates, and the invisible "tag" copy of ASCII.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\u202d\u202e\u2060-\u2064\ufeff\ud800-\udfff\U000e0000-\U000e007f]+"
)


class Extractor:
    """Large documents take turns, which bounds memory and leaves room for the small ones."""

    def __init__(self) -> None:
        self._small = asyncio.Semaphore(4)
        self._large = asyncio.Semaphore(1)
        self._pdfs = PdfWorkers()

    async def extract(self, data: bytes, content_type: str, url: str, timeout_s: float) -> tuple[str, Extracted]:
        """The media type that the document turned out to have, and its content."""
        binary = sniff.binary_type(data, content_type)
        if binary == sniff.PDF:
            return binary, _tidy(await extract_pdf(data, timeout_s, self._pdfs))
        if binary:
            raise UnreadableError(
                f"is a binary file ({binary}). Only HTML, PDF, JSON, XML, CSV, Markdown and plain text can be read."
            )
        async with self._large if len(data) > LARGE_BYTES else self._small:
            if len(data) > _TRIM_BYTES:
                await asyncio.to_thread(trim_heap)
            return await asyncio.to_thread(extract_text, data, content_type, url)


def extract_text(data: bytes, content_type: str, url: str) -> tuple[str, Extracted]:
    text = decode_text(data[:MAX_DECODED_BYTES], content_type).lstrip("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    kind, declared = sniff.text_type(text, content_type, url), sniff.media_type(content_type)
    # A more exact name for the same thing, such as application/rss+xml or text/x-python, is worth keeping.
    is_exact = declared.endswith(f"+{kind.partition('/')[2]}") or (kind == sniff.XML and declared == "text/xml")
    is_exact |= kind == sniff.PLAIN and declared.startswith("text/") and declared != sniff.HTML
    return declared if is_exact else kind, _tidy(_extract(kind, text, url), len(data) > MAX_DECODED_BYTES)


def _extract(kind: str, text: str, url: str) -> Extracted:
    if kind == sniff.HTML:
        from scoutkit.documents.webpage import extract_webpage

        with collection_paused():
            return extract_webpage(text, url)
    if kind == sniff.XML:
        from scoutkit.documents.feeds import extract_xml

        return extract_xml(text, url)
    readers = {sniff.JSON: extract_json, sniff.CSV: extract_csv, sniff.MARKDOWN: extract_markdown}
    return readers.get(kind, Extracted)(text)


def _tidy(found: Extracted, is_cut: bool = False) -> Extracted:
    cut = "Partial: the document is very long, so only its beginning was read."
    return replace(
        found,
        text=_INVISIBLE.sub("", found.text[:MAX_TEXT_CHARS]).lstrip("\n").rstrip(),
        title=_one_line(found.title),
        author=_one_line(found.author),
        notices=(*found.notices, cut) if is_cut or len(found.text) > MAX_TEXT_CHARS else found.notices,
    )


def _one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text[:_MAX_FIELD_CHARS]).split())
