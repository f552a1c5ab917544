"""An Excel 95-2003 workbook. xlrd reads the cells; it skips text boxes and charts, so those are looked for here."""

import io
import struct
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import Any

import xlrd  # type: ignore[import-untyped]

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.office.archive import locked
from scoutkit.reading.documents.office.excel import margin_pieces
from scoutkit.reading.documents.office.number_formats import BUILT_IN, shown_number, typed_number
from scoutkit.reading.documents.office.pieces import Font, Piece, comment
from scoutkit.reading.documents.office.sheets import (
    Sheet,
    Workbook,
    as_list,
    cell_markdown,
    cell_name,
    cell_text,
    is_plain,
)
from scoutkit.reading.documents.old_office.compound import Compound, number, wide_text
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.tables.values import Value

_BEGIN, _END, _HEADER, _FOOTER, _CONTINUED, _OBJECT, _TEXT_BOX = 0x809, 0x0A, 0x14, 0x15, 0x3C, 0x5D, 0x1B6
_SHEET, _CHART = 0x85, 0x1002
_PICTURE, _NOTE = 8, 25  # kinds of object
_UNREAD = "Partial: the workbook has {}, which were not read. Save it as .xlsx to read them."


def read_xls(document: Document) -> Iterator[Extracted]:
    file = Compound(document)
    stream = file.stream("Workbook") or file.stream("Book")
    try:
        book = xlrd.open_workbook(file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise locked() if "encrypted" in str(error) else error from None
    yield file.details()
    starts = [number(data, 0, "I") for kind, data in _records(stream, 0) if kind == _SHEET and data[5] == 0]
    sizes = [40 * each.nrows * each.ncols for each in book.sheets()]
    with Workbook(document) as workbook:
        for at, source in enumerate(book.sheets()):
            if sheet := workbook.sheet(source.name, sizes[at + 1 :], is_hidden=bool(source.visibility)):
                _fill(sheet, source, book)
                sheet.below += _drawn_text(stream, starts[at]) if book.biff_version >= 80 else []
                yield from sheet.parts()
    kinds = {(kind, data[4] if kind == _OBJECT else 0) for kind, data in _records(stream, 0, is_whole=True)}
    found = {"charts": (_CHART, 0) in kinds, "pictures or embedded files": (_OBJECT, _PICTURE) in kinds}
    if unread := " and ".join(name for name, is_there in found.items() if is_there):
        yield Extracted("").lacking(_UNREAD.format(unread))


def _fill(sheet: Sheet, source: Any, book: Any) -> None:
    fonts = [Font(each.name, {1: 1, 2: -1}.get(each.escapement, 0), bool(each.struck_out)) for each in book.font_list]
    sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at for at, column in source.colinfo_map.items() if column.hidden}
    sheet.merged = [(range(top, bottom), range(left, right)) for top, bottom, left, right in source.merged_cells]
    for row in range(source.nrows):
        cells: dict[int, str] = {}
        values: dict[int, Value] = {}
        for column, cell in enumerate(source.row(row)):
            if cell.value != "":
                style = book.xf_list[cell.xf_index]
                text = _shown(cell, style, book)
                changes = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
                runs = [(text[start:end], fonts[font]) for (start, font), (end, _) in pairwise(changes)]
                cells |= {column: shown} if (shown := cell_markdown(runs)) else {}
                if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) and is_plain(fonts[style.font_index]):
                    values[column] = typed_number(repr(cell.value), _code(style, book), is_1904=bool(book.datemode))
                elif shown:
                    values[column] = cell_text(runs)
        if not sheet.add_row(row, cells, as_list(values)):
            break
    for each in source.hyperlink_list:
        if each.type == "url":
            sheet.add_link(each.frowx, each.fcolx, each.url_or_path + (f"#{each.textmark}" if each.textmark else ""))
    sheet.below += [comment("", escape(note.text), cell_name(*place)) for place, note in source.cell_note_map.items()]


def _shown(cell: Any, style: Any, book: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value)).upper()
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return str(cell.value)
    return shown_number(repr(cell.value), _code(style, book), is_1904=bool(book.datemode))


def _code(style: Any, book: Any) -> str:
    stored = book.format_map.get(style.format_key)
    code = stored.format_str if stored and style.format_key not in (14, 22) else None
    return code or BUILT_IN.get(style.format_key, "General")


def _drawn_text(stream: bytes, start: int) -> Iterator[Piece]:
    """The text boxes, header and footer of the sheet at this offset."""
    is_note, missing, text = False, 0, ""
    for kind, data in _records(stream, start):
        if kind == _OBJECT:
            is_note = data[4] == _NOTE
        elif kind == _TEXT_BOX and not is_note:
            missing, text = number(data, 10), ""
        elif kind == _CONTINUED and missing > len(text):
            text += _string(data)
            yield from [Piece(f"<p>{escape(line)}</p>") for line in text.split("\n")] * (len(text) >= missing)
        elif kind in (_HEADER, _FOOTER) and len(data) > 3:
            yield from margin_pieces(_string(data[2:]))


def _string(data: bytes) -> str:
    return wide_text(data[1:]) if data[0] & 1 else data[1:].decode("latin-1")


def _records(stream: bytes, at: int, *, is_whole: bool = False) -> Iterator[tuple[int, bytes]]:
    """Up to the end of the sheet that begins at this offset, or of the whole stream."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, stream[at + 4 : at + 4 + size]
        at, depth = at + 4 + size, depth + (kind == _BEGIN) - (kind == _END)
        if not depth and not is_whole:
            return
