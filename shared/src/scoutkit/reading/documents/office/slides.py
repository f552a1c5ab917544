"""A slide as it is laid out. A file stores its shapes from back to front, which is not the order of reading."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.office.pieces import Piece, joined, table, wrapped
from scoutkit.reading.documents.result import Extracted

_MAX_CELL_CHARS = 400  # of HTML


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Shape(NamedTuple):
    pieces: list[Piece]
    area: Area | None


def slide_part(
    number: int, title: str, body: list[Piece], notes: list[Piece], comments: list[Piece], *, is_hidden: bool
) -> Extracted:
    name = f"Slide {number}" + " (hidden)" * is_hidden
    pieces = [Piece(wrapped(f"{name}: {title}" if title.strip() else name, "h2")), *body]
    for heading, more in (("Notes", notes), ("Comments", comments)):
        pieces += [Piece(wrapped(heading, "h3")), *more] if more else []
    return replace(whole_markdown(joined(pieces)), anchors={f"page={number}": 0, f"slide={number}": 0})


def in_reading_order(shapes: Iterable[Shape]) -> Iterator[Piece]:
    """Row by row. Short texts in a grid become a table, since they may pair across or down. Long ones read down."""
    shapes = [shape for shape in shapes if shape.pieces]
    yield from (piece for shape in shapes if not shape.area for piece in shape.pieces)
    grids: list[list[list[tuple[Area, list[Piece]]]]] = []
    for row in _rows([(shape.area, shape.pieces) for shape in shapes if shape.area]):
        if grids and _lines_up([area for area, _ in grids[-1][-1]], [area for area, _ in row]):
            grids[-1].append(row)
        else:
            grids.append([row])
    for grid in grids:
        cells = [[joined(pieces) for _, pieces in row] for row in grid]
        if len(grid) > 1 and all(len(html) < _MAX_CELL_CHARS and _is_plain(html) for row in cells for html in row):
            yield table([(html, 1, 1) for html in row] for row in [[""] * len(cells[0]), *cells])
        else:
            yield from (piece for column in zip(*grid, strict=True) for _, pieces in column for piece in pieces)


def _rows(shapes: list[tuple[Area, list[Piece]]]) -> list[list[tuple[Area, list[Piece]]]]:
    rows: list[list[tuple[Area, list[Piece]]]] = []
    for shape in sorted(shapes, key=lambda each: each[0].top):
        if rows and shape[0].top - rows[-1][0][0].top <= min(shape[0].height, rows[-1][0][0].height) / 2:
            rows[-1].append(shape)
        else:
            rows.append([shape])
    return [sorted(row, key=lambda each: each[0].left) for row in rows]


def _lines_up(upper: list[Area], lower: list[Area]) -> bool:
    if len(upper) != len(lower) or len(upper) < 2:
        return False
    are_apart = all(a.left + a.width / 2 < b.left for row in (upper, lower) for a, b in pairwise(row))
    shared = [
        (min(a.left + a.width, b.left + b.width) - max(a.left, b.left)) * 2 > min(a.width, b.width)
        for a, b in zip(upper, lower, strict=True)
    ]
    return are_apart and all(shared)


def _is_plain(html: str) -> bool:
    return "<table" not in html and "<li" not in html
