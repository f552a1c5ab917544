"""A table of a page, however it was found, and how its printed lines make up rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from scoutkit.reading.documents.markup import is_figure, starts_with_header
from scoutkit.reading.documents.pdf.drawing import Box, Rule
from scoutkit.reading.documents.pdf.phrases import is_right_to_left

CAPTION = re.compile(
    r"(?:tab(?:le|elle|la|leau|\.)|exhibit|figure|fig\.|chart|таблица|表|图) ?[A-Z]?[-.]?\d", re.IGNORECASE
)


@dataclass(eq=False)
class Table:
    rows: list[list[str]]
    box: Box
    spans: list[tuple[float, float]]  # of its columns
    is_unsure: bool = False  # no line shows which columns a head stands over, or where a cell ends
    above: list[str] = field(default_factory=list)  # the title and the notes inside its frame
    below: list[str] = field(default_factory=list)
    has_header: bool | None = None

    def __post_init__(self) -> None:
        if is_right_to_left([cell for row in self.rows for cell in row]):
            self.rows = [row[::-1] for row in self.rows]
        if self.has_header is None:
            self.has_header = starts_with_header(self.rows)

    @property
    def head(self) -> list[list[str]]:
        """A head that spans columns has another row of heads under it."""
        spanning = takewhile(lambda row: any(a and a == b for a, b in pairwise(row)), self.rows[:3])
        return self.rows[:1] + list(takewhile(_is_no_data, self.rows[1 : len(list(spanning)) + 1]))

    def is_in(self, charts: Sequence[Box]) -> bool:
        """Whether its grid is a chart's, and its cells are that chart's labels."""
        return sum(self.box.shared(chart.grown(15)) for chart in charts) > self.box.area / 3


class Line(NamedTuple):
    """One printed line, as a text for each column."""

    cells: list[str]
    y: float
    size: float
    left: float = 0

    @property
    def figures(self) -> int:
        return sum(map(is_figure, self.cells[1:]))


def _is_no_data(row: list[str]) -> bool:
    return not any(is_figure(cell) and not re.fullmatch(r"(?:19|20)\d\d|Q\d", cell) for cell in row)


def is_ruled_between(upper: float, lower: float, x: float, level: Sequence[Rule]) -> bool:
    return any(lower < rule.at < upper and rule.covers(x) for rule in level)


def joined(texts: Sequence[str]) -> str:
    """The lines of one cell. A word that was broken at a hyphen keeps it, since it may be a compound."""
    return re.sub(r"(?<=\w[-–])\n", "", "\n".join(filter(None, texts)))


def rows_of_lines(lines: Sequence[Line], ruled: Sequence[bool] = ()) -> list[list[str]]:
    """`ruled` says for each line whether a rule stands over it."""
    steps = [above.y - line.y for above, line in pairwise(lines) if line.cells[0] and all(line.cells)]
    usual = median(steps) if steps else 0
    is_ruled_throughout = sum(ruled[1:]) >= max(2, 0.8 * sum(all(line.cells[:2]) for line in lines[1:]) - 1)
    rows: list[list[str]] = []
    for at, line in enumerate(lines):
        if rows and not (ruled and ruled[at]) and _goes_on(rows[-1], line, lines[at - 1], usual, is_ruled_throughout):
            rows[-1] = [joined(pair) for pair in zip(rows[-1], line.cells, strict=True)]
        else:
            rows.append(line.cells)
    return rows


def _goes_on(row: list[str], line: Line, above: Line, usual_step: float, is_ruled_throughout: bool) -> bool:
    """Whether a line belongs to the row above it. Two figures never share a cell."""
    step, filled = above.y - line.y, [cell for cell in line.cells if cell]
    if any(is_figure(upper) and is_figure(lower) for upper, lower in zip(row, line.cells, strict=True) if upper):
        return False
    if not any(above.cells[1:] + line.cells[1:]) and any(row[1:]) and line.left < above.left - 0.3 * line.size:
        return False  # After a wrapped label, a line that starts further left is the title of the next rows.
    if is_ruled_throughout or step < 0.75 * line.size:  # A value may be centred beside a label of two lines.
        return True
    if step > 1.6 * line.size:
        return False
    if not any(row[1:]):  # The row is a label so far, or the title of a group of rows.
        return _is_continued(line.cells[0]) or row[0].endswith(("-", ",", " and", " of", " or"))
    if line.figures or len(filled) == len(row):
        return False
    is_close = step < 0.85 * usual_step
    return is_close or all(map(_is_continued, filled)) or (not line.cells[0] and any(map(_is_continued, filled)))


def _is_continued(text: str) -> bool:
    return text[:1].islower() or text[:1] in ("(", "&")
