"""OpenDocument's paragraphs, lists, tables and frames, which all three kinds of file share."""

import posixpath
from collections.abc import Iterator
from html import escape
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.reading.documents.office.archive import attribute, name_of, parse_xml
from scoutkit.reading.documents.office.fields import check_box, chosen_entry
from scoutkit.reading.documents.office.numbering import Counters, item
from scoutkit.reading.documents.office.opendocument_charts import chart_pieces
from scoutkit.reading.documents.office.opendocument_styles import Styles, count
from scoutkit.reading.documents.office.package import Package
from scoutkit.reading.documents.office.pieces import Font, Piece, joined, link, table, wrapped

NOT_SHOWN = frozenset(
    [
        "tracked-changes",
        "desc",
        "title",
        "forms",
        "binary-data",
        "sequence-decls",
        "number",
        "note-citation",
        "date-string",
    ]
)
_SHAPES = frozenset(
    ["frame", "custom-shape", "g", "rect", "ellipse", "caption", "line", "connector", "polygon", "path"]
)
_MAX_REPEATS = 20_000


class Writer:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.styles = Styles([self.root("styles.xml"), self.root("content.xml")])
        self.notes: list[Piece] = []
        self.hid_text = False
        self._counters = Counters()
        self._last_list: dict[str, Any] = {}  # by style, for a list that goes on from the one before
        controls = self.root("content.xml").iterfind("{*}body/*/{*}forms/{*}form/*")
        self._controls = {attribute(each, "id"): each for each in controls}

    def root(self, name: str) -> Any:
        part = self._package.part(posixpath.normpath(name))
        return part.root if part else parse_xml(b"<none/>")

    def blocks(self, parent: Any) -> Iterator[Piece]:
        for child in parent:
            yield from self.block(child)

    def block(self, element: Any) -> Iterator[Piece]:
        name = name_of(element)
        if name in ("p", "h"):
            yield from self._paragraph(element)
        elif name == "list":
            yield from self._list(element, attribute(element, "style-name"), None, 0)
        elif name == "table":
            rows = element.xpath("./*[local-name()='table-row'] | ./*/*[local-name()='table-row']")
            yield table(map(self._cells, rows))
        elif name in ("object", "object-ole", "image"):
            yield from self._insert(element, name)
        elif attribute(element, "class") == "page-number":
            element.clear()
        elif attribute(element, "display") == "none":
            self._hide(element)
        elif name not in NOT_SHOWN:
            yield from self.blocks(element)

    def line(self, element: Any) -> str:
        """All its paragraphs, as one line of HTML."""
        return " ".join(self.inline(each, Font(), []) for each in list(element.iter("{*}p", "{*}h")))

    def inline(self, parent: Any, font: Font, floating: list[Piece]) -> str:
        """`floating` collects the frames, which follow the paragraph."""
        pieces = [font.html(parent.text or "")]
        if font.draws_signs:
            parent.text = ""
        for child in parent:
            pieces += [self._content(child, name_of(child), font, floating), font.html(child.tail or "")]
        return "".join(pieces)

    def _paragraph(self, element: Any) -> Iterator[Piece]:
        floating: list[Piece] = []
        style = attribute(element, "style-name")
        font = self.styles.font(style, Font())
        html = (
            self._hide(element)
            if font.is_hidden
            else self.inline(element, Font(font.name, 0, font.is_struck), floating)
        )
        if name_of(element) == "h":
            depth, outline = min(10, count(element, "outline-level")), self.styles.outline
            is_numbered = outline and attribute(element, "is-list-header") != "true"
            label = self._counters.label("outline", outline, depth - 1).strip("•") if is_numbered else ""
            yield Piece(wrapped(f"{escape(label)} {html}", f"h{min(6, depth)}"))
        elif font.is_code:
            yield Piece(html, "pre")
        else:
            heading = self.styles.heading(style) if name_of(element.getparent()) != "list-item" else ""
            yield Piece(wrapped(html, heading or "p"))
        yield from floating

    def _cells(self, row: Any) -> Iterator[tuple[str, int, int]]:
        for cell, times in cells_of(row):
            if name_of(cell) == "table-cell":
                spans = count(cell, "number-columns-spanned"), count(cell, "number-rows-spanned")
                yield from [(joined(self.blocks(cell)), *spans)] * times
            else:
                cell.clear()

    def _list(self, element: Any, style: str, series: Any, depth: int) -> Iterator[Piece]:
        if series is None:
            goes_on = attribute(element, "continue-numbering") == "true" or attribute(element, "continue-list")
            series = self._last_list[style] = self._last_list.get(style, element) if goes_on else element
        for entry in element:
            if start := attribute(entry, "start-value"):
                self._counters.restart(series, depth, int(start))
            is_first = name_of(entry) == "list-item"
            for child in entry:
                if name_of(child) == "list":
                    yield from self._list(child, style, series, depth + 1)
                elif is_first and name_of(child) == "p":
                    label = self._counters.label(series, self.styles.lists.get(style, []), depth)
                    yield item(joined(self.block(child)).removeprefix("<p>").replace("</p>", "", 1), label, depth)
                else:
                    yield from self.block(child)
                is_first = False

    def _content(self, element: Any, name: str, font: Font, floating: list[Piece]) -> str:
        if name in ("s", "tab", "line-break"):
            return font.around({"s": " " * min(1000, count(element, "c")), "tab": "\t", "line-break": "<br>"}[name])
        if name in ("note", "annotation"):
            mark, author = f"[^{len(self.notes) + 1}]", element.findtext("{*}creator")
            self.notes.append(Piece(f"<p>{mark}: {escape(f'{author}: ' if author else '')}{self.line(element)}</p>"))
            element.clear(keep_tail=True)  # Its date is not shown.
            return mark
        if name in _SHAPES:
            if name_of(embedded := self._embedded(element.find("{*}object"))) == "math":
                return str(etree.tostring(embedded, encoding="unicode"))
            floating += self.blocks(element)
            return ""
        if name.startswith("bookmark"):
            return f'<a id="{escape(attribute(element, "name"))}"></a>'
        if name in ("fieldmark", "control"):
            return self._form_value(element)
        if name in NOT_SHOWN or not name:  # An entity has no name.
            return ""
        if (font := self.styles.font(attribute(element, "style-name"), font)).is_hidden:
            return self._hide(element)
        return link(self.inline(element, font, floating), attribute(element, "href") if name == "a" else "")

    def _form_value(self, element: Any) -> str:
        if (control := self._controls.get(attribute(element, "control"))) is not None:
            if name_of(control) in ("checkbox", "radio"):
                is_on = (
                    attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
                )
                return check_box(is_on) + escape(attribute(control, "label"))
            chosen = [attribute(each, "label") for each in control if attribute(each, "current-selected") == "true"]
            return escape(", ".join(chosen) or attribute(control, "current-value"))
        settings = [(attribute(each, "name"), attribute(each, "value")) for each in element]
        if attribute(element, "type").endswith("CHECKBOX"):
            return check_box(("Checkbox_Checked", "true") in settings)
        entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
        return chosen_entry(entries, int(dict(settings).get("Dropdown_Selected", 0)))

    def _insert(self, element: Any, name: str) -> Iterator[Piece]:
        part = self._package.part(posixpath.normpath(attribute(element, "href")))
        embedded, inserts = self._embedded(element), self._package.inserts
        if name == "image":
            if element.getprevious() is None:  # After an object or a table, it is only their preview.
                yield Piece(wrapped(inserts.picture(part.name if part else ""), "p"))
            yield from self.blocks(element)
        elif name_of(embedded) == "math":
            yield Piece(wrapped(etree.tostring(embedded, encoding="unicode"), "p"))
        elif (chart := embedded.find("{*}body/{*}chart/{*}chart")) is not None:
            yield from chart_pieces(chart)
            chart.clear()
        elif (body := embedded.find("{*}body")) is not None:
            yield from self.blocks(body)
        else:
            yield Piece(wrapped(inserts.file(part.name if part else ""), "p"))

    def _embedded(self, reference: Any) -> Any:
        """A formula, a chart or a sheet, which is a document of its own inside the archive."""
        if reference is not None and len(reference) and not attribute(reference, "href"):
            return reference[0]
        return self.root(f"{attribute(reference, 'href') or 'none'}/content.xml")

    def _hide(self, element: Any) -> str:
        self.hid_text |= any(map(str.strip, element.itertext()))
        element.clear(keep_tail=True)
        return ""


def cells_of(row: Any) -> list[tuple[Any, int]]:
    """Each cell and how often it repeats, without the thousands of empty ones that end a row."""
    cells = row.iterchildren("{*}table-cell", "{*}covered-table-cell")
    found = [(cell, min(_MAX_REPEATS, count(cell, "number-columns-repeated"))) for cell in cells]
    while found and not len(found[-1][0]) and name_of(found[-1][0]) == "table-cell":
        found.pop()
    return found
