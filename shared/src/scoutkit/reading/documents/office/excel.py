"""A workbook as a table for each sheet, with its values as the file shows them."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import openpyxl  # type: ignore[import-untyped]

from scoutkit.reading.documents.markup import sheet_markdown
from scoutkit.reading.documents.office.number_formats import shown_value
from scoutkit.reading.documents.office.pieces import details
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted

# Beyond either, a workbook is streamed, which takes little memory but does not see merged cells or notes.
_MAX_LOADED_BYTES = 10_000_000
_MAX_LOADED_SLOTS = 1_000_000

_NEVER_CALCULATED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")
_FORMULAS = "Some formulas have never been calculated, and are shown as written. Open and save the file to get values."
_STREAMED = "The workbook is large, so notes are left out, and a merged cell's value stands in its first cell only."


def read_workbook(archive: ZipFile, data: bytes) -> Iterator[Extracted]:
    warnings.simplefilter("ignore")
    yield details(archive, "xl/media/")
    sheets = [member for member in archive.infolist() if member.filename.startswith("xl/worksheets/")]
    is_large = sum(member.file_size for member in sheets) > _MAX_LOADED_BYTES
    book = _load(data, streamed=is_large, values=True)
    if not is_large and any(sheet.max_row * sheet.max_column > _MAX_LOADED_SLOTS for sheet in book.worksheets):
        is_large, book = True, _load(data, streamed=True, values=True)
    lacks_values = any(_NEVER_CALCULATED.search(archive.read(member)) for member in sheets)
    written = _load(data, streamed=is_large, values=False) if lacks_values else book
    for sheet, twin in zip(book.worksheets, written.worksheets, strict=True):
        yield _sheet(sheet, twin, is_large)


def _load(data: bytes, *, streamed: bool, values: bool) -> Any:
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=streamed, data_only=values, keep_links=False, rich_text=True
    )
    for sheet in book.worksheets if streamed else ():
        sheet.reset_dimensions()  # Some programs state them wrongly.
    return book


def _sheet(sheet: Any, twin: Any, is_streamed: bool) -> Extracted:
    """`twin` is the same sheet with its formulas, or the sheet itself."""
    rows: list[list[str]] = []
    notes, notices, chars = [], [_STREAMED] * is_streamed, 0
    formulas = twin.iter_rows() if twin is not sheet else None
    for row in sheet.iter_rows():
        rows.append([_shown(cell) for cell in row])
        for at, cell in enumerate(next(formulas, ()) if formulas else ()):
            if cell.data_type == "f" and row[at].value is None and row[at].data_type == "n":
                rows[-1][at] = str(getattr(cell.value, "text", cell.value))
                notices.append(_FORMULAS)
        notes += [
            f"- {cell.coordinate}: {' '.join(cell.comment.text.split())}"
            for cell in row
            if getattr(cell, "comment", None)
        ]
        if (chars := chars + sum(map(len, rows[-1])) + 3 * len(row)) > MAX_TEXT_CHARS:
            break
    for merged in () if is_streamed else sheet.merged_cells.ranges:
        _repeat(rows, *merged.bounds)
    heading = f"## {sheet.title}" + " (hidden sheet)" * (sheet.sheet_state != "visible")
    text = "\n\n".join(
        filter(
            None,
            [
                heading,
                sheet_markdown([{at: c for at, c in enumerate(r) if c.strip()} for r in rows]),
                "\n".join(["Notes:\n", *notes]) if notes else "",
            ],
        )
    )
    found = Extracted(text, notices=tuple(dict.fromkeys(notices)))
    return (
        found.lacking(f"Partial: only the first {len(rows):,} rows of {sheet.title} were read.")
        if chars > MAX_TEXT_CHARS
        else found
    )


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):  # text in several styles
        marks = {"superscript": "^", "subscript": "_"}
        return "".join(
            each if isinstance(each, str) else marks.get(each.font.vertAlign, "") + each.text for each in value
        )
    return shown_value(value, cell.number_format or "General")


def _repeat(rows: list[list[str]], left: int, top: int, right: int, bottom: int) -> None:
    """A merged cell's value stands in each of its cells, unless it is a title with nothing beside it."""
    if top <= len(rows) and left <= len(first := rows[top - 1]) and sum(map(bool, first)) > 1:
        for row in rows[top - 1 : bottom]:
            row[left - 1 : right] = [first[left - 1]] * len(row[left - 1 : right])
