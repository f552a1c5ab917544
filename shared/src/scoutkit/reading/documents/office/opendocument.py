"""OpenDocument texts, spreadsheets and presentations. They store each value as it is shown, beside the value itself."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any
from zipfile import ZipFile

from lxml import etree  # type: ignore[import-untyped]
from odfdo import Container

from scoutkit.reading.documents.markup import sheet_markdown
from scoutkit.reading.documents.office.archive import attribute, locked, name_of, parse_xml
from scoutkit.reading.documents.office.numbering import Counters, Level, item
from scoutkit.reading.documents.office.pieces import Piece, as_parts, details, joined, link, table, wrapped
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted

_NOT_SHOWN = frozenset(["tracked-changes", "desc", "title", "forms", "binary-data", "sequence-decls", "number"])
_HEADING_STYLE = re.compile(r"\bHeading_20_([1-6])\b")
_MAX_REPEATS = 20_000
_CELLS = ("table-cell", "covered-table-cell")


def read_opendocument(archive: ZipFile, data: bytes) -> Iterator[Extracted]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise locked()
    container = Container(io.BytesIO(data))
    writer = _Writer(container, set(archive.namelist()))
    yield replace(details(archive, "Pictures/"), media_type=container.mimetype[:100])
    body = writer.content.find("{*}body")[0]
    if name_of(body) == "spreadsheet":
        yield from map(writer.sheet, body.iterfind("{*}table"))
    elif name_of(body) == "text":
        yield from as_parts(writer.blocks(body))
        yield from as_parts([Piece("<h2>Notes</h2>"), *writer.notes] if writer.notes else [])
    else:
        for number, slide in enumerate(body.iterfind("{*}page"), 1):
            first, *rest = as_parts([Piece(f"<h2>Slide {number}</h2>"), *writer.blocks(slide)])
            yield from (replace(first, anchors={f"page={number}": 0}), *rest)


class _Writer:
    def __init__(self, container: Any, members: set[str]) -> None:
        self._container, self._members = container, members
        self.content = self._part("content.xml")
        roots = [self._part("styles.xml"), self.content]
        self._styles = {attribute(each, "name"): each for root in roots for each in root.iter("{*}style")}
        self._lists = {attribute(each, "name"): _levels(each) for root in roots for each in root.iter("{*}list-style")}
        self._outline = next((_levels(each) for each in roots[0].iter("{*}outline-style")), [])
        self._tags: dict[str, list[str]] = {}
        self._counters = Counters()
        self._last_list: dict[str, Any] = {}  # by style, for a list that goes on from the one before
        self.notes: list[Piece] = []

    def blocks(self, parent: Any) -> Iterator[Piece]:
        for child in parent:
            yield from self._block(child, name_of(child))

    def sheet(self, element: Any) -> Extracted:
        rows: list[list[str]] = []
        spanned: dict[tuple[int, int], str] = {}
        self.notes, slots = [], 0
        for row in element.iter("{*}table-row"):
            cells: list[str] = []
            spans = []
            for cell, times in _cells(row):
                text = self._plain(cell)
                spans += [(len(cells), cell, text)] if text else []
                cells += [text or spanned.get((len(rows), len(cells) + at), "") for at in range(times)]
            # A merged cell's value stands in each of its cells, unless it is a title with nothing beside it.
            for column, cell, text in spans if len(spans) > 1 else ():
                wide, high = (min(200, _count(cell, f"number-{each}-spanned")) for each in ("columns", "rows"))
                cells[column : column + wide] = [text] * wide
                spanned |= {(len(rows) + down, column + at): text for down in range(1, high) for at in range(wide)}
            times = _count(row, "number-rows-repeated") if any(cells) else 1
            rows += [cells] * min(times, MAX_TEXT_CHARS // (len(cells) + 1) + 1)
            if (slots := slots + times * len(cells)) > MAX_TEXT_CHARS:
                break
        notes = [part.text for part in as_parts(self.notes)]
        style = self._styles.get(attribute(element, "style-name"), ())
        mark = " (hidden sheet)" if any(attribute(each, "display") == "false" for each in style) else ""
        found = Extracted(
            "\n\n".join(
                [
                    f"## {attribute(element, 'name')}{mark}",
                    sheet_markdown([{at: c for at, c in enumerate(r) if c.strip()} for r in rows]),
                    *notes,
                ]
            )
        )
        return (
            found.lacking("Partial: a very long sheet was read only in its beginning.")
            if slots > MAX_TEXT_CHARS
            else found
        )

    def _part(self, name: str) -> Any:
        return parse_xml(self._container.get_part(name) if name in self._members else b"<none/>")

    def _block(self, element: Any, name: str) -> Iterator[Piece]:
        if name in ("p", "h"):
            floating: list[Piece] = []
            tags = self._tags_of(element)
            html = wrapped(self._inline(element, floating), *(tag for tag in tags if tag == "s"))
            if name == "h":
                depth = min(10, _count(element, "outline-level"))
                is_numbered = self._outline and attribute(element, "is-list-header") != "true"
                label = self._counters.label("outline", self._outline, depth - 1).strip("•") if is_numbered else ""
                yield Piece(wrapped(f"{escape(label)} {html}", f"h{min(6, depth)}"))
            elif "hidden" not in tags:
                yield Piece(html, "pre") if "pre" in tags else Piece(wrapped(html, self._block_tag(element)))
            yield from floating
        elif name == "list":
            yield from self._list(element, attribute(element, "style-name"), None, 0)
        elif name == "table":
            rows = element.xpath("./*[local-name()='table-row'] | ./*/*[local-name()='table-row']")
            yield table(
                [
                    (
                        joined(self.blocks(cell)),
                        _count(cell, "number-columns-spanned"),
                        _count(cell, "number-rows-spanned"),
                    )
                    for cell, times in _cells(row)
                    if name_of(cell) == "table-cell"
                    for _ in range(times)
                ]
                for row in rows
            )
        elif name == "notes":
            spoken = [piece for piece in self.blocks(element) if piece.html != "<p></p>"]
            yield from [Piece("<h3>Notes</h3>"), *spoken] if spoken else []
        elif name == "object":
            yield from self.blocks(self._embedded(element))
        elif name not in _NOT_SHOWN and attribute(element, "display") != "none":
            yield from self.blocks(element)

    def _block_tag(self, paragraph: Any) -> str:
        """A paragraph in a heading's style looks like one, though it is not in the outline."""
        name = attribute(paragraph, "style-name")
        names = f"{name} {attribute(self._styles.get(name), 'parent-style-name')}"
        heading = _HEADING_STYLE.search(names)
        return f"h{heading[1]}" if heading and name_of(paragraph.getparent()) != "list-item" else "p"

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
                    label = self._counters.label(series, self._lists.get(style, []), depth)
                    yield item(joined(self._block(child, "p")).removeprefix("<p>").replace("</p>", "", 1), label, depth)
                else:
                    yield from self._block(child, name_of(child))
                is_first = False

    def _inline(self, parent: Any, floating: list[Piece]) -> str:
        pieces = [escape(parent.text or "", quote=False)]
        for child in parent:
            pieces += [self._content(child, name_of(child), floating), escape(child.tail or "", quote=False)]
        return "".join(pieces)

    def _content(self, element: Any, name: str, floating: list[Piece]) -> str:
        if name in ("s", "tab", "line-break"):
            return {"s": " " * min(1000, _count(element, "c")), "tab": "\t", "line-break": "<br>"}[name]
        if name in ("note", "annotation"):
            return self._note(element)
        if name in ("frame", "custom-shape", "g"):
            embedded = self._embedded(element.find("{*}object"))
            if name_of(embedded) == "math":
                return str(etree.tostring(embedded, encoding="unicode"))
            floating += self.blocks(element)
            return ""
        if name.startswith("bookmark"):
            return f'<a id="{escape(attribute(element, "name"))}"></a>'
        tags = self._tags_of(element)
        if name in _NOT_SHOWN or "hidden" in tags:
            return ""
        html = wrapped(self._inline(element, floating), *("code" if tag == "pre" else tag for tag in tags))
        return link(html, attribute(element, "href") if name == "a" else "")

    def _note(self, element: Any) -> str:
        mark = f"[^{len(self.notes) + 1}]"
        paragraphs = element.xpath(".//*[local-name()='p']")
        self.notes.append(Piece(f"<p>{mark}: {' '.join(self._inline(each, []) for each in paragraphs)}</p>"))
        return mark

    def _plain(self, cell: Any) -> str:
        """A sheet's cell. Most are one paragraph of bare text."""
        if len(cell) == 1 and not len(cell[0]):
            return str(cell[0].text or "")
        marks = [self._note(each) for each in cell.iterfind("{*}annotation")]
        pieces = [piece for each in cell.iterfind("{*}p") for piece in self._block(each, "p")]
        return " ".join([*(part.text for part in as_parts(pieces)), *marks]).strip() if pieces or marks else ""

    def _embedded(self, reference: Any) -> Any:
        """A formula or a chart, which is a document of its own inside the archive."""
        if reference is not None and len(reference):
            return reference[0]
        return self._part(posixpath.normpath(f"{attribute(reference, 'href') or 'none'}/content.xml"))

    def _tags_of(self, element: Any) -> list[str]:
        name = attribute(element, "style-name")
        if name not in self._tags:
            look: dict[str, str] = {}
            names = [name]
            while (style := self._styles.get(names[-1])) is not None and len(names) < 20:
                own = style.find("{*}text-properties")
                look = {key.rpartition("}")[2]: value for key, value in (() if own is None else own.items())} | look
                names.append(attribute(style, "parent-style-name"))
            position = look.get("text-position", "0").partition(" ")[0].rstrip("%")
            applies = {
                "b": look.get("font-weight") == "bold",
                "i": look.get("font-style") == "italic",
                "s": look.get("text-line-through-style", "none") != "none",
                "sub": position.startswith(("sub", "-")),
                "sup": position == "super" or position[:1] in "123456789",
                "pre": any(each.startswith(("Preformatted", "Source_20_Text")) for each in names),
                "hidden": look.get("display") == "none",
            }
            self._tags[name] = [tag for tag, is_so in applies.items() if is_so]
        return self._tags[name]


def _cells(row: Any) -> list[tuple[Any, int]]:
    """Each cell and how often it repeats, without the thousands of empty ones that end a row."""
    cells = [
        (cell, min(_MAX_REPEATS, _count(cell, "number-columns-repeated"))) for cell in row if name_of(cell) in _CELLS
    ]
    while cells and not len(cells[-1][0]) and name_of(cells[-1][0]) == "table-cell":
        cells.pop()
    return cells


def _count(element: Any, name: str) -> int:
    return max(1, int(attribute(element, name) or 1))


def _levels(style: Any) -> list[Level]:
    levels = []
    for depth, each in enumerate(style, 1):
        shown = range(max(1, depth - _count(each, "display-levels") + 1), depth + 1)
        pattern = attribute(each, "num-prefix") + ".".join(f"%{at}" for at in shown) + attribute(each, "num-suffix")
        kind = attribute(each, "num-format")
        if name_of(each).endswith(("bullet", "image")):
            levels.append(Level())
        else:
            levels.append(
                Level(
                    kind if kind in ("a", "A", "i", "I", "") else "1",
                    pattern if kind else "",
                    int(attribute(each, "start-value") or 1),
                )
            )
    return levels
