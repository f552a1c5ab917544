"""One read-only query on a document's tables. It runs in a child, whose limits stop one that never ends."""

import math
import re
import sqlite3
import statistics
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from scoutkit.errors import InputError
from scoutkit.reading.documents.markup import escaped, markdown_table
from scoutkit.reading.documents.result import visible
from scoutkit.reading.documents.tables.values import written

MAX_ANSWER_CHARS = 2_000_000
_MAX_VALUE_BYTES = 5_000_000
_MAX_SCHEMA_CHARS = 6000
_MOST_NOISE = 1e-7
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*)"|(/)""", re.DOTALL)
_READ_ONLY = "`sql` takes one SELECT statement. It cannot write, attach, change settings or reach a file."
_DIVISION = "In SQLite, / between whole numbers drops the remainder. Multiply by 1.0 first to keep it."


@dataclass(frozen=True)
class Found:
    """Rows as Markdown, and what must be said beside them."""

    text: str
    notices: tuple[str, ...] = ()


def opened(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True))


def run_sql(path: str, sql: str) -> Found:
    with opened(path) as db, closing(sqlite3.connect(":memory:")) as plain:
        sheets = db.execute("SELECT name, about, notes FROM _sheets").fetchall()
        used: set[str] = set()
        problems: list[str] = []

        def authorise(action: int, table: str | None, detail: str | None, *_: object) -> int:
            if action not in _ALLOWED or (action == sqlite3.SQLITE_FUNCTION and detail in _UNSAFE_FUNCTIONS):
                problems.append(_READ_ONLY)
                return sqlite3.SQLITE_DENY
            used.add((table or "").lower())
            return sqlite3.SQLITE_OK

        sums = _Sums(problems)
        _prepare(db, sums)
        if not sql.isascii():
            db.create_function("like", -1, partial(_like, plain))
        db.set_authorizer(authorise)
        try:
            cursor = db.execute(_TOKEN.sub(_as_name, sql.strip().removeprefix("```sql").removesuffix("```")))
            if not cursor.description:
                raise InputError(_READ_ONLY)
            names = [each[0] if "`" in sql else each[0].replace("`", '"') for each in cursor.description]
            text, shown = rows_markdown(names, map(sums.tidied, cursor))
            count = shown + sum(1 for _ in cursor)
        except (sqlite3.Error, ValueError) as error:
            schema = " ".join(about for _, about, _ in sheets)[:_MAX_SCHEMA_CHARS]
            advice = f"The SQL is SQLite's, dates are text such as '2025-03-31', and names take double quotes. {schema}"
            cause = str(error)[:300].rstrip(".")
            raise InputError(problems[0] if problems else f"The query failed: {cause}. {advice}") from None
    notices = [f"{name}: {notes}" for name, _, notes in sheets if notes and name.lower() in used]
    if any(token[2] for token in _TOKEN.finditer(sql)) and not re.search(r"\d\.0|(?i:\breal\b)", sql):
        notices.append(_DIVISION)
    cut = f", of which the first {shown:,} are given" * (shown < count)
    return Found(f"{count:,} row{'s' * (count != 1)}{cut}.\n\n{text}", tuple(notices))


def rows_markdown(names: Sequence[str], rows: Iterable[Sequence[object]]) -> tuple[str, int]:
    """As many rows as an answer has room for, and their number."""
    table, room = [list(map(escaped, names))], MAX_ANSWER_CHARS
    for row in rows:
        table.append([escaped(written(cell)) for cell in row])
        if (room := room - sum(map(len, table[-1])) - 3 * len(names) - 2) < 0:
            break
    return visible(markdown_table(table)), len(table) - 1


def _as_name(token: re.Match[str]) -> str:
    """SQLite takes a misspelt name in double quotes for a string, but in backticks it is an error."""
    return token[0] if token[1] is None else "`{}`".format(token[1].replace('""', '"').replace("`", "``"))


def _prepare(db: Any, sums: "_Sums") -> None:
    db.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -50000;")
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    for name in ("sum", "total", "avg"):
        db.create_window_function(name, 1, partial(_Sum, name, sums))
    db.create_aggregate("median", 1, _Median)
    # SQLite's own know only the letters A to Z.
    for name, change in (("lower", str.lower), ("upper", str.upper)):
        db.create_function(name, 1, lambda cell, change=change: None if cell is None else change(written(cell)))


def _like(plain: sqlite3.Connection, *values: object) -> Any:
    """SQLite's own tells Ö from ö, so it is given the pattern, the cell and any escape in lower case."""
    lower = [each.lower() if isinstance(each, str) else each for each in values]
    return plain.execute(f"SELECT like({', '.join('?' * len(lower))})", lower).fetchone()[0]


class _Median(list[float]):
    def step(self, cell: float | None) -> None:
        if cell is not None:
            self.append(cell + 0)  # Text fails here, and is not sorted among numbers.

    def finalize(self) -> float | None:
        return statistics.median(self) if self else None


@dataclass
class _Sums:
    """What the sums of one query share."""

    problems: list[str]
    noise: float = 0  # how far the largest of them may be from its decimal value

    def tidied(self, row: Sequence[object]) -> list[object]:
        """The difference of two sums is 0.35, and not 0.349999999627471."""
        return [
            round(cell, 4)
            if isinstance(cell, float) and abs(cell - round(cell, 4)) < min(self.noise, abs(cell) / 1e6)
            else cell
            for cell in row
        ]


class _Sum:
    """SQLite's own sum gathers rounding errors, and takes the text "1,5 kg" for 1."""

    def __init__(self, name: str, sums: _Sums) -> None:
        self._name, self._sums = name, sums
        self._added: list[Any] = []
        self.step = self._added.append
        self._total: float = 0
        self._size = self._count = 0

    def inverse(self, cell: Any) -> None:
        if cell is not None:
            self._added.append(-cell)
            self._count -= 2

    def value(self) -> float | None:
        cells = [cell for cell in self._added if cell is not None]
        self._added.clear()
        kinds = {type(self._total), *map(type, cells)}
        if kinds - {int, float}:
            text = next(cell for cell in cells if not isinstance(cell, int | float))
            self._sums.problems.append(
                f"{self._name}() met the text {text[:40]!r}. Make it a number first, with replace() and CAST."
            )
            raise TypeError
        self._total = (math.fsum if float in kinds else sum)([self._total, *cells])
        self._size, self._count = self._size + sum(map(abs, cells)), self._count + len(cells)
        if not self._count:
            return 0.0 if self._name == "total" else None
        # Digits past the fifteenth of all that was added are only the noise of binary fractions.
        is_rounded = float in kinds and 0 < self._size < math.inf
        self._sums.noise = min(_MOST_NOISE, max(self._sums.noise, self._size * 1e-15))
        total = round(self._total, 14 - math.floor(math.log10(self._size))) if is_rounded else self._total
        return total / self._count if self._name == "avg" else float(total) if self._name == "total" else total

    finalize = value
