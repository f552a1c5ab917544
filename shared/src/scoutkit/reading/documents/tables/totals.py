"""Finds the rows that add up other rows, by their labels and by their arithmetic."""

import math
import re
import sqlite3
from collections.abc import Collection
from itertools import pairwise

WORDS = ("total", "sum", "gesamt", "totaal", "somme", "итого", "всего", "合计", "总计", "小计", "合計", "小計", "합계")
_WORD = rf"(?:grand |sub-? ?|sous-|zwischen|gesamt|end)?(?:total(?:s|e|t|es)?|summ[ae]|{'|'.join(WORDS)})"
LABEL = re.compile(rf"(?<![a-z]){_WORD}(?![a-z])", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"\W*{_WORD}\W*", re.IGNORECASE)
_MOSTLY = 0.7
_MOST_CLOSING_ROWS = 5
_MOST_GAPPED_ROWS = 2000


def totals_in(
    db: sqlite3.Connection, table: str, kinds: dict[str, str], labels: dict[int, str]
) -> tuple[list[int], list[int]]:
    """The rows that are totals, and those that may be. `kinds` is by quoted column, and `labels` by row."""
    figures = [name for name, kind in kinds.items() if kind == "number"]
    if not figures:
        return [], []
    counts = ", ".join(f"count({name})" for name in kinds)
    others = f"{table} WHERE _row NOT IN ({', '.join(map(str, labels))})"
    count, *filled = db.execute(f"SELECT count(*), {counts} FROM {others}").fetchone()
    (last,) = db.execute(f"SELECT max(_row) FROM {table}").fetchone()
    usual = [name for name, times in zip(kinds, filled, strict=True) if times >= _MOSTLY * count]
    wordless = " AND ".join(f"{name} IS NULL" for name in kinds if name not in figures) or "0"
    unlabelled = {row for (row,) in db.execute(f"SELECT _row FROM {table} WHERE {wordless}")}
    sums = f"SELECT count(*), {', '.join(f'total({name})' for name in figures)} FROM {table} WHERE _row BETWEEN ? AND ?"
    sure, doubtful, start = [], [], 0
    group = whole = [0.0] * (len(figures) + 1)  # the count and the sums since the last total, and since the top
    for row in sorted({*labels, *unlabelled, last or 0}):
        cells = db.execute(f"SELECT {', '.join(figures + usual)} FROM {table} WHERE _row = ?", (row,)).fetchone()
        if not cells or not any(own := cells[: len(figures)]):
            continue
        above = db.execute(sums, (start, row - 1)).fetchone()
        group, whole = ([a + b for a, b in zip(each, above, strict=True)] for each in (group, whole))
        has_gap, label = None in cells[len(figures) :] or row in unlabelled, labels.get(row, "")
        fewest_rows = 1 if label and has_gap else 2 if label else 3
        agreeing = max(_agreeing(own, each[1:]) * (each[0] >= fewest_rows) for each in (group, whole))
        is_bare = bool(_BARE_LABEL.fullmatch(label))
        if (agreeing and (label or has_gap or agreeing > 1)) or (is_bare and (has_gap or row == last)):
            sure.append(row)
            group, start = [0.0] * len(group), row + 1
        else:
            doubtful += [row] * bool(agreeing or is_bare or (label and has_gap) or (row == last and row in unlabelled))
            start = row
    worded = [name for name, times in zip(kinds, filled, strict=True) if name not in figures and 2 * times > count]
    kept = f"(SELECT * FROM {table} WHERE _row NOT IN ({', '.join(map(str, sure))}))"
    closing = [row for row in _closing_rows(db, kept) if row > max(sure, default=0)]
    return sure, sorted({*doubtful, *closing, *_carried_sums(db, kept, figures, worded)})


def _closing_rows(db: sqlite3.Connection, rows: str) -> list[int]:
    """A few last rows after a gap or a total, such as an average."""
    last = sorted(
        r for (r,) in db.execute(f"SELECT _row FROM {rows} ORDER BY 1 DESC LIMIT {2 * _MOST_CLOSING_ROWS + 1}")
    )
    at = next((at for at, (above, row) in enumerate(pairwise(last), 1) if row > above + 1), 0)
    return last[at:] if 2 * at > len(last) else []


def _carried_sums(db: sqlite3.Connection, rows: str, figures: list[str], worded: list[str]) -> list[int]:
    """Rows that lack the usual words and equal a sum: of the group above or below them, or of all above them."""
    gap = " OR ".join(f"{name} IS NULL" for name in worded) or "0"
    gapped = db.execute(
        f"SELECT _row, {', '.join(figures)} FROM {rows} WHERE {gap} LIMIT {_MOST_GAPPED_ROWS}"
    ).fetchall()
    if not 0 < len(gapped) < _MOST_GAPPED_ROWS:
        return []
    sums = f"SELECT count(*), {', '.join(f'total({name})' for name in figures)} FROM {rows} WHERE _row > ? AND _row < ?"
    groups = [db.execute(sums, ends).fetchone() for ends in pairwise([0, *(each[0] for each in gapped), 1 << 62])]
    found, whole = [], [0.0] * (len(figures) + 1)
    for (row, *own), (above, below) in zip(gapped, pairwise(groups), strict=True):
        whole = [a + b for a, b in zip(whole, above, strict=True)]
        found += [row] * any(each[0] > 1 and _agreeing(own, each[1:]) for each in (above, below, whole))
    return found


def _agreeing(cells: Collection[float | None], sums: list[float]) -> int:
    pairs = zip(cells, sums, strict=True)
    return sum(bool(cell and math.isclose(cell, total, rel_tol=1e-12, abs_tol=0.005)) for cell, total in pairs)
