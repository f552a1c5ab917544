"""A sheet of any format as a table, with its hidden rows and columns marked."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from scoutkit.reading.documents.html.inline import link_target
from scoutkit.reading.documents.html.markdown import MAX_LINKS, whole_markdown
from scoutkit.reading.documents.markup import escaped, sheet_markdown
from scoutkit.reading.documents.office.pieces import Font, Piece, as_parts, wrapped
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, Extracted, join_parts

_HIDDEN = "Hidden rows and columns are included, each with a mark. A total may leave them out."
_ROOM_FOR_NOTES = 100_000


@dataclass
class Sheet:
    """Rows and columns count from 0, and cells are Markdown."""

    name: str
    is_hidden: bool
    room: float  # the characters that it may still take
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    below: list[Piece] = field(default_factory=list)  # notes, text boxes, charts and pictures
    links: dict[str, str] = field(default_factory=dict)
    _columns: set[int] = field(default_factory=set)
    _is_cut: bool = False

    def add_row(self, at: int, cells: dict[int, str]) -> bool:
        """Whether there was room for it."""
        self._columns.update(cells)
        if cells:
            self.room -= sum(map(len, cells.values())) + 3 * len(self._columns) + 2 + 13 * (at in self.hidden_rows)
            self._is_cut = self.room < 0
            self.rows |= {} if self._is_cut else {at: cells}
        return not self._is_cut

    def add_link(self, row: int, column: int, address: str) -> None:
        if (label := self.rows.get(row, {}).get(column)) and (target := link_target(address, "")):
            self.rows[row][column] = "[{}]({})".format(label.replace("[", r"\[").replace("]", r"\]"), target)
            self.links |= {address: label} if len(self.links) < MAX_LINKS else {}

    @cached_property
    def part(self) -> Extracted:
        self._repeat_merged()
        has_marks = self._mark_hidden()
        heading = f"## {escaped(self.name)}" + " (hidden sheet)" * self.is_hidden
        grid = Extracted(sheet_markdown([self.rows[at] for at in sorted(self.rows)]), links=self.links)
        found = join_parts([Extracted(heading), grid, *as_parts(self.below)])
        found = replace(found, notices=(*found.notices, *[_HIDDEN] * has_marks))
        if self._is_cut:
            return found.lacking(f"Partial: the sheet {self.name} was read to row {max(self.rows, default=-1) + 1:,}.")
        return found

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


def room_for(used: int, later_sizes: list[int]) -> float:
    """A long sheet leaves room for those after it, which take no more characters than their files have bytes."""
    share = MAX_TEXT_CHARS / (len(later_sizes) + 1)
    return MAX_TEXT_CHARS - _ROOM_FOR_NOTES - used - sum(min(size, share) for size in later_sizes)


def cell_markdown(runs: list[tuple[str, Font]]) -> str:
    if not any(font.is_struck or font.rise or font.draws_signs for _, font in runs):
        return escaped("".join([text for text, _ in runs])).strip()
    return whole_markdown(wrapped("".join(font.html(text) for text, font in runs).replace("\n", "<br>"), "p")).text


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"
