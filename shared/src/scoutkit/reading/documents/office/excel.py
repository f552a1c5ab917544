"""A workbook as a table for each sheet, with its values as the file shows them. Sheets are streamed."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from html import escape
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.markup import escaped
from scoutkit.reading.documents.office.archive import attribute, link_id, name_of
from scoutkit.reading.documents.office.number_formats import BUILT_IN, shown_number, shown_value, typed_number
from scoutkit.reading.documents.office.package import Package, Part
from scoutkit.reading.documents.office.pieces import Font, Piece, comment, details, wrapped
from scoutkit.reading.documents.office.shapes import pieces_of
from scoutkit.reading.documents.office.sheets import (
    LINK_FORMULA,
    Sheet,
    Workbook,
    as_list,
    cell_markdown,
    cell_text,
    is_plain,
)
from scoutkit.reading.documents.office.unread import checked
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.tables.values import Value

_FORMULAS = "Some formulas have never been calculated, and are shown as written. Open and save the file to get values."
_CONDITIONAL = "The workbook has rules that strike out or reformat some cells. They were not applied."
_ON = ("1", "true")
_CODED_LETTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|.)')
_MAX_COLUMNS = 16_384
_UNSTYLED = ("General", Font())


def read_workbook(document: Document) -> Iterator[Extracted]:
    package = Package(document)
    yield details(package.archive)
    with Workbook(document) as workbook:
        parts = _Workbook(package.main("xl/workbook.xml")).parts(workbook)
        yield from parts if document.part or document.database else checked(package, parts)


class _Workbook:
    def __init__(self, main: Part) -> None:
        self._main = main
        self._is_1904 = attribute(main.root.find("{*}workbookPr"), "date1904") in _ON
        self._strings = [_string(each) for part in main.related("sharedStrings") for each in _streamed(part, "si")]
        self._people = {
            each.get("id"): each.get("displayName") for part in main.related("person") for each in part.root
        }
        self._notices: dict[str, None] = {}
        self._styles: dict[str | None, tuple[str, Font]] = {}
        if (styles := main.related_root("styles")) is not None:
            self._load_styles(styles)

    def parts(self, workbook: Workbook) -> Iterator[Extracted]:
        entries = [(each, self._main.target(link_id(each))) for each in self._main.root.iterfind("{*}sheets/{*}sheet")]
        sheets = [(entry, part) for entry, part in entries if part]
        sizes = [part.size for _, part in sheets]
        if workbook.document.database and len(sheets) < len(entries):
            yield Extracted("").lacking("Partial: the file points to sheets that it does not hold.")
        for at, (entry, part) in enumerate(sheets):
            is_hidden = entry.get("state", "visible") != "visible"
            if not (sheet := workbook.sheet(entry.get("name"), sizes[at + 1 :], is_hidden=is_hidden)):
                continue
            self._fill(sheet, part)
            sheet.below += [
                *self._comments(part),
                *(p for each in part.related("drawing") for p in pieces_of(each.root, each)),
            ]
            yield from sheet.parts()
        yield Extracted("", notices=tuple(self._notices))

    def _load_styles(self, styles: Any) -> None:
        codes = BUILT_IN | {
            int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")
        }
        fonts = dict(enumerate(map(_font, styles.iterfind("{*}fonts/{*}font"))))
        for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            code, font = codes.get(int(style.get("numFmtId", 0))), fonts.get(int(style.get("fontId", 0)))
            self._styles[str(at)] = code or "General", font or Font()
        if any(_font(each).is_struck for each in styles.iterfind("{*}dxfs/*/{*}font")):
            self._notices[_CONDITIONAL] = None

    def _fill(self, sheet: Sheet, part: Part) -> None:
        row = -1
        for element in _streamed(part, "row", "col", "mergeCell", "hyperlink", "headerFooter", "oleObject"):
            name = name_of(element)
            if name == "row":
                row = int(element.get("r", row + 2)) - 1
                if element.get("hidden") in _ON:
                    sheet.hidden_rows.add(row)
                if not self._add_row(sheet, row, element):
                    return
            elif name == "col" and element.get("hidden") in _ON:
                sheet.hidden_columns.update(
                    range(int(element.get("min")) - 1, min(_MAX_COLUMNS, int(element.get("max"))))
                )
            elif name == "mergeCell":
                sheet.merged.append(_block(element.get("ref")))
            elif name == "hyperlink" and (address := part.address(link_id(element))):
                rows, columns = _block(element.get("ref"))
                place = element.get("location")
                sheet.add_link(rows.start, columns.start, f"{address}#{place}" if place else address)
            elif name == "headerFooter":
                sheet.below += [piece for each in element for piece in margin_pieces(each.text or "")]
            elif name == "oleObject" and name_of(element.getparent()) != "Fallback":
                sheet.below.append(Piece(wrapped(part.insert(link_id(element), is_picture=False), "p")))

    def _add_row(self, sheet: Sheet, row: int, element: Any) -> bool:
        is_shown = sheet.shows(row)
        cells, values, addresses, column = {}, {}, {}, -1
        for cell in element if is_shown or sheet.table else ():
            column = _column(place.rstrip("0123456789")) if (place := cell.get("r")) else column + 1
            if sheet.table and (value := self._value(cell)) != "":
                values[column] = value
            if is_shown and (held := _held(cell)) and (text := self._shown(cell, held)):
                cells[column] = text
                if "f" in held and (call := LINK_FORMULA.match(held["f"].text or "")):
                    addresses[column] = call[1]
        wants_more = sheet.add_row(row, cells, as_list(values))
        for column, address in addresses.items():
            sheet.add_link(row, column, address)
        return wants_more

    def _value(self, cell: Any) -> Value:
        """Most cells hold one bare number or text, which is taken by the shortest way."""
        if not len(cell):
            return ""
        kind, last = cell.get("t", "n"), cell[-1]
        code, font = self._styles.get(cell.get("s", "0")) or _UNSTYLED
        if kind == "inlineStr" or (kind == "s" and last.text):
            string = self._strings[int(last.text)] if kind == "s" else _string(last)
            if isinstance(string, str) and is_plain(font):
                return string.strip()
            return cell_text(_with_fonts(string, font))
        if last.text and last.tag.endswith("v") and is_plain(font):
            if kind == "n":
                return typed_number(last.text, code, is_1904=self._is_1904)
            if kind != "b":
                return str(last.text)
        return self._shown(cell, _held(cell))

    def _shown(self, cell: Any, held: dict[str, Any]) -> str:
        kind, value = cell.get("t", "n"), held["v"].text if "v" in held else None
        code, font = self._styles.get(cell.get("s", "0")) or _UNSTYLED
        if "is" in held or (kind == "s" and value):
            string = _string(held["is"]) if "is" in held else self._strings[int(value or 0)]
            return cell_markdown(_with_fonts(string, font))
        if not value:
            if "f" not in held or (kind == "str" and "v" in held):
                return ""
            self._notices[_FORMULAS] = None
            written = f"={held['f'].text or '(the formula of a neighbouring cell)'}"
            return escaped(written) if written.count("*") > 1 else written
        if kind == "n":
            value = shown_number(value, code, is_1904=self._is_1904)
        elif kind in ("b", "d"):
            value = shown_value(value in _ON if kind == "b" else datetime.fromisoformat(value), code)
        return cell_markdown([(value, font)])

    def _comments(self, sheet: Part) -> Iterator[Piece]:
        """A thread is also stored as a note, for older programs."""
        threaded = set()
        for each in (
            each for part in sheet.related("threadedComment") for each in part.root.iter("{*}threadedComment")
        ):
            threaded.add(place := each.get("ref"))
            yield comment(self._people.get(each.get("personId"), ""), escape(each.findtext("{*}text", "")), place)
        for each in (each for part in sheet.related("comments") for each in part.root.iter("{*}comment")):
            if (place := each.get("ref")) not in threaded:
                yield comment("", escape("".join(text for text, _ in _runs(each.find("{*}text")))), place)
            each.clear()


def margin_pieces(coded: str) -> list[Piece]:
    """The words of a printed header or footer. One that only names the page is left out."""
    words = _MARGIN_CODE.sub(lambda code: {"&&": "&"}.get(code[0], " " * (code[0][1] in "LCRPNDTFA")), coded).split()
    is_numbering = "&P" in coded and len(words) < 3
    return [Piece(f"<p>Header or footer: {escape(' '.join(words))}</p>")] if words and not is_numbering else []


def _streamed(part: Part, *names: str) -> Iterator[Any]:
    with part.open() as file:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(
            file, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
        ):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _held(cell: Any) -> dict[str, Any]:
    return {child.tag.rpartition("}")[2]: child for child in cell}


def _string(element: Any) -> str | list[tuple[str, Font | None]]:
    if len(element) == 1 and (only := element[0]).tag.endswith("}t") and "_x" not in (text := only.text or ""):
        return text
    return _runs(element)


def _with_fonts(string: str | list[tuple[str, Font | None]], font: Font) -> list[tuple[str, Font]]:
    return [(string, font)] if isinstance(string, str) else [(text, own or font) for text, own in string]


def _runs(string: Any) -> list[tuple[str, Font | None]]:
    """A run with no font has the cell's."""
    runs: list[tuple[str, Font | None]] = []
    for child in string:
        if (name := name_of(child)) == "t":
            runs.append((child.text or "", None))
        elif name == "r":
            look = child.find("{*}rPr")
            runs.append((child.findtext("{*}t") or "", None if look is None else _font(look)))
    return [(_CODED_LETTER.sub(lambda code: chr(int(code[1], 16)), text), font) for text, font in runs]


def _font(element: Any) -> Font:
    values = {name_of(each): each.get("val", "1") for each in element}
    rise = {"superscript": 1, "subscript": -1}.get(values.get("vertAlign", ""), 0)
    return Font(values.get("name") or values.get("rFont", ""), rise, values.get("strike") in _ON)


@lru_cache(maxsize=_MAX_COLUMNS)
def _column(letters: str) -> int:
    return sum(26**at * (ord(letter) - 64) for at, letter in enumerate(reversed(letters.upper()[:3]))) - 1


def _block(reference: str) -> tuple[range, range]:
    corners = [(int(row) - 1, _column(column)) for column, row in re.findall(r"([A-Za-z]+)\$?(\d+)", reference)] or [
        (0, 0)
    ]
    return range(corners[0][0], corners[-1][0] + 1), range(corners[0][1], corners[-1][1] + 1)
