"""A Word document's body, followed by its notes, comments, headers and footers."""

from collections.abc import Iterator
from html import escape
from typing import Any

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.office.archive import attribute, link_id, name_of
from scoutkit.reading.documents.office.drawings import equation_tex, graphic_pieces
from scoutkit.reading.documents.office.fields import Fields, check_box, chosen_entry
from scoutkit.reading.documents.office.package import Package, Part
from scoutkit.reading.documents.office.pieces import (
    Font,
    Piece,
    as_parts,
    details,
    formula,
    joined,
    link,
    note,
    section,
    table,
)
from scoutkit.reading.documents.office.unread import checked
from scoutkit.reading.documents.office.word_styles import Styles, value_of
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.symbols import as_seen, stored_sign

CHANGES = "The document has tracked changes. It is shown as if they were all accepted."
HIDDEN = "Text that is formatted as hidden was left out."
NOTES = {"footnote": ("Footnotes", ""), "endnote": ("Endnotes", "e"), "comment": ("Comments", "c")}  # title and mark

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOT_SHOWN = frozenset(["del", "moveFrom", "Fallback", "rt"])


def read_word(document: Document) -> Iterator[Extracted]:
    package = Package(document)
    return checked(package, _parts(package))


def _parts(package: Package) -> Iterator[Extracted]:
    main = package.main("word/document.xml")
    body = main.root.find("{*}body")
    writer = _Writer(Styles(main.related_root("styles"), main.related_root("numbering")))
    yield details(package.archive)
    if next(body.iter("{*}ins", "{*}del", "{*}moveTo"), None) is not None:
        yield Extracted("", notices=(CHANGES,))
    yield from as_parts(writer.blocks(body, main))
    for kind, (title, _) in NOTES.items():
        yield from as_parts(
            section(title, (each for part in main.related(f"{kind}s") for each in writer.notes(kind, part)))
        )
    margins = (piece for part in main.related("header", "footer") for piece in writer.margin(part))
    yield from as_parts(section("Headers and footers", dict.fromkeys(margins)))
    yield Extracted("", notices=(HIDDEN,) * writer.hid_text)


class _Writer:
    def __init__(self, styles: Styles) -> None:
        self.hid_text = False
        self._styles = styles
        self._fields = Fields()
        self._paragraph_style, self._font = "", Font()
        self._marks: dict[tuple[str, str], str] = {}  # of the notes, by kind and id
        self._counts = dict.fromkeys(NOTES, 0)

    def blocks(self, container: Any, part: Part) -> Iterator[Piece]:
        for child in container:
            name = name_of(child)
            if name == "p":
                floating: list[Piece] = []
                settings, outer = child.find("{*}pPr"), self._paragraph_style
                self._paragraph_style = value_of(settings, "pStyle")
                html = self._inline(child, part, floating)
                self._paragraph_style = outer
                # A deleted paragraph takes no number.
                if html.strip() or child.find("{*}pPr/{*}rPr/{*}del") is None:
                    yield self._styles.paragraph(settings).piece(html)
                yield from floating
            elif name == "tbl":
                yield self._table(child, part)
            elif name == "altChunk":
                yield Piece(f"<p>{part.insert(link_id(child), is_picture=False)}</p>")
            elif name not in _NOT_SHOWN and not name.endswith("Pr"):
                yield from self.blocks(child, part)

    def notes(self, kind: str, part: Part) -> Iterator[Piece]:
        for each in part.root:
            if mark := self._marks.get((kind, attribute(each, "id")), "Comment" * (kind == "comment")):
                yield note(mark, attribute(each, "author"), self.blocks(each, part))
            else:  # Nothing in the text leads to it.
                each.clear()

    def margin(self, part: Part) -> Iterator[Piece]:
        """A header or footer, unless it holds only the page's number."""
        text = "".join(each.text or "" for each in part.root.iter("{*}t"))
        text += "".join(each.get("string", "") for each in part.root.iter("{*}textpath"))
        has_field = next(part.root.iter("{*}fldChar", "{*}fldSimple"), None) is not None
        if any(map(str.isalpha, text)) or (text.strip() and not has_field):
            yield from self.blocks(part.root, part)
        else:
            part.root.clear()

    def _inline(self, parent: Any, part: Part, floating: list[Piece]) -> str:
        """`floating` collects text boxes, charts and diagrams, which follow the paragraph."""
        return "".join([self._content(child, name_of(child), part, floating) for child in parent])

    def _content(self, element: Any, name: str, part: Part, floating: list[Piece]) -> str:
        if name == "t":
            text = element.text or ""
            if self._font.draws_signs:
                text, element.text = as_seen(text, self._font.name), ""
            return escape(text, quote=False)
        if name in _NOT_SHOWN or name.endswith("Pr"):
            return ""
        if name == "r":
            return self._run(element, part, floating)
        if name == "hyperlink":
            address, place = part.address(link_id(element)), attribute(element, "anchor")
            return link(self._inline(element, part, floating), f"{address}#{place}" if address and place else address)
        if name == "fldSimple":
            self._fields.begin(attribute(element, "instr"))
            if html := self._inline(element, part, floating):
                self._fields.separate()
            return html + self._fields.end()
        if name == "txbxContent":
            floating += self.blocks(element, part)
            return ""
        if name in ("chart", "relIds"):
            floating += graphic_pieces(element, part)
        elif name in ("blip", "imagedata", "OLEObject") and link_id(element):
            return part.insert(link_id(element), is_picture=name != "OLEObject")
        return self._field(element, name) or self._sign(element, name) or self._inline(element, part, floating)

    def _run(self, run: Any, part: Part, floating: list[Piece]) -> str:
        font = self._font = self._styles.run(run.find("{*}rPr"), self._paragraph_style)
        if font.is_hidden:
            self.hid_text |= bool(run.findtext("{*}t", "").strip())
            for each in run.iterfind("{*}fldChar"):
                self._field(each, "fldChar")
            run.clear()
            return ""
        html = self._inline(run, part, floating)
        return link(font.around(html), self._fields.address) if html else ""

    def _field(self, element: Any, name: str) -> str:
        step = attribute(element, "fldCharType") if name == "fldChar" else ""
        if name == "instrText":
            self._fields.instruct(element.text or "")
        elif step == "begin":
            self._fields.begin()
        elif step == "separate":
            self._fields.separate()
        elif name == "checkBox":
            return check_box(value_of(element, "checked", value_of(element, "default")) in ("1", "true"))
        elif name == "ddList":
            entries = [attribute(each, "val") for each in element.iterfind("{*}listEntry")]
            return chosen_entry(entries, int(value_of(element, "result", value_of(element, "default")) or 0))
        return self._fields.end() if step == "end" else ""

    def _sign(self, element: Any, name: str) -> str:
        if name == "oMath":
            return formula(equation_tex(element))
        if name == "sym":
            return escape(stored_sign(int(attribute(element, "char") or "FFFD", 16), attribute(element, "font")))
        if name == "textpath":  # WordArt, which a watermark is
            return escape(f" {element.get('string', '')} ")
        if name == "bookmarkStart":
            return f'<a id="{escape(attribute(element, "name"))}"></a>'
        if (kind := name.removesuffix("Reference")) in NOTES:
            self._counts[kind] += 1
            return self._marks.setdefault((kind, attribute(element, "id")), f"[^{NOTES[kind][1]}{self._counts[kind]}]")
        return _CHARACTERS.get(name, "")

    def _table(self, element: Any, part: Part) -> Piece:
        """A cell that goes on from the row above repeats it."""
        rows = []
        above: dict[int, str] = {}
        for row in _children(element, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                row.clear()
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
