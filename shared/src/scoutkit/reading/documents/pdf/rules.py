"""The straight lines on a page, and what they say: the cells of a ruled table, or the bar of a fraction."""

import ctypes
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as raw  # type: ignore[import-untyped]

from scoutkit.reading.documents.markup import markdown_table
from scoutkit.reading.documents.pdf.phrases import is_right_to_left, phrases_of, row_text, rows_of
from scoutkit.reading.documents.pdf.words import Word, turned

_NEAR = 2.5  # points within which two lines count as one, or as touching
_MAX_RULES = 3000
_MAX_SLOTS = 5000


class Rule(NamedTuple):
    at: float  # its y if it is level, its x if it is upright
    start: float
    end: float


class Table(NamedTuple):
    markdown: str
    left: float
    right: float
    top: float


def rules_of(page: Any, angle: int) -> tuple[list[Rule], list[Rule]]:
    """The level lines and the upright ones, as a reader of text at this angle sees them."""
    level, upright = [], []
    for one, other in _strokes(page):
        (x, y), (next_x, next_y) = turned(*one, angle), turned(*other, angle)
        if abs(next_y - y) < 0.5 and abs(next_x - x) > _NEAR:
            level.append(Rule(y, min(x, next_x), max(x, next_x)))
        elif abs(next_x - x) < 0.5 and abs(next_y - y) > _NEAR:
            upright.append(Rule(x, min(y, next_y), max(y, next_y)))
        if len(level) + len(upright) > _MAX_RULES:
            return [], []
    return _merged(level), _merged(upright)


def take_tables(words: list[Word], level: list[Rule], upright: list[Rule]) -> tuple[list[Table], list[Word]]:
    """The ruled tables, and the words that lie outside them."""
    tables = []
    for across, down in _grids(level, upright):
        xs = _distinct([rule.at for rule in down] + [min(r.start for r in across), max(r.end for r in across)])
        ys = _distinct([rule.at for rule in across] + [min(r.start for r in down), max(r.end for r in down)])
        if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MAX_SLOTS:
            continue
        inside: list[Word] = []
        outside: list[Word] = []
        for word in words:
            is_in = xs[0] < (word.left + word.right) / 2 < xs[-1] and ys[0] < word.y + word.size / 4 < ys[-1]
            (inside if is_in else outside).append(word)
        if rows := _cells(inside, xs, ys, across, down):
            tables.append(Table(markdown_table(rows), xs[0], xs[-1], ys[-1]))
            words = outside
    return tables, words


def with_fractions(words: list[Word], level: list[Rule]) -> list[Word]:
    """Words drawn one after the other, centred over and under a bar of their own width, become one."""
    reach = 1.35 * median(word.size for word in words) if words and level else 0
    for bar in [rule for rule in level if rule.end - rule.start < 300][:200]:
        spanned = [
            at
            for at, word in enumerate(words)
            if abs(word.y - bar.at) < reach and bar.start - 1 < word.left and word.right < bar.end + 1.5
        ]
        above, below = (
            [words[at] for at in spanned if words[at].y > bar.at + 1],
            [words[at] for at in spanned if words[at].y < bar.at],
        )
        if not above or not below or above + below != words[spanned[0] : spanned[-1] + 1]:
            continue
        size = max(word.size for word in above + below)
        margins = [(half[0].left - bar.start, bar.end - max(word.right for word in half)) for half in (above, below)]
        if all(abs(left - right) < 0.3 * size for left, right in margins) and min(map(sum, margins)) < 0.4 * size:
            top, bottom = (" ".join(phrase.text for phrase in phrases_of(half)) for half in (above, below))
            full_size = max(size, words[spanned[0] - 1].size if spanned[0] else 0)
            fraction = Word(rf"$\frac{{{top}}}{{{bottom}}}$", bar.start, bar.end, bar.at - full_size / 4, full_size)
            words = [*words[: spanned[0]], fraction, *words[spanned[-1] + 1 :]]
    return words


def mark_struck(words: list[Word], level: list[Rule]) -> None:
    """A line through the middle of some words, and no longer than they are, strikes them out."""
    for rule in level[:200]:
        crossed = [
            w for w in words if 0.18 * w.size < rule.at - w.y < 0.45 * w.size and _covers(rule, (w.left + w.right) / 2)
        ]
        if (
            crossed
            and max(abs(crossed[0].left - rule.start), abs(crossed[-1].right - rule.end)) < 0.4 * crossed[0].size
        ):
            crossed[0].text = f"~~{crossed[0].text}"
            crossed[-1].text += "~~"


def _strokes(page: Any) -> Iterator[tuple[tuple[float, float], tuple[float, float]]]:
    x, y, matrix, handle = ctypes.c_float(), ctypes.c_float(), raw.FS_MATRIX(), page.raw
    for number in range(raw.FPDFPage_CountObjects(handle)):
        path = raw.FPDFPage_GetObject(handle, number)
        if raw.FPDFPageObj_GetType(path) != raw.FPDF_PAGEOBJ_PATH:
            continue
        raw.FPDFPageObj_GetMatrix(path, matrix)
        last = None
        for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_RULES)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = (
                matrix.a * x.value + matrix.c * y.value + matrix.e,
                matrix.b * x.value + matrix.d * y.value + matrix.f,
            )
            if last and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                yield last, point
            last = point


def _merged(rules: list[Rule]) -> list[Rule]:
    """Each cell may draw its own borders, and a thin rectangle has two long sides."""
    places = _distinct([rule.at for rule in rules])
    merged: list[Rule] = []
    for rule in sorted(rule._replace(at=places[bisect(places, rule.at) - 1]) for rule in rules):
        if merged and merged[-1].at == rule.at and rule.start <= merged[-1].end + _NEAR:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return merged


def _distinct(values: list[float]) -> list[float]:
    distinct: list[float] = []
    for value in sorted(values):
        if not distinct or value - distinct[-1] > _NEAR:
            distinct.append(value)
    return distinct


def _grids(level: list[Rule], upright: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """Sets of lines that touch one another, the smallest first, since a frame may lie around a table."""
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for rule in upright:
        across, down = (
            {each for each in level if _covers(each, rule.at, _NEAR) and _covers(rule, each.at, _NEAR)},
            [rule],
        )
        for other in [grid for grid in grids if grid[0] & across]:
            grids.remove(other)
            across, down = across | other[0], down + other[1]
        if across:
            grids.append((across, down))
    return sorted(
        ((list(across), down) for across, down in grids), key=lambda grid: max(r.end - r.start for r in grid[0])
    )


def _covers(rule: Rule, place: float, slack: float = 0) -> bool:
    return rule.start - slack <= place <= rule.end + slack


def _cells(
    words: list[Word], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> list[list[str]]:
    """A cell that spans rows or columns is repeated in each. Nothing, if the lines are not those of a table."""
    owners: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (bottom, top) in reversed(list(enumerate(pairwise(ys)))):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(abs(r.at - left) <= _NEAR and _covers(r, (bottom + top) / 2) for r in down):
                owners[row, column] = owners[row, column - 1]
            elif row < len(ys) - 2 and not any(
                abs(r.at - top) <= _NEAR and _covers(r, (left + right) / 2) for r in across
            ):
                owners[row, column] = owners[row + 1, column]
            else:
                owners[row, column] = (row, column)
    held = defaultdict(list)
    for word in words:
        held[owners[bisect(ys, word.y + word.size / 4) - 1, bisect(xs, (word.left + word.right) / 2) - 1]].append(word)
    lines = {owner: rows_of(phrases_of(own)) for owner, own in held.items()}
    # Where only the header or the columns are ruled, a "cell" holds many rows, and alignment tells more.
    unruled = [each for each in lines.values() if sum(len(line) > 1 or _is_figure(row_text(line)) for line in each) > 2]
    if len(held) < max(3, len(set(owners.values())) / 4) or len(unruled) * 4 > len(lines):
        return []
    texts = {owner: " ".join(map(row_text, each)) for owner, each in lines.items()}
    columns = sorted({column for _, column in held}, reverse=is_right_to_left(list(texts.values())))
    rows = sorted({row for row, _ in held}, reverse=True)
    if len(columns) < 2 or len(rows) < 2:
        return []
    table = [[owners[row, column] for column in columns] for row in rows]
    return [[texts.get(owner, "") for owner in (row if len(set(row)) > 1 else row[:1])] for row in table]


def _is_figure(text: str) -> bool:
    return any(map(str.isdecimal, text)) and not any(map(str.isalpha, text))
