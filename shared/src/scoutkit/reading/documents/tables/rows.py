"""The rows of a document's tables that hold a query's words, with their exact number."""

import json
from collections import defaultdict

from scoutkit.reading.documents.markup import escaped
from scoutkit.reading.documents.tables.sql import Found, opened, rows_markdown
from scoutkit.reading.documents.tables.table import quoted
from scoutkit.text.wanted import Wanted, searchable, wanted_in

_ONLY_CELLS = "Only the cells under each header were searched. Read it with no query for titles, comments and charts."


def matching_rows(path: str, query: str) -> Found:
    """Only the best kind of match is listed: the words in a row as they were typed, all of them, or most of them."""
    wanted, phrase = wanted_in(query), Wanted(query.strip("\"“”'?"), is_exact=True)
    ranks: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    with opened(path) as db:
        sheets = {
            name: rest for name, *rest in db.execute("SELECT name, cells, first_row, columns, notes FROM _sheets")
        }
        for name, (cells, first_row, _, _) in sheets.items():
            for row, *values in db.execute(f"SELECT * FROM {quoted(cells)} WHERE _row >= ?", (first_row,)):
                text = searchable(" | ".join(map(str, values)))
                held = [each for each in wanted if each.find(text) >= 0]
                if held and all(each in held for each in wanted if each.is_required):
                    ranks[len(held) + (len(held) == len(wanted) and phrase.find(text) >= 0)][name].append(row)
        if not ranks:
            return Found("0 rows match.", (_ONLY_CELLS,))
        best = max(ranks)
        counts = {rank: sum(map(len, found.values())) for rank, found in ranks.items()}
        lines = [f"{counts[best]:,} row{'s match' if counts[best] > 1 else ' matches'}."]
        if best < len(wanted):
            lines = [f"No row holds all {len(wanted)} words. Rows that hold {best} of them: {counts[best]:,}."]
        elif best > len(wanted) and len(wanted) in counts:
            lines[0] += f" Not listed are {counts[len(wanted)]:,} more that hold the words apart."
        notices = []
        for name, rows in ranks[best].items():
            cells, _, columns, notes = sheets[name]
            found = db.execute(f"SELECT * FROM {quoted(cells)} WHERE _row IN ({', '.join(map(str, rows))})")
            table, shown = rows_markdown(["_row", *json.loads(columns)], found)
            cut = f", of which the first {shown:,} are given" * (shown < len(rows))
            lines += [f"## {escaped(name)} ({len(rows):,}{cut})", table]
            notices += [f"{name}, in `sql`: {notes}"] * bool(notes)
    return Found("\n\n".join(lines), tuple(notices))
