"""One page as Markdown: its text in reading order, with its tables, charts and notes."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from scoutkit.reading.documents.markup import as_line, markdown_table
from scoutkit.reading.documents.pdf.aligned import take_heads
from scoutkit.reading.documents.pdf.annotations import Annotations
from scoutkit.reading.documents.pdf.blocks import blocks_of, literal
from scoutkit.reading.documents.pdf.columns import in_columns
from scoutkit.reading.documents.pdf.drawing import Box, Drawing
from scoutkit.reading.documents.pdf.marks import (
    take_labels,
    with_fractions,
    with_struck,
    with_underscores,
    without_line_numbers,
)
from scoutkit.reading.documents.pdf.phrases import phrases_of, rows_of
from scoutkit.reading.documents.pdf.ruled import take_tables
from scoutkit.reading.documents.pdf.table import CAPTION, Table
from scoutkit.reading.documents.pdf.words import PageText, Word
from scoutkit.reading.documents.result import Extracted

_MAX_STAMP_CHARS = 300  # of real text on a page that is still a scan
_MAX_MARGIN_CHARS = 200  # of a page's head or foot, between the two parts of a table
_NOTABLE_PICTURE = 0.04  # of the page's area
_LOOK = "`view=image` with #page=N shows a page."
_CHART = "[A chart or drawing, of which only the labels are read: {}]"
_UNSURE = "[This table's grid is partly inferred. Check its heads with view=image and #page={}.]"
_NOTICES = {
    "unknown": f"The PDF does not say what some of its symbols are, and each is shown as \ufffd. {_LOOK}",
    "ligatures": "The PDF misnames ligatures such as fi. They were restored from their widths.",
    "hidden": "Text that is invisible on the page was left out.",
    "covered": f"A shape is drawn over some text, which was read though a reader may not see it. {_LOOK}",
    "ocr layer": "The text is an invisible layer that OCR once made, which can misread figures.",
    "line numbers": "Line numbers in the margin were left out.",
    "charts": f"Charts, drawings or pictures are not in the text. {_LOOK}",
    "unsure": f"A table's grid is partly inferred, so a figure may stand under a wrong head. {_LOOK}",
}


class PageReader:
    """It remembers the table that ended the last page, whose head the rest of that table needs."""

    def __init__(self) -> None:
        self._open_table: Table | None = None

    def read(self, document: Any, page: Any, number: int, bookmarks: list[tuple[int, str]]) -> Extracted:
        drawing = Drawing(page)
        text = PageText(page, drawing.sign_texts)
        groups = text.words()
        annotations = Annotations(document, page, groups[0])
        count = len(groups[0])
        groups[0] = without_line_numbers(groups[0])
        has_line_numbers = len(groups[0]) < count
        groups[0] = with_struck(groups[0], annotations.strikes, text.cut, is_sure=True) + annotations.values
        heading_of = _heading_finder(bookmarks)
        blocks: list[str | Table] = []
        for angle, words in sorted(groups.items(), key=lambda group: -len(group[1])):
            blocks += _in_order(drawing, angle, words, text, heading_of) if words else []
        self._carry_head(blocks)
        written = [_table_markdown(block, number) if isinstance(block, Table) else block for block in blocks]
        # Letters beyond the basic plane may come as two halves.
        body = "\n\n".join(filter(None, written)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        area = page.get_width() * page.get_height()
        is_scan = _is_scan(drawing, area, body)
        has_pictures = any(_NOTABLE_PICTURE < box.area / area < 0.9 for box in drawing.pictures)
        applies = {
            "unknown": "\ufffd" in body,
            "ligatures": bool(text.restored),
            "hidden": drawing.hides_text,
            "covered": drawing.covers_text(),
            "ocr layer": drawing.has_ocr_layer,
            "line numbers": has_line_numbers,
            "charts": not is_scan and not drawing.has_ocr_layer and (has_pictures or bool(drawing.charts)),
            "unsure": any(isinstance(block, Table) and block.is_unsure for block in blocks),
        }
        body = "\n\n".join(filter(None, [body, *map(_paragraph, annotations.notes)]))
        return Extracted(
            f"## Page {number}\n\n{body}" if body else "",
            page_notices={_NOTICES[name]: [number] for name, is_so in applies.items() if is_so},
            links=annotations.links,
            scanned_page=number if is_scan else 0,
        )

    def _carry_head(self, blocks: list[str | Table]) -> None:
        earlier, self._open_table = self._open_table, None
        if not (places := [at for at, block in enumerate(blocks) if isinstance(block, Table)]):
            return
        first, last = blocks[places[0]], blocks[places[-1]]
        assert isinstance(first, Table) and isinstance(last, Table)
        if earlier and not first.above and _is_margin(blocks[: places[0]]) and _goes_on(earlier, first):
            first.rows, first.has_header = [*earlier.head, *first.rows], True
        if _is_margin(blocks[places[-1] + 1 :]) and _has_header(last):
            self._open_table = last


def _is_margin(blocks: list[str | Table]) -> bool:
    return sum(len(str(block)) for block in blocks) < _MAX_MARGIN_CHARS and not any(
        map(CAPTION.search, map(str, blocks))
    )


def _goes_on(earlier: Table, table: Table) -> bool:
    is_alike = len(earlier.rows[0]) == len(table.rows[0]) and abs(earlier.box.left - table.box.left) < 30
    ran_out_of_room = earlier.box.bottom < 130
    is_headless = table.has_header is False or (table.has_header is None and ran_out_of_room)
    return is_alike and is_headless and earlier.rows[0] != table.rows[0]


def _has_header(table: Table) -> bool:
    """Where the values do not tell, two columns are terms and their meanings."""
    return len(table.rows[0]) > 2 if table.has_header is None else table.has_header


def _table_markdown(table: Table, number: int) -> str:
    grid = markdown_table([list(map(literal, row)) for row in table.rows], has_header=_has_header(table))
    doubt = [_UNSURE.format(number)] * table.is_unsure
    return "\n\n".join([*map(_paragraph, table.above), grid, *doubt, *map(_paragraph, table.below)])


def _paragraph(text: str) -> str:
    return as_line(literal(" ".join(text.split())))


def _in_order(
    drawing: Drawing, angle: int, words: list[Word], text: PageText, heading_of: Callable[[str], str]
) -> Iterator[str | Table]:
    level, upright = drawing.rules(angle)
    charts = [] if angle else drawing.charts
    words = with_struck(words, level, (lambda word, _: [word]) if angle else text.cut, is_sure=False)
    tables, words = take_tables(with_underscores(words, level), level, upright, charts)
    phrases = phrases_of(with_fractions(words, level))
    for table in tables:
        phrases = take_heads(table, phrases, level) if table.has_header is False else phrases
    floating: list[tuple[Box, str | Table]] = [(table.box, table) for table in tables]
    for chart in charts:
        labels, phrases = take_labels(phrases, chart)
        floating += [(chart, literal(_CHART.format("; ".join(labels))))] * bool(labels)
    floating.sort(key=lambda each: -each[0].top)
    for rows in in_columns(rows_of(phrases)):
        start = 0
        for at, row in enumerate(rows if floating else []):
            for box, block in list(floating):
                if box.top > row[0].y and box.left < row[-1].right and row[0].left < box.right:
                    floating.remove((box, block))
                    yield from (*blocks_of(rows[start:at], level, heading_of), block)
                    start = at
        yield from blocks_of(rows[start:], level, heading_of)
    yield from (block for _, block in floating)


def _heading_finder(bookmarks: list[tuple[int, str]]) -> Callable[[str], str]:
    levels = {_letters(title): level for level, title in bookmarks}

    def heading_of(line: str) -> str:
        """A line that repeats a bookmark of this page, perhaps after its number."""
        if not levels or len(line) > 200:
            return ""
        level = levels.pop(_letters(line), 0) or levels.pop(_letters(re.sub(r"^(?:[A-Z]|\d+)[\d.]* ", "", line)), 0)
        return f"{'#' * min(6, 2 + level)} {literal(line)}" if level else ""

    return heading_of


def _is_scan(drawing: Drawing, page_area: float, text: str) -> bool:
    """Its words are in a picture or in outlines, or in a font that names no letters. A stamp may be real text."""
    if len(text) > _MAX_STAMP_CHARS:
        return text.count("\ufffd") > len(text) / 5
    area = sum(box.area for box in drawing.pictures)
    return bool(area > page_area / 2 or (not text and (area or drawing.paths > 20)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
