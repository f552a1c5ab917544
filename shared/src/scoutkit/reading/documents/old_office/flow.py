"""Builds paragraphs and tables from a stream of text, in which .doc and .rtf mark only where each of them ends."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from scoutkit.reading.documents.office.fields import Fields
from scoutkit.reading.documents.office.pieces import Piece, joined, link, table
from scoutkit.reading.documents.office.word_styles import Look

_NEAR_TWIPS = 30


class CellShape(NamedTuple):
    right: int
    joins_left: bool = False
    joins_above: bool = False


class _Row(NamedTuple):
    cells: list[str]
    left: int
    shapes: list[CellShape]


class Flow:
    def __init__(self) -> None:
        self.fields = Fields()
        self.floating: list[Piece] = []  # text boxes, which follow their paragraph
        self._pieces: list[Piece] = []
        self._html: list[str] = []
        self._cell: list[Piece] = []
        self._cells: list[str] = []
        self._rows: list[_Row] = []

    def write(self, html: str) -> None:
        self._html.append(link(html, self.fields.address) if html else "")

    def end_paragraph(self, look: Look, *, is_in_table: bool) -> None:
        if not is_in_table:
            self._end_table()
        (self._cell if is_in_table else self._pieces).extend([look.piece("".join(self._html)), *self.floating])
        self._html, self.floating = [], []

    def end_cell(self, look: Look) -> None:
        self.end_paragraph(look, is_in_table=True)
        self._cells.append(joined(self._cell))
        self._cell = []

    def end_row(self, left: int, shapes: list[CellShape]) -> None:
        last = shapes[-1].right if shapes else left
        shapes = shapes + [CellShape(last + 1000 * at) for at in range(1, len(self._cells) - len(shapes) + 1)]
        self._rows.append(_Row(self._cells, left, shapes))
        self._cells = []

    def finish(self) -> list[Piece]:
        self.end_paragraph(Look(), is_in_table=False)
        return [piece for piece in self._pieces if piece.html != "<p></p>"]

    def _end_table(self) -> None:
        if self._cells:
            self.end_row(0, [])
        self._pieces += [table(_grid(self._rows))] if self._rows else []
        self._pieces += self._cell
        self._rows, self._cell = [], []


def _grid(rows: list[_Row]) -> Iterator[list[tuple[str, int, int]]]:
    """The edges of all rows make the columns. A merged cell repeats the one that it joins."""
    places = sorted({shape.right for row in rows for shape in row.shapes})
    edges = places[:1] + [edge for before, edge in pairwise(places) if edge - before > _NEAR_TWIPS]
    above: dict[int, str] = {}
    for row in rows:
        column = bisect_left(edges, row.left + _NEAR_TWIPS)
        cells = [("", column, 1)] if column else []
        for html, shape in zip(row.cells, row.shapes, strict=False):
            wide = max(1, bisect_left(edges, shape.right - _NEAR_TWIPS) + 1 - column)
            if shape.joins_left and cells:
                cells[-1] = (cells[-1][0] + html, cells[-1][1] + wide, 1)
            else:
                above[column] = above.get(column, html) if shape.joins_above else html
                cells.append((above[column], wide, 1))
            column += wide
        yield cells
