"""Tables whose cells are drawn. Where a line is missing, the text says whether two cells are one."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from scoutkit.reading.documents.markup import is_figure
from scoutkit.reading.documents.pdf.columns import Rows, Span, merged_spans
from scoutkit.reading.documents.pdf.drawing import NEAR, Box, Rule, distinct
from scoutkit.reading.documents.pdf.phrases import phrases_of, row_text, rows_of
from scoutkit.reading.documents.pdf.table import CAPTION, Line, Table, joined, rows_of_lines
from scoutkit.reading.documents.pdf.words import Word

_MAX_SLOTS = 5000
_NOTE_WORDS = 8


@dataclass(eq=False)
class _Cell:
    columns: range
    span: Span
    lines: Rows
    bands: int = 0  # the rows of the table that it stands in

    @property
    def text(self) -> str:
        return joined([row_text(line) for line in self.lines])


def take_tables(
    words: list[Word], level: list[Rule], upright: list[Rule], charts: list[Box]
) -> tuple[list[Table], list[Word]]:
    """The ruled tables, and the words that lie outside them."""
    tables = []
    for across, down in _grids(level, upright):
        xs = distinct([rule.at for rule in down] + [min(r.start for r in across), max(r.end for r in across)])
        ys = distinct([rule.at for rule in across] + [min(r.start for r in down), max(r.end for r in down)])
        if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MAX_SLOTS:
            continue
        box = Box(xs[0], ys[0], xs[-1], ys[-1])
        inside: list[Word] = []
        outside: list[Word] = []
        for word in words:
            (inside if box.grown(-0.01).holds(word.middle, word.y + word.size / 4) else outside).append(word)
        table = _table(_bands(inside, xs, ys, across, down), box) if len(inside) > 2 else None
        if table and not table.is_in(charts):
            tables.append(table)
            words = outside
    return tables, words


def _grids(level: list[Rule], upright: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """Sets of lines that touch one another, the smallest first, since a frame may lie around a table."""
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for rule in upright:
        across, down = {each for each in level if rule.covers(each.at, NEAR) and each.covers(rule.at, NEAR)}, [rule]
        for other in [grid for grid in grids if grid[0] & across]:
            grids.remove(other)
            across, down = across | other[0], down + other[1]
        if across:
            grids.append((across, down))
    found = [(list(across), down) for across, down in grids]
    return sorted(found, key=lambda grid: max(rule.end - rule.start for rule in grid[0]))


def _bands(
    words: list[Word], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> list[list[_Cell]]:
    """From the top down, the cell at each column between two level lines. One cell may fill several places."""
    held = defaultdict(list)
    for word in words:
        held[bisect(ys, word.y + word.size / 4) - 1].append(word)
    bands: list[list[_Cell]] = []
    for at, (bottom, top) in reversed(list(enumerate(pairwise(ys)))):
        walls = {bisect(xs, rule.at) - 1 for rule in down if rule.covers((bottom + top) / 2)} | {0, len(xs) - 1}
        roofs = [rule for rule in across if abs(rule.at - top) <= NEAR]
        band: list[_Cell] = []
        for first, end in pairwise(sorted(walls)):
            own = [word for word in held[at] if xs[first] <= word.middle < xs[end]]
            for cell in _cells(own, range(first, end), xs, is_top=not any(each.lines for row in bands for each in row)):
                upper = bands[-1][cell.columns[0]] if bands else None
                if upper and not any(rule.covers(sum(cell.span) / 2) for rule in roofs) and _goes_on(upper, cell):
                    upper.lines, cell = upper.lines + cell.lines, upper
                band += [cell] * len(cell.columns)
        bands.append(band)
    return bands


def _cells(words: list[Word], columns: range, xs: list[float], *, is_top: bool) -> list[_Cell]:
    """A stretch with no upright line is one cell, unless its text stands in groups under different columns."""
    phrases = phrases_of(words)
    spans = merged_spans([(phrase.left, phrase.right) for phrase in phrases]) if len(columns) > 1 else []
    taken = [(bisect(xs, left + NEAR) - 1, bisect(xs, right - NEAR) - 1) for left, right in spans]
    cuts = [columns.start]
    for at, ((_, last), (first, _)) in enumerate(pairwise(taken)):
        if columns.start <= last < first < columns.stop:
            gap = (spans[at][1] + spans[at + 1][0]) / 2
            nearest = min(range(last + 1, first + 1), key=lambda column: abs(xs[column] - gap))
            cuts += [nearest] if is_top else range(last + 1, first + 1)
    if len(cuts) > 1:  # Columns before the first group and after the last are empty, not spanned.
        is_wide = is_top and len(taken) < len(columns) - 1
        before = cuts[1] - (cuts[2] if len(cuts) > 2 else columns.stop) + cuts[1] if is_wide else taken[0][0]
        cuts += [min(before, taken[0][0])] + [taken[-1][1] + 1] * (not is_wide)
    edges = sorted({*(cut for cut in cuts if cut in columns), columns.stop})
    return [
        _Cell(range(a, b), (xs[a], xs[b]), rows_of(p for p in phrases if xs[a] <= (p.left + p.right) / 2 < xs[b]))
        for a, b in pairwise(edges)
    ]


def _goes_on(upper: _Cell, cell: _Cell) -> bool:
    if upper.columns != cell.columns or not upper.lines or not cell.lines:
        return upper.columns == cell.columns
    last, first = upper.lines[-1][0], cell.lines[0][0]
    return not is_figure(first.text) and (last.y - first.y < 1.3 * first.size or first.text[0].islower())


def _table(bands: list[list[_Cell]], box: Box) -> Table | None:
    """Nothing, if the lines are not those of a table, or if they leave out columns that alignment will find."""
    above, below = _take_notes(bands, 0), _take_notes(bands, -1)[::-1]
    cells = {cell for band in bands for cell in band}
    lines = [line for cell in cells for line in cell.lines]
    crowded = sum(len(line) > 1 and is_figure(line[-1].text) and len(line[0].text) > 1 for line in lines)
    if sum(bool(cell.lines) for cell in cells) < max(3, len(cells) / 4) or crowded * 4 > len(lines):
        return None
    columns = _without_repeats(list(zip(*bands, strict=True)))
    bands = [list(band) for band in _without_repeats(list(zip(*columns, strict=True)))]
    if len(bands) < 2 or len(bands[0]) < 2:
        return None
    for cell in (cell for band in bands for cell in set(band)):
        cell.bands += 1
    rows = [row for at, band in enumerate(bands) for row in _rows(band, is_top=not at, is_one_of_few=len(bands) < 4)]
    spans = [min(column, key=lambda cell: len(cell.columns)).span for column in columns]
    return Table(rows, box, spans, crowded > 1, above, below)


def _take_notes(bands: list[list[_Cell]], end: int) -> list[str]:
    """A title or a note that fills the frame's width is no row."""
    notes: dict[_Cell, None] = {}
    while bands:
        filled = [cell for cell in dict.fromkeys(bands[end]) if cell.lines]
        is_wide = len(filled) == 1 and len(filled[0].columns) > max(1, len(bands[end]) - 3)
        text = filled[0].text if is_wide else ""
        if filled and not (len(text.split()) >= _NOTE_WORDS or CAPTION.match(text) or (end and text)):
            break
        if is_wide and not end and not bands[0][0].lines and len(bands[0]) < 6:  # It heads the columns of values.
            break
        notes |= dict.fromkeys(filled)
        bands.pop(end)
    return [cell.text for cell in notes]


def _without_repeats(bands: list[tuple[_Cell, ...]]) -> list[tuple[_Cell, ...]]:
    """Without the rows, or the columns, that hold nothing but what their neighbour holds."""
    kept: list[tuple[_Cell, ...]] = []
    for band in bands:
        if kept and all(new is old or not new.lines for new, old in zip(band, kept[-1], strict=True)):
            continue
        if kept and all(new is old or not old.lines for new, old in zip(band, kept[-1], strict=True)):
            kept.pop()
        kept += [band] * any(cell.lines for cell in band)
    return kept


def _rows(band: list[_Cell], *, is_top: bool, is_one_of_few: bool) -> list[list[str]]:
    """Where only the columns are ruled, one band holds many rows. Each then starts with a label of its own."""
    if len(set(band)) == 1 and not is_top:
        return [[band[0].text, *[""] * (len(band) - 1)]]
    own = [cell for cell in dict.fromkeys(band) if cell.bands == 1 and cell.lines]
    if sum(len(cell.lines) > 1 for cell in own) > 1:
        lines = []
        for first, *_ in rows_of(line[0] for cell in own for line in cell.lines):
            beside = {cell: [line for line in cell.lines if abs(line[0].y - first.y) < first.size / 2] for cell in own}
            cells = [" ".join(map(row_text, beside[cell])) if cell in beside else cell.text for cell in band]
            lines.append(Line(cells, first.y, first.size))
        stub = band.index(own[0])
        starts = [line for line in lines if line.cells[stub][:1].isalnum() and not line.cells[stub][0].islower()]
        with_words = sum(sum(cell[:1].isupper() for cell in line.cells[stub + 1 :]) > 0 for line in starts)
        if sum(line.figures > 0 for line in starts) > 1 + is_top or (is_one_of_few and with_words > 3):
            return rows_of_lines(lines)
        if not is_top and len(groups := _between_blank_lines(lines, stub)) > 1:
            columns = [zip(band, *(line.cells for line in group), strict=True) for group in groups]
            return [[joined(texts) if cell in own else cell.text for cell, *texts in row] for row in columns]
    return [[cell.text for cell in band]]


def _between_blank_lines(lines: list[Line], stub: int) -> list[list[Line]]:
    """A gap across the whole band starts a row, if a label and its neighbour both begin after it."""
    groups = [lines[:1]]
    for above, line in pairwise(lines):
        is_new = line.cells[stub][:1].isupper() and any(line.cells[stub + 1 :])
        if is_new and above.y - line.y > 1.9 * line.size:
            groups.append([])
        groups[-1].append(line)
    return groups
