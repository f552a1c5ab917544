"""A sheet of any format as Markdown, with its hidden rows and columns marked, and as a typed table."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self, TypeVar

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.html.inline import link_target
from scoutkit.reading.documents.html.markdown import MAX_LINKS, whole_markdown
from scoutkit.reading.documents.markup import escaped, sheet_markdown
from scoutkit.reading.documents.office.pieces import Font, Piece, as_parts, wrapped
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted, join_parts
from scoutkit.reading.documents.tables.header import ROWS_LOOKED_AT, header_rows, letters_of
from scoutkit.reading.documents.tables.table import MAX_COLUMNS, Table, new_database
from scoutkit.reading.documents.tables.values import Value

T = TypeVar("T")

LINK_FORMULA = re.compile(r'(?:of:=)?HYPERLINK\("([^"]+)"\s*[,;)]')
_HIDDEN = "Hidden rows and columns are included, each with a mark. A total may leave them out."
_ROOM_FOR_NOTES = 100_000


class Workbook:
    """Hands out a document's sheets in order, each with its share of the text and its table."""

    def __init__(self, document: Document, decimal_mark: str = ".") -> None:
        self.document = document
        self.used = 0  # characters
        self.give_up_at = time.monotonic() + document.table_seconds
        self._db = new_database(document.database) if document.table_seconds and not document.part else None
        self._decimal_mark = decimal_mark
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db:
            self._db.close()

    def sheet(
        self, name: str, later_sizes: list[int], *, is_hidden: bool = False, has_heading: bool = True
    ) -> "Sheet | None":
        """None if another was asked for. It leaves room for later sheets, whose text is no longer than their files."""
        self._count += 1
        if self.document.part and self._count != self.document.start_at("sheet"):
            return None
        share = MAX_TEXT_CHARS / (len(later_sizes) + 1)
        kept = 0 if self.document.part else sum(min(size, share) for size in later_sizes)
        room = -1 if self.document.database else max(0, MAX_TEXT_CHARS - _ROOM_FOR_NOTES - self.used - kept)
        table = Table(self._db, name, self._decimal_mark) if self._db else None
        return Sheet(self, self._count, name, is_hidden, has_heading, room, table, self.document.start_at("row") - 1)


@dataclass
class Sheet:
    """Rows and columns count from 0, and cells are Markdown."""

    workbook: Workbook
    number: int
    name: str
    is_hidden: bool
    has_heading: bool
    room: float  # the characters that it may still take
    table: Table | None
    first_row: int  # of the text, after the header
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    below: list[Piece] = field(default_factory=list)  # notes, text boxes, charts and pictures
    links: dict[str, str] = field(default_factory=dict)
    _columns: set[int] = field(default_factory=set)
    _cut_at: int | None = None
    _is_late: bool = False

    def shows(self, at: int) -> bool:
        """Whether this row is needed as Markdown. The first rows always are, for the header."""
        return self.room >= 0 and (at >= self.first_row or len(self.rows) < ROWS_LOOKED_AT)

    def add_row(self, at: int, cells: dict[int, str], values: Sequence[Value]) -> bool:
        """Whether the rows after it are wanted."""
        if cells and self.shows(at):
            self._columns.update(cells)
            self.room -= sum(map(len, cells.values())) + 3 * len(self._columns) + 2 + 13 * (at in self.hidden_rows)
            if self.room < 0:
                self._cut_at = at
            else:
                self.rows[at] = cells
        if self.table and values:
            self.table.add(at + 1, values)
            if self._cut_at is not None and time.monotonic() > self.workbook.give_up_at:
                self.table, self._is_late = None, True
        return self.room >= 0 or bool(self.table)

    def add_link(self, row: int, column: int, address: str) -> None:
        if label := self.rows.get(row, {}).get(column):
            self.rows[row][column] = self.linked(label, address)

    def linked(self, label: str, address: str) -> str:
        if not (target := link_target(address, "")):
            return label
        self.links |= {address: label} if len(self.links) < MAX_LINKS else {}
        return "[{}]({})".format(label.replace("[", r"\[").replace("]", r"\]"), target)

    def parts(self) -> Iterator[Extracted]:
        """Its text, and then the description of its table, which may take long."""
        if not self.workbook.document.database:
            yield (found := self._text())
            self.workbook.used += len(found.text)
        if self._is_late:
            notice = f"The rows of {self.name} were not counted in the time allowed."
            yield Extracted("", notices=(notice,), needs_more_time=True)
        if self.table:
            for rows, columns in self.merged:
                self.table.repeat(range(rows.start + 1, rows.stop + 1), columns)
            about = self.table.finish(
                (at + 1 for at in self.hidden_rows), self.hidden_columns, is_hidden=self.is_hidden
            )
            yield Extracted("", tables=[about] * bool(about))

    def _text(self) -> Extracted:
        self._repeat_merged()
        numbers = sorted(self.rows)
        top = {at: as_list(self.rows[at]) for at in numbers[:ROWS_LOOKED_AT]}
        header = header_rows(top) if top else range(0)
        self.rows = {at: self.rows[at] for at in numbers if at >= self.first_row or at in header}
        if len(header) == 2:  # Markdown has one row for a header, and later pages repeat only that.
            upper, lower = self.rows.pop(header[0]), self.rows[header[1]]
            lower |= {at: f"{text} {lower[at]}" if lower.get(at, text) != text else text for at, text in upper.items()}
        has_marks = self._mark_hidden()
        # Lines above the header, such as "Printed | 3 May", must not pass for it.
        above = [cells for at, cells in self.rows.items() if at < header.start]
        split = len(above) if header and any(len(cells) > 1 for cells in above) else 0
        rows = list(self.rows.values())
        heading = (f"## {escaped(self.name)}" + " (hidden sheet)" * self.is_hidden) * self.has_heading
        grids = [Extracted(sheet_markdown(each), links=self.links) for each in (rows[:split], rows[split:])]
        found = join_parts([Extracted(heading), *grids, *as_parts(self.below)])
        found = replace(found, notices=(*found.notices, *[_HIDDEN] * has_marks))
        if self.first_row:
            found = found.lacking(f"Partial: the text starts at row {self.first_row + 1:,} of {self.name}.")
        if self._cut_at is None:
            return found
        # A row that is too long for a part of its own is passed over.
        is_stuck = bool(self.workbook.document.part) and self._cut_at <= self.first_row
        rest = f"sheet={self.number}&row={max(self._cut_at, self.first_row) + 1 + is_stuck}"
        return replace(found, rest=[rest]).lacking(
            f"Partial: the text of {self.name} stops at row {self._cut_at:,}. Add #{rest} to the address to read on. "
            "`query` and `sql` cover every row."
        )

    def _repeat_merged(self) -> None:
        """A merged cell's value stands in each of its cells, unless it is a title with nothing beside it."""
        last = max(self.rows, default=0)
        titles = {at for at, cells in self.rows.items() if len(cells) == 1} if self.merged else set()
        for rows, columns in self.merged:
            if value := self.rows.get(rows.start, {}).get(columns.start):
                filled = [at for at in self._columns if at in columns] if rows.start not in titles else [columns.start]
                for at in range(rows.start, min(rows.stop, last + 1)):
                    self.rows.get(at, {}).update(dict.fromkeys(filled, value))

    def _mark_hidden(self) -> bool:
        rows, columns = self.hidden_rows.intersection(self.rows), self.hidden_columns & self._columns
        for cells in (self.rows[at] for at in rows):
            cells[min(cells)] += " (hidden row)"
        for column in columns:
            next((cells for cells in self.rows.values() if column in cells), {column: ""})[column] += " (hidden column)"
        return bool(rows or columns)


def as_list(cells: Mapping[int, T]) -> list[T | str]:
    """Each in its column's place."""
    return [cells.get(at, "") for at in range(min(max(cells, default=-1), MAX_COLUMNS) + 1)]


def cell_text(runs: list[tuple[str, Font]]) -> str:
    """As a table's value. Struck or raised text keeps its marks, so that it passes for no number."""
    is_bare = all(is_plain(font) for _, font in runs)
    return "".join([text for text, _ in runs]).strip() if is_bare else cell_markdown(runs)


@lru_cache(maxsize=256)
def is_plain(font: Font) -> bool:
    return not (font.is_struck or font.rise or font.draws_signs)


def cell_markdown(runs: list[tuple[str, Font]]) -> str:
    if all(is_plain(font) for _, font in runs):
        return escaped("".join([text for text, _ in runs])).strip()
    return whole_markdown(wrapped("".join(font.html(text) for text, font in runs).replace("\n", "<br>"), "p")).text


def cell_name(row: int, column: int) -> str:
    return f"{letters_of(column)}{row + 1}"
