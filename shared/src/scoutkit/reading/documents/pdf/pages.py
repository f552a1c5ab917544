"""A PDF's details, and each of its pages as text or as a picture."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.documents.pdf.annotations import read_annotations
from scoutkit.reading.documents.pdf.blocks import blocks_of
from scoutkit.reading.documents.pdf.columns import Rows, in_columns
from scoutkit.reading.documents.pdf.phrases import phrases_of, rows_of
from scoutkit.reading.documents.pdf.rules import Table, mark_struck, rules_of, take_tables, with_fractions
from scoutkit.reading.documents.pdf.words import PageText, Word
from scoutkit.reading.documents.result import DocumentError, Extracted

_MAX_BOOKMARKS = 5000
_MAX_STAMP_CHARS = 300  # of real text on a page that is still a scan
_PAGES_AN_OPENING = 200  # PDFium keeps what it has parsed until the document is closed.
_UNKNOWN_GLYPHS = (
    "The PDF does not say what some of its symbols are. Each is shown as \ufffd; `view=image` shows the page."
)


def read_pages(data: bytes) -> Iterator[Extracted]:
    document = _open(data)
    details, count, bookmarks = document.get_metadata_dict(), len(document), _bookmarks(document)
    date = find_date(details.get("CreationDate", ""))
    yield Extracted(
        "", details.get("Title", ""), details.get("Author", ""), date, page_count=count, bookmarks=bookmarks
    )
    by_page = defaultdict(list)
    for level, title, number in bookmarks:
        by_page[number].append((level, title))
    for number in range(1, count + 1):
        if not number % _PAGES_AN_OPENING:
            document.close()
            document = _open(data)
        try:
            with closing(document[number - 1]) as page:
                found = _read_page(document, page, number, by_page[number])
        except pdfium.PdfiumError:
            found = Extracted("").lacking(f"Partial: page {number} is damaged.")
        yield replace(found, anchors={f"page={number}": 0})


def draw_page(data: bytes, number: int, side: int) -> bytes:
    document = _open(data)
    if not 1 <= number <= len(document):
        raise DocumentError(f"has no page {number}. Choose one from 1 to {len(document)}.")
    page, png = document[number - 1], io.BytesIO()
    page.render(scale=(side - 1) / max(page.get_size())).to_pil().save(png, "PNG", compress_level=1)
    return png.getvalue()


def _open(data: bytes) -> Any:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError("is a PDF locked with a password. Look for an unlocked copy.") from None
        raise
    document.init_forms()
    return document


def _bookmarks(document: Any) -> list[tuple[int, str, int]]:
    marks = ((mark, mark.get_dest()) for mark in islice(document.get_toc(), _MAX_BOOKMARKS))
    found = [(mark.level + 1, " ".join(mark.get_title().split()), place.get_index()) for mark, place in marks if place]
    return [(level, title[:200], index + 1) for level, title, index in found if title and index is not None]


def _read_page(document: Any, page: Any, number: int, bookmarks: list[tuple[int, str]]) -> Extracted:
    groups = PageText(page).words()
    values, links = read_annotations(document, page, groups[0])
    groups[0] += values
    levels = {_letters(title): level for level, title in bookmarks}

    def heading_of(line: str) -> str:
        """A line that repeats a bookmark of this page, perhaps after its number."""
        if not levels or len(line) > 200:
            return ""
        level = levels.pop(_letters(line), 0) or levels.pop(_letters(re.sub(r"^(?:[A-Z]|\d+)[\d.]* ", "", line)), 0)
        return f"{'#' * min(6, 2 + level)} {line}" if level else ""

    blocks: list[str] = []
    for angle, words in sorted(groups.items(), key=lambda group: -len(group[1])):
        for part in _in_order(page, angle, words) if words else []:
            blocks += [part.markdown] if isinstance(part, Table) else blocks_of(part, heading_of)
    # Letters beyond the basic plane may come as two halves.
    text = "\n\n".join(filter(None, blocks)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Extracted(
        f"## Page {number}\n\n{text}" if text else "",
        notices=(_UNKNOWN_GLYPHS,) if "\ufffd" in text else (),
        links=links,
        scanned_page=number if _is_scan(page, text) else 0,
    )


def _in_order(page: Any, angle: int, words: list[Word]) -> Iterator[Rows | Table]:
    level, upright = rules_of(page, angle) if angle % 90 == 0 else ([], [])
    mark_struck(words, level)
    tables, words = take_tables(words, level, upright)
    tables.sort(key=lambda table: -table.top)
    for rows in in_columns(rows_of(phrases_of(with_fractions(words, level)))):
        start = 0
        for at, row in enumerate(rows if tables else []):
            for table in [t for t in tables if t.top > row[0].y and t.left < row[-1].right and row[0].left < t.right]:
                tables.remove(table)
                yield from (rows[start:at], table)
                start = at
        yield rows[start:]
    yield from tables


def _is_scan(page: Any, text: str) -> bool:
    """Its words are in a picture or in outlines, or in a font that names no letters. A stamp may be real text."""
    if len(text) > _MAX_STAMP_CHARS:
        return text.count("\ufffd") > len(text) / 5
    width, height = page.get_size()
    area = paths = 0
    for each in islice(page.get_objects(), 5000):
        paths += each.type == pdfium.raw.FPDF_PAGEOBJ_PATH
        if each.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = each.get_bounds()
            area += (right - left) * (top - bottom)
    return bool(area > width * height / 2 or (not text and (area or paths > 20)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
