"""A PDF as Markdown, with a heading for each page."""

import re
from collections.abc import Callable, Iterator

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.result import Extracted


def _recognises(document: Document) -> bool:
    head = document.start[:1024]
    has_header = re.search(rb"%PDF-\d\.\d\s+(?:%|\d+ \d+ obj)", head) and b"<html" not in head
    return bool(has_header) or head.lstrip().startswith(b"%PDF-")


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.pdf.pages import read_pages

    return read_pages(document)


def _draw(document: Document, number: int, side: int) -> bytes:
    from scoutkit.reading.documents.pdf.pages import draw_page

    return draw_page(document, number, side)


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    from scoutkit.reading.documents.pdf.pages import attached_files

    return attached_files(document)


FORMAT = Format(
    "PDF", "application/pdf", _recognises, _read, child_memory_bytes=300_000_000, draw=_draw, members=_members
)
