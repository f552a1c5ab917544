"""A Word document's body, followed by its notes, comments, headers and footers."""

import io
import re
from collections.abc import Iterator
from html import escape
from typing import Any
from zipfile import ZipFile

from docx.package import Package

from scoutkit.reading.documents.office.archive import attribute, name_of, parse_xml
from scoutkit.reading.documents.office.drawings import chart_pieces, diagram_pieces, equation_tex
from scoutkit.reading.documents.office.numbering import item
from scoutkit.reading.documents.office.pieces import Piece, as_parts, details, formula, joined, link, table, wrapped
from scoutkit.reading.documents.office.word_styles import Styles, value_of
from scoutkit.reading.documents.result import Extracted

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOT_SHOWN = frozenset(["del", "moveFrom", "Fallback", "instrText", "rt"])
_NOTE_MARKS = {"footnote": "", "endnote": "e", "comment": "c"}
# The Symbol font's places for the signs that change a figure's meaning.
_SYMBOLS = {
    "2D": "−",
    "B1": "±",
    "B4": "×",
    "B8": "÷",
    "A3": "≤",
    "B3": "≥",
    "B0": "°",
    "6D": "µ",
    "BB": "≈",
    "B9": "≠",
    "B7": "•",
}
_CHANGES = "The document has tracked changes. It is shown as if they were all accepted."
_EMBEDDED = "Partial: the document embeds other files or old-style equations, which were not read."


def read_word(archive: ZipFile, data: bytes) -> Iterator[Extracted]:
    main = Package.open(io.BytesIO(data)).main_document_part
    body = _root(main).find("{*}body")
    related = [
        (link.reltype.rpartition("/")[2], link.target_part) for link in main.rels.values() if not link.is_external
    ]
    roots = {kind: _root(part) for kind, part in related if kind in ("styles", "numbering")}
    writer = _Writer(Styles(roots.get("styles"), roots.get("numbering")))
    yield details(archive, "word/media/")
    if next(body.iter("{*}ins", "{*}del"), None) is not None:
        yield Extracted("", notices=(_CHANGES,))
    if next(body.iter("{*}altChunk", "{*}OLEObject"), None) is not None:
        yield Extracted("").lacking(_EMBEDDED)
    yield from as_parts(writer.blocks(body, main))
    for kind, title in (("footnote", "Footnotes"), ("endnote", "Endnotes"), ("comment", "Comments")):
        notes = [piece for name, part in related if name == f"{kind}s" for piece in writer.notes(kind, part)]
        yield from as_parts([Piece(wrapped(title, "h2")), *notes] if notes else [])
    margins = (part for kind, part in related if kind in ("header", "footer"))
    pieces = [
        piece
        for part in margins
        if re.search(r"[^\W\d]", "".join(each.text or "" for each in _root(part).iter("{*}t")))
        for piece in writer.blocks(_root(part), part)
    ]
    yield from as_parts([Piece("<h2>Headers and footers</h2>"), *dict.fromkeys(pieces)] if pieces else [])


def _root(part: Any) -> Any:
    return part.element if hasattr(part, "element") else parse_xml(part.blob)


class _Writer:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._marks: dict[tuple[str, str], str] = {}  # of the notes, by kind and id
        self._counts = dict.fromkeys(_NOTE_MARKS, 0)

    def blocks(self, container: Any, part: Any) -> Iterator[Piece]:
        for child in container:
            name = name_of(child)
            if name == "p":
                floating: list[Piece] = []
                yield self._paragraph(child, self._inline(child, part, floating))
                yield from floating
            elif name == "tbl":
                yield self._table(child, part)
            elif name not in _NOT_SHOWN and not name.endswith("Pr"):
                yield from self.blocks(child, part)

    def notes(self, kind: str, part: Any) -> Iterator[Piece]:
        for note in _root(part):
            if mark := self._marks.get((kind, attribute(note, "id"))):
                author = escape(f"{name}: " if (name := attribute(note, "author")) else "")
                yield Piece(f"<p>{mark}: {author}{joined(self.blocks(note, part)).removeprefix('<p>')}")

    def _paragraph(self, paragraph: Any, html: str) -> Piece:
        look = self._styles.paragraph(paragraph.find("{*}pPr"))
        if look.heading:
            return Piece(wrapped(f"{escape(look.label.strip('•'))} {html}" if html.strip() else "", f"h{look.heading}"))
        if look.label:
            return item(html, look.label, look.depth)
        return Piece(html, "pre") if look.is_code else Piece(wrapped(html, "p"))

    def _inline(self, parent: Any, part: Any, floating: list[Piece]) -> str:
        """`floating` collects text boxes, charts and diagrams, which follow the paragraph."""
        return "".join([self._content(child, name_of(child), part, floating) for child in parent])

    def _content(self, element: Any, name: str, part: Any, floating: list[Piece]) -> str:
        if name == "t":
            return escape(element.text or "", quote=False)
        if name in _NOT_SHOWN or name.endswith("Pr"):
            return ""
        if name == "r":
            tags = self._styles.run(element.find("{*}rPr"))
            return "" if tags is None else wrapped(self._inline(element, part, floating), *tags)
        if name == "hyperlink":
            target = part.rels.get(attribute(element, "id"))
            return link(
                self._inline(element, part, floating), target.target_ref if target and target.is_external else ""
            )
        if name == "txbxContent":
            floating += self.blocks(element, part)
            return ""
        if name in ("chart", "relIds") and (
            target := part.rels.get(attribute(element, "id") or attribute(element, "dm"))
        ):
            floating += (chart_pieces if name == "chart" else diagram_pieces)(_root(target.target_part))
        return self._sign(element, name) or self._inline(element, part, floating)

    def _sign(self, element: Any, name: str) -> str:
        if name == "oMath":
            return formula(equation_tex(element))
        if name == "sym":
            is_known = attribute(element, "font") == "Symbol"
            return _SYMBOLS.get(attribute(element, "char")[-2:].upper() * is_known, "\ufffd")
        if name == "bookmarkStart":
            return f'<a id="{escape(attribute(element, "name"))}"></a>'
        if name == "checkBox":
            return "[x] " if value_of(element, "checked", value_of(element, "default")) in ("1", "true") else "[ ] "
        if (kind := name.removesuffix("Reference")) in _NOTE_MARKS:
            self._counts[kind] += 1
            return self._marks.setdefault(
                (kind, attribute(element, "id")), f"[^{_NOTE_MARKS[kind]}{self._counts[kind]}]"
            )
        return _CHARACTERS.get(name, "")

    def _table(self, element: Any, part: Any) -> Piece:
        """A cell that goes on from the row above repeats it."""
        rows = []
        above: dict[int, str] = {}
        for row in _children(element, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = int(value_of(row.find("{*}trPr"), "gridBefore") or 0)
            cells = [("", column, 1)] if column else []
            for cell in _children(row, "tc"):
                settings = cell.find("{*}tcPr")
                if value_of(settings, "vMerge") in ("", "restart") or column not in above:
                    above[column] = joined(self.blocks(cell, part))
                cells.append((above[column], int(value_of(settings, "gridSpan") or 1), 1))
                column += cells[-1][1]
            rows.append(cells)
        return table(rows)


def _children(parent: Any, name: str) -> Iterator[Any]:
    """Content controls may wrap rows and cells."""
    for child in parent:
        if name_of(child) == name:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml"):
            yield from _children(child, name)
