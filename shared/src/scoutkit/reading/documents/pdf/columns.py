"""Reading order: a page's rows, with each column of running text read to its end before the next."""

from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from scoutkit.reading.documents.markup import is_figure
from scoutkit.reading.documents.pdf.phrases import Phrase, is_right_to_left, rows_of

Rows = list[list[Phrase]]
Span = tuple[float, float]

_MIN_LINES = 3
_MAX_DEPTH = 6


def in_columns(rows: Rows, depth: int = 0) -> list[Rows]:
    """The stretches of a page that are each read from top to bottom."""
    if len(rows) >= _MIN_LINES and depth < _MAX_DEPTH:
        for gutter in _gutters(rows):
            for start, end in _clear_stretches(rows, gutter):
                phrases = [phrase for row in rows[start:end] for phrase in row]
                sides = [[p for p in phrases if p.left < gutter], [p for p in phrases if p.left >= gutter]]
                if _are_columns(*sides):
                    if is_right_to_left([phrase.text for phrase in phrases]):
                        sides.reverse()
                    parts = (rows[:start], *map(rows_of, sides), rows[end:])
                    return [each for part in parts if part for each in in_columns(part, depth + 1)]
    return [rows]


def merged_spans(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _gutters(rows: Rows) -> list[float]:
    """Places just left of where several phrases start, or just right of where several end, away from the margins."""
    phrases = [phrase for row in rows for phrase in row]
    left, right = min(phrase.left for phrase in phrases), max(phrase.right for phrase in phrases)
    margin = (right - left) / 6
    places = Counter(round(phrase.left) - 2 for phrase in phrases) + Counter(
        round(phrase.right) + 2 for phrase in phrases
    )
    inner = [(place, n) for place, n in places.most_common() if left + margin < place < right - margin]
    return [place for place, n in inner[:6] if n >= _MIN_LINES - 1]


def _clear_stretches(rows: Rows, gutter: float) -> list[tuple[int, int]]:
    """Runs of rows in which nothing crosses the gutter, without a page's head or foot that stands well apart."""
    stretches = []
    for is_clear, run in groupby(range(len(rows)), lambda at: not any(p.left < gutter < p.right for p in rows[at])):
        numbers = list(run)
        start, end = numbers[0], numbers[-1] + 1
        if is_clear and end - start >= _MIN_LINES:
            start += _stand_apart(rows[start], rows[start + 1])
            end -= _stand_apart(rows[end - 2], rows[end - 1])
            stretches.append((start, end))
    return stretches


def _stand_apart(upper: list[Phrase], lower: list[Phrase]) -> bool:
    return upper[0].y - lower[0].y > 2.6 * min(upper[0].size, lower[0].size)


def _are_columns(left: list[Phrase], right: list[Phrase]) -> bool:
    """Either the file draws one side and then the other, or both read as running text. A table does neither."""
    if len(left) < _MIN_LINES or len(right) < _MIN_LINES - 1:
        return False
    if any(sum(is_figure(phrase.text) for phrase in side) * 2 > len(side) for side in (left, right)):
        return False
    drawn = sorted([(phrase.order, 0) for phrase in left] + [(phrase.order, 1) for phrase in right])
    switches = sum(one[1] != other[1] for one, other in pairwise(drawn))
    lines = [rows_of(side) for side in (left, right)]
    if switches <= 3 and min(map(len, lines)) > switches:
        widths = [median(sum(p.right - p.left for p in row) / row[0].size for row in side) for side in lines]
        if min(widths) > 7 and max(len(left), len(right)) > 2 * _MIN_LINES:
            return True
    return all(map(_is_running_text, lines))


def _is_running_text(rows: Rows) -> bool:
    """Most lines are long, and carry on the sentence of the line above."""
    lines = [row[0] for row in rows]
    width = max(line.right - line.left for line in lines)
    is_full = [line.right - line.left > max(0.7 * width, 8 * line.size) for line in lines]
    carried = sum(
        full and not after.text[0].isupper() and after.text[0].isalpha() and before.y - after.y < 1.9 * before.size
        for full, before, after in zip(is_full, lines, lines[1:], strict=False)
    )
    return carried >= max(1, 0.5 * (len(lines) - 1))
