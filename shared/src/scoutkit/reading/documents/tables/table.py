"""One sheet in SQLite, twice: its cells as they stand, and its rows of data under the header's names, with types."""

import json
import re
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any

from scoutkit.reading.documents.markup import is_figure
from scoutkit.reading.documents.result import page_ranges
from scoutkit.reading.documents.tables import totals
from scoutkit.reading.documents.tables.header import (
    ROWS_LOOKED_AT,
    column_names,
    header_rows,
    is_row_of_units,
    letters_of,
    unique,
)
from scoutkit.reading.documents.tables.values import Reading, Value, decimal_marks, is_nothing, reading_of, written
from scoutkit.text.lines import one_line

MAX_COLUMNS = 900
_CELLS_A_BATCH = 50_000
_GROUP_COLUMNS = 3  # Only the first columns are taken for the names of groups.
_FEWEST_ROWS = 3
_SAMPLE, _MOST_LISTED = 300, 8
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?)?\x1f)*+", re.ASCII)
_AFFINITIES = {"number": "NUMERIC", "date": "TEXT", "text": "TEXT"}
_SIDE_BY_SIDE = "If the empty column parts two tables, those rows may hold the other's data: use {}."
_SPACES = "char(32, 9, 10, 13, 160)"
# `about` is what a caller is told of a table, and `notes` what could make a sum wrong.
_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE _sheets (name TEXT, cells TEXT, first_row INTEGER, columns TEXT, about TEXT, notes TEXT);
"""


def new_database(path: str = "") -> sqlite3.Connection:
    """With no path, it is gone when it is closed."""
    db = sqlite3.connect(path)
    db.executescript(_SCHEMA)
    return db


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""').replace("\0", " "))


class Table:
    """Rows count from 1, as a spreadsheet shows them, and columns from 0."""

    def __init__(self, db: sqlite3.Connection, name: str, decimal_mark: str = ".") -> None:
        taken = {each.lower() for (each,) in db.execute("SELECT name FROM sqlite_master")}
        self._name = unique(re.sub("(?i)^sqlite_", "sqlite ", name.strip()) or "Sheet", taken)
        self._cells_name = unique(f"{self._name} (cells)", taken)
        self._db, self._table, self._cells = db, quoted(self._name), quoted(self._cells_name)
        self._decimal_mark = decimal_mark
        self._batch: list[list[Value]] = []
        self._width = 0
        self._notes: dict[str, None] = {}
        db.execute(f"CREATE TABLE {self._cells} (_row INTEGER PRIMARY KEY)")

    def add(self, row: int, cells: Iterable[Value]) -> None:
        self._batch.append([row, *cells])
        if len(self._batch) * (self._width or 100) > _CELLS_A_BATCH:
            self._flush()

    def repeat(self, rows: range, columns: range) -> None:
        """Gives a merged cell's value to each of its cells, unless it is a title with nothing beside it."""
        self._flush()
        first = self._db.execute(f"SELECT * FROM {self._cells} WHERE _row = ?", (rows.start,)).fetchone()
        if first and columns.start < self._width and (value := first[columns.start + 1]) != "":
            stop = min(columns.stop, self._width) if sum(cell != "" for cell in first) > 2 else columns.start + 1
            cells = ", ".join(f"{_column(at)} = ?1" for at in range(columns.start, stop))
            self._db.execute(
                f"UPDATE {self._cells} SET {cells} WHERE _row BETWEEN ?2 AND ?3", (value, rows.start, rows.stop - 1)
            )

    def finish(self, hidden_rows: Iterable[int], hidden_columns: set[int], *, is_hidden: bool) -> str:
        """Makes the typed table, and describes it. An empty sheet has none."""
        self._flush()
        sample = self._db.execute(f"SELECT * FROM {self._cells} LIMIT {_SAMPLE}").fetchall()
        top = {row: [written(cell).strip() for cell in cells] for row, *cells in sample[:ROWS_LOOKED_AT]}
        if not any(map(any, top.values())):
            return ""
        header = header_rows(top)
        names = column_names([top[row] for row in header], self._width)
        marks = decimal_marks(cell.strip() for row in sample for cell in row if isinstance(cell, str))
        self._decimal_mark = max(self._decimal_mark + ".,", key=marks.__getitem__)
        below = {row: cells for row, cells in top.items() if row >= header.stop}
        above = [row for row, cells in top.items() if row < header.start and any(map(is_figure, cells[1:]))]
        if len(above) >= _FEWEST_ROWS:
            self._note(f"Left out above the header, though they may be another table (see {self._cells})", above)
        units = list(below)[:1] if header and is_row_of_units(list(below.values())) else []
        self._note("Left out as the columns' units", units)
        body = self._body(header, units)
        readings: dict[int, Reading] = {}
        labels: dict[int, str] = {}
        for at in range(self._width):
            joined = self._one(f"SELECT group_concat({_column(at)}, char(31)) FROM {self._cells} WHERE {body}") or ""
            if joined.strip("\x1f ") or any(top[row][at] for row in header):
                readings[at] = self._reading(at, joined, body)
                labels |= self._total_labels(at, joined.lower(), body)
        named = max((at for row in header for at, cell in enumerate(top[row]) if cell), default=self._width)
        if beyond := " OR ".join(f"{_column(at)} != ''" for at in readings if at > named):
            self._note("Longer than the header, so values may have shifted", self._rows(f"{body} AND ({beyond})"))
        self._fill(names, readings, body)
        kinds = {quoted(names[at]): each.kind for at, each in readings.items()}
        self._leave_totals_out(kinds, labels, is_parted=any(b > a + 1 for a, b in pairwise(readings)))
        self._name_titles(kinds)
        columns = [self._described(at, names[at], each, at in hidden_columns) for at, each in readings.items()]
        self._mark_hidden(hidden_rows)
        if not header:
            self._notes["No header was found, so the columns have letters."] = None
        count = self._one(f"SELECT count(*) FROM {self._table}")
        place = f", under the header in row {header.stop - 1}" * (header.stop > 2 and bool(header))
        about = (
            f"Table {self._table}{' (hidden sheet)' * is_hidden}: {count:,} row{'s' * (count != 1)}{place}. "
            f"Columns: {', '.join(columns)}."
        )
        notes = " ".join(self._notes)
        entry = (self._name, self._cells_name, header.stop, json.dumps(names), about, notes)
        self._db.execute("INSERT INTO _sheets VALUES (?, ?, ?, ?, ?, ?)", entry)
        self._db.commit()
        return f"{about} {notes}".strip()

    def _flush(self) -> None:
        rows, self._batch = self._batch, []
        lengths = set(map(len, rows))
        width = max(lengths, default=1) - 1
        if width > MAX_COLUMNS:
            self._notes[f"Only its first {MAX_COLUMNS} columns are in the table."] = None
        for at in range(self._width, min(width, MAX_COLUMNS)):
            self._db.execute(f"ALTER TABLE {self._cells} ADD {_column(at)} DEFAULT ''")
            self._width += 1
        if lengths != {self._width + 1}:
            rows = [(row + [""] * self._width)[: self._width + 1] for row in rows]
        self._db.executemany(f"INSERT OR REPLACE INTO {self._cells} VALUES (?{', ?' * self._width})", rows)

    def _body(self, header: range, units: list[int]) -> str:
        """The condition for rows of data: not the header again, and not a remark under the table."""
        cells, remarks = ", ".join(map(_column, range(self._width))), []
        named = f"(SELECT {cells} FROM {self._cells} WHERE _row = {header.stop - 1})"
        again = self._rows(f"_row >= {header.stop} AND ({cells}) = {named}") if header and self._width > 1 else []
        last = self._db.execute(f"SELECT * FROM {self._cells} WHERE _row >= {header.stop} ORDER BY _row DESC LIMIT 20")
        ending = [(row, [cell for cell in own if cell != ""]) for row, *own in last]
        for at, (row, filled) in enumerate(ending[:-1]):
            if len(filled) > 1 or not all(isinstance(cell, str) for cell in filled):
                break
            if len(ending[at + 1][1]) > (1 if ending[at + 1][0] < row - 1 else 3):
                remarks = sorted(row for row, _ in ending[: at + 1])
        self._note("Left out as repeats of the header", again)
        said = " ".join(str(filled[0]) for row, filled in reversed(ending) if row in remarks and filled)
        self._note(f"Left out as remarks under the table ({one_line(said, 150)!r})", remarks)
        return f"_row >= {header.stop} AND _row NOT IN ({', '.join(map(str, units + again + remarks))})"

    def _reading(self, at: int, joined: str, body: str) -> Reading:
        is_plain = joined.strip("\x1f") and _PLAIN_NUMBERS.fullmatch(f"{joined}\x1f")
        if is_plain and (self._decimal_mark == "." or not re.search(r"\.\d{3}\b", joined)):
            return Reading("number")
        different = f"SELECT DISTINCT {_column(at)} FROM {self._cells} WHERE {body} LIMIT ?"
        for limit in (_SAMPLE, -1):  # Most columns of words are known by their first cells.
            found = [cell for (cell,) in self._db.execute(different, (limit,))]
            cells = [cell for cell in found if not (isinstance(cell, str) and totals.LABEL.search(cell))]
            reading = reading_of(cells, self._decimal_mark)
            if reading.kind == "text" or len(found) < _SAMPLE:
                break
        return reading

    def _total_labels(self, at: int, lower: str, body: str) -> dict[int, str]:
        if not any(word in lower for word in totals.WORDS):
            return {}
        cells = self._db.execute(f"SELECT _row, {_column(at)} FROM {self._cells} WHERE {body}")
        return {row: cell for row, cell in cells if isinstance(cell, str) and totals.LABEL.search(cell[:60])}

    def _fill(self, names: list[str], readings: dict[int, Reading], body: str) -> None:
        columns = "".join(f", {quoted(names[at])} {_AFFINITIES[each.kind]}" for at, each in readings.items())
        self._db.execute(f"CREATE TABLE {self._table} (_row INTEGER PRIMARY KEY{columns})")
        values = ["_row"]
        for at, each in readings.items():
            cell = _column(at)
            if each.read:
                self._db.create_function(f"read{at}", 1, lru_cache(5000)(each.read))
            plain = f"trim({cell}, {_SPACES})" if each.kind == "text" else cell
            values.append(f"read{at}({cell})" if each.read else f"nullif({plain}, '')")
        self._db.execute(f"INSERT INTO {self._table} SELECT {', '.join(values)} FROM {self._cells} WHERE {body}")

    def _leave_totals_out(self, kinds: dict[str, str], labels: dict[int, str], *, is_parted: bool) -> None:
        sure, doubtful = totals.totals_in(self._db, self._table, kinds, labels)
        self._db.executemany(f"DELETE FROM {self._table} WHERE _row = ?", [(row,) for row in sure])
        self._note("Left out as totals, so that sums are not doubled", sure)
        if sure and is_parted:
            self._notes[_SIDE_BY_SIDE.format(self._cells)] = None
        self._note("Included, though they may be totals (see _row)", doubtful)

    def _name_titles(self, kinds: dict[str, str]) -> None:
        """A row with no figure may start a group or another table, if it follows a gap or has only its first cell."""
        if empty := " AND ".join(f"{name} IS NULL" for name, kind in kinds.items() if kind != "text"):
            alone = f"coalesce({', '.join(list(kinds)[1:])}) IS NULL" if len(kinds) > 2 else "0"
            apart = f"_row - 1 NOT IN (SELECT _row FROM {self._cells})"
            rows = self._db.execute(f"SELECT _row FROM {self._table} WHERE {empty} AND ({alone} OR {apart})")
            self._note("Included, though they may be titles of groups or of other tables", [row for (row,) in rows])

    def _described(self, at: int, name: str, reading: Reading, is_hidden: bool) -> str:
        column, kind, doubts = quoted(name), reading.kind, list(reading.doubts)
        if reading.read:
            doubts += self._keep_odd_cells(at, name, kind)
        elif kind == "text":
            query = f"SELECT DISTINCT {column} FROM {self._table} WHERE {column} NOT NULL LIMIT {_SAMPLE}"
            values = [value for (value,) in self._db.execute(query)]
            spellings: dict[str, str] = {}
            for value in values:
                if (first := spellings.setdefault(" ".join(value.casefold().split()), value)) != value:
                    doubts = [f"some values differ only in case or spacing, such as {first[:40]!r} and {value[:40]!r}"]
            doubts += self._fill_down(name) if at < _GROUP_COLUMNS and len(values) > 1 else []
            if 0 < len(values) <= _MOST_LISTED and max(map(len, values)) < 30:
                kind += f": {' / '.join(values)}"
        self._notes |= {f"In {column}, {doubt}.": None for doubt in doubts}
        return f"{column} ({'hidden, ' * is_hidden}{kind})"

    def _keep_odd_cells(self, at: int, name: str, kind: str) -> list[str]:
        """Cells that are not of their column's kind are NULL there, and stand as written in a column of their own."""
        odd = self._db.execute(
            f"SELECT cells.{_column(at)}, _row FROM {self._table} AS typed JOIN {self._cells} AS cells USING (_row) "
            f"WHERE typed.{quoted(name)} IS NULL AND trim(cells.{_column(at)}) != ''"
        ).fetchall()
        if not odd:
            return []
        beside = self._add_column(f"{name} (text)")
        self._db.executemany(f"UPDATE {self._table} SET {beside} = ? WHERE _row = ?", odd)
        telling = sorted(dict(reversed(odd)).items(), key=lambda each: (is_nothing(each[0]), each[1]))[:3]
        examples = ", ".join(f"{written(cell)[:40]!r} in row {row}" for cell, row in telling)
        return [f"cells that are no {kind} ({len(odd):,}, such as {examples}) are NULL, and stand in {beside}"]

    def _fill_down(self, name: str) -> list[str]:
        """A group's name often stands only in its first row."""
        column, table = quoted(name), self._table
        is_sparse = self._one(f"SELECT count({column}) * 2 <= count(*) FROM {table}")
        if not is_sparse or self._one(f"SELECT {column} IS NULL FROM {table} LIMIT 1"):
            return []
        beside = self._add_column(f"{name} (filled down)")
        starts = self._db.execute(f"SELECT {column}, _row FROM {table} WHERE {column} NOT NULL").fetchall()
        spans = [(value, row, stop) for (value, row), (_, stop) in pairwise([*starts, ("", 1 << 62)])]
        self._db.executemany(f"UPDATE {table} SET {beside} = ? WHERE _row >= ? AND _row < ?", spans)
        return [f"most cells are empty; if a value also stands for the rows below it, use {beside}"]

    def _add_column(self, name: str) -> str:
        taken = {each[1].lower() for each in self._db.execute(f"PRAGMA table_info({self._table})")}
        self._db.execute(f"ALTER TABLE {self._table} ADD {(column := quoted(unique(name, taken)))} TEXT")
        return column

    def _mark_hidden(self, rows: Iterable[int]) -> None:
        if listed := ", ".join(map(str, rows)):
            self._db.execute(f"ALTER TABLE {self._table} ADD _hidden INTEGER DEFAULT 0")
            marked = self._db.execute(f"UPDATE {self._table} SET _hidden = 1 WHERE _row IN ({listed}) RETURNING _row")
            self._note("Included, though hidden (WHERE NOT _hidden leaves them out)", sorted(row for (row,) in marked))

    def _note(self, what: str, rows: list[int]) -> None:
        if rows:
            self._notes[f"{what}: row{'s' * (len(rows) > 1)} {page_ranges(rows)}."] = None

    def _rows(self, condition: str) -> list[int]:
        return [row for (row,) in self._db.execute(f"SELECT _row FROM {self._cells} WHERE {condition}")]

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]


def _column(at: int) -> str:
    return f'"{letters_of(at)}"'
