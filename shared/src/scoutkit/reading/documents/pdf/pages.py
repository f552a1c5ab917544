"""A PDF's details, and each of its pages as text or as a picture."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from scoutkit.reading.documents.dates import made_on
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.gc_pause import collection_paused
from scoutkit.reading.documents.members import listed
from scoutkit.reading.documents.pdf.layout import PageReader
from scoutkit.reading.documents.result import DocumentError, Extracted

_MAX_BOOKMARKS = 5000
# PDFium keeps what it has parsed until the document is closed, so it is opened anew after this much.
_PAGES_AN_OPENING, _BYTES_AN_OPENING = 200, 20_000_000


def read_pages(source: Document) -> Iterator[Extracted]:
    with _opened(source) as document:
        details, count, bookmarks = document.get_metadata_dict(), len(document), _bookmarks(document)
        attached = list(_attachments(document))
    yield Extracted(
        "",
        details.get("Title", ""),
        details.get("Author", ""),
        made_on(details.get("CreationDate", "")),
        (f"The PDF has files attached, which were not read: {listed(source, attached)}.",) if attached else (),
        page_count=count,
        bookmarks=bookmarks,
        members=attached,
    )
    if source.start_at("page") > 1:
        yield Extracted("").lacking(f"Partial: the text starts at page {source.start_at('page')}.")
    by_page, reader = defaultdict(list), PageReader()
    for level, title, number in bookmarks:
        by_page[number].append((level, title))
    step = max(1, min(_PAGES_AN_OPENING, count * _BYTES_AN_OPENING // source.size))
    for first in range(source.start_at("page"), count + 1, step):
        with _opened(source) as document:
            for number in range(first, min(first + step, count + 1)):
                try:
                    with closing(document[number - 1]) as page, collection_paused():
                        found = reader.read(document, page, number, by_page[number])
                except pdfium.PdfiumError:
                    found = Extracted("").lacking(f"Partial: page {number} is damaged.")
                yield replace(found, anchors={f"page={number}": 0})


def draw_page(source: Document, number: int, side: int) -> bytes:
    with _opened(source) as document:
        if not 1 <= number <= len(document):
            raise DocumentError(f"has no page {number}. Choose one from 1 to {len(document)}.")
        page, png = document[number - 1], io.BytesIO()
        page.render(scale=(side - 1) / max(page.get_size())).to_pil().save(png, "PNG", compress_level=1)
        return png.getvalue()


def attached_files(source: Document) -> dict[str, Callable[[], bytes]]:
    def unpack(at: int) -> bytes:
        with _opened(source) as document:
            return bytes(document.get_attachment(at).get_data())

    with _opened(source) as document:
        return {name: partial(unpack, at) for at, name in enumerate(_attachments(document))}


@contextmanager
def _opened(source: Document) -> Iterator[Any]:
    """A large file stays on its disk, and PDFium reads the pieces that a page needs."""
    with source.open() as file:
        try:
            document = pdfium.PdfDocument(file if source.size > _BYTES_AN_OPENING else file.read())
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise DocumentError("is a PDF locked with a password. Look for an unlocked copy.") from None
            raise DocumentError("is a damaged PDF file. Look for another copy.") from None
        with closing(document):
            document.init_forms()
            yield document


def _attachments(document: Any) -> Iterator[str]:
    return (document.get_attachment(at).get_name() for at in range(min(document.count_attachments(), 100)))


def _bookmarks(document: Any) -> list[tuple[int, str, int]]:
    marks = ((mark, mark.get_dest()) for mark in islice(document.get_toc(), _MAX_BOOKMARKS))
    found = [(mark.level + 1, " ".join(mark.get_title().split()), place.get_index()) for mark, place in marks if place]
    return [(level, title[:200], index + 1) for level, title, index in found if title and index is not None]
