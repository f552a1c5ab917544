"""OpenDocument texts, spreadsheets and presentations. They store each value as it is shown, beside the value itself."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.office.archive import attribute, locked, name_of
from scoutkit.reading.documents.office.number_formats import typed_number
from scoutkit.reading.documents.office.opendocument_styles import count
from scoutkit.reading.documents.office.opendocument_text import NOT_SHOWN, Writer, cells_of
from scoutkit.reading.documents.office.package import Package
from scoutkit.reading.documents.office.pieces import Font, Piece, as_parts, comment, details, section
from scoutkit.reading.documents.office.sheets import LINK_FORMULA, Sheet, Workbook, as_list, cell_markdown, cell_name
from scoutkit.reading.documents.office.slides import Area, Shape, in_reading_order, slide_part
from scoutkit.reading.documents.office.unread import Holdings, with_unread_named
from scoutkit.reading.documents.office.word import CHANGES, HIDDEN
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.tables.values import Value
from scoutkit.text.markdown import plain_words

_HIDDEN = ("collapse", "filter")
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_MARGINS = ("header", "footer", "header-left", "footer-left", "header-first", "footer-first")


def read_opendocument(document: Document) -> Iterator[Extracted]:
    package = Package(document)
    if b"encryption-data" in package.archive.read("META-INF/manifest.xml"):
        raise locked()
    writer = Writer(package)

    def holdings() -> Holdings:
        for part in (part for part in package if part.name.endswith("content.xml")):
            etree.strip_elements(part.root, *(f"{{*}}{name}" for name in NOT_SHOWN), with_tail=False)
            yield part.name, " ".join([text for each in part.root.iter("{*}p", "{*}h") for text in each.itertext()])

    kind = package.archive.read("mimetype")[:100].decode(errors="replace") if package.part("mimetype") else ""
    yield replace(details(package.archive), media_type=kind.strip())
    parts = _parts(writer, document)
    yield from parts if document.part or document.database else with_unread_named(parts, holdings)
    yield Extracted("", notices=(HIDDEN,) * writer.hid_text)
    yield package.inserts.summary()


def _parts(writer: Writer, document: Document) -> Iterator[Extracted]:
    body = writer.root("content.xml").find("{*}body")[0]
    if name_of(body) == "spreadsheet":
        tables = body.findall("{*}table")
        sizes = [200 * int(each.xpath("count(.//*)")) for each in tables]
        with Workbook(document) as workbook:
            for at, element in enumerate(tables):
                look = writer.styles.settings(attribute(element, "style-name"), "table-properties")
                is_hidden = look.get("display") == "false"
                if sheet := workbook.sheet(attribute(element, "name"), sizes[at + 1 :], is_hidden=is_hidden):
                    _fill(sheet, element, writer)
                    yield from sheet.parts()
    elif name_of(body) == "text":
        yield Extracted("", notices=(CHANGES,) * (body.find("{*}tracked-changes/*") is not None))
        yield from as_parts(writer.blocks(body))
        yield from as_parts(section("Notes", writer.notes))
        margins = (each for page in writer.root("styles.xml").iter("{*}master-page") for each in page)
        worded = (
            each for each in margins if name_of(each) in _MARGINS and any(map(str.isalpha, "".join(each.itertext())))
        )
        yield from as_parts(
            section("Headers and footers", dict.fromkeys(p for each in worded for p in writer.blocks(each)))
        )
    else:
        yield from (_slide(number, page, writer) for number, page in enumerate(body.iterfind("{*}page"), 1))


def _slide(number: int, page: Any, writer: Writer) -> Extracted:
    title, shapes, notes, comments = "", [], [], []
    for child in page:
        name, role = name_of(child), attribute(child, "class")
        if role == "title" and not title:
            title = writer.line(child)
        elif name == "annotation":
            comments.append(comment(child.findtext("{*}creator", ""), writer.line(child)))
        elif name == "notes":
            notes += [piece for piece in writer.blocks(child) if piece.html != "<p></p>"]
        else:
            shapes.append(
                Shape([piece for piece in writer.block(child) if piece.html not in ("", "<p></p>")], _area(child))
            )
    look = writer.styles.settings(attribute(page, "style-name"), "drawing-page-properties")
    body = list(in_reading_order(shapes))
    return slide_part(number, title, body, notes, comments, is_hidden=look.get("visibility") == "hidden")


def _area(shape: Any) -> Area | None:
    """A group stands where its first shape does."""
    lengths = [re.fullmatch(r"(-?\d*\.?\d+)(\w+)", attribute(shape, name)) for name in ("x", "y", "width", "height")]
    if all(lengths):
        return Area(*(float(each[1]) * _POINTS.get(each[2], 1) for each in lengths if each))
    return next(filter(None, map(_area, shape)), None) if name_of(shape) == "g" else None


def _fill(sheet: Sheet, element: Any, writer: Writer) -> None:
    styles: list[str] = []  # of each column's cells
    for column in _own(element, "table-column"):
        times = min(count(column, "number-columns-repeated"), max(0, 16_384 - len(styles)))
        if attribute(column, "visibility") in _HIDDEN:
            sheet.hidden_columns.update(range(len(styles), len(styles) + times))
        styles += [attribute(column, "default-cell-style-name")] * times
    at = 0
    for row in _own(element, "table-row"):
        (cells, values), times = _row(row, at, styles, sheet, writer), count(row, "number-rows-repeated")
        for each in range(at, at + times) if cells else ():
            sheet.hidden_rows.update([each] * (attribute(row, "visibility") in _HIDDEN))
            if not sheet.add_row(each, dict(cells), as_list(values)):
                element.clear()
                return
        at += times
    sheet.below += [piece for shapes in element.iterfind("{*}shapes") for piece in writer.blocks(shapes)]
    if sheet.room < 0:
        element.clear()


def _own(parent: Any, name: str) -> Iterator[Any]:
    """Rows and columns may stand in groups."""
    for child in parent:
        if (own := name_of(child)) == name:
            yield child
        elif own.endswith(("-group", "-rows", "-columns")):
            yield from _own(child, name)


def _row(row: Any, at: int, styles: list[str], sheet: Sheet, writer: Writer) -> tuple[dict[int, str], dict[int, Value]]:
    cells: dict[int, str] = {}
    values: dict[int, Value] = {}
    column = 0
    for cell, times in cells_of(row):
        if len(cell):
            style = attribute(cell, "style-name") or "".join(styles[column : column + 1])
            font = writer.styles.font(style, Font())._replace(is_bold=False, is_italic=False)
            if text := _cell(cell, font, (at, column), sheet, writer):
                link = LINK_FORMULA.match(attribute(cell, "formula"))
                cells |= dict.fromkeys(range(column, column + times), sheet.linked(text, link[1]) if link else text)
                values |= dict.fromkeys(range(column, column + times), _value(cell, text))
                high, wide = count(cell, "number-rows-spanned"), count(cell, "number-columns-spanned")
                sheet.merged += [(range(at, at + high), range(column, column + wide))] * (high * wide > 1)
        column += times
    return cells, values


def _value(cell: Any, shown: str) -> Value:
    """A struck number keeps its marks, and an identifier its leading zeros."""
    if "~~" in shown or re.fullmatch(r"0\d+", shown):
        return shown
    number = attribute(cell, "value")
    return typed_number(number, "General") if number else attribute(cell, "date-value") or plain_words(shown)


def _cell(cell: Any, font: Font, place: tuple[int, int], sheet: Sheet, writer: Writer) -> str:
    if len(cell) == 1 and not len(cell[0]) and not font.draws_signs:  # Most cells are bare text.
        return cell_markdown([(cell[0].text or "", font)])
    lines = []
    for child in cell:
        if name_of(child) == "p":
            lines.append(writer.inline(child, font, sheet.below))
        elif name_of(child) == "annotation":
            sheet.below.append(comment(child.findtext("{*}creator", ""), writer.line(child), cell_name(*place)))
        else:
            sheet.below += writer.block(child)
    found = next(as_parts([Piece(f"<p>{'<br>'.join(lines)}</p>")]))
    sheet.links |= found.links
    return found.text
