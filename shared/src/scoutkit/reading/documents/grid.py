"""Rows of text as a Markdown table."""

import re
from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Short rows are filled with empty cells."""
    width = max(map(len, rows))
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] + [""] * (width - len(row)) for row in rows)
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])


def sheet_markdown(rows: Sequence[Sequence[str]]) -> str:
    """Without empty rows and columns. Lines above the table that are not rows, such as a title, stay above it."""
    filled = [{at: cell for at, cell in enumerate(row) if cell.strip()} for row in rows]
    filled = [row for row in filled if row]
    start = next((at for at, row in enumerate(filled) if len(row) > 1), len(filled))
    # A header may name only the second of two columns.
    if 0 < start < len(filled) and len(filled[start]) == 2 and list(filled[start - 1]) == list(filled[start])[1:]:
        start -= 1
    lines = [
        re.sub(r"^(?=#|```|~~~|>)", r"\\", " ".join(cell.split())) for row in filled[:start] for cell in row.values()
    ]
    columns = sorted({column for row in filled[start:] for column in row})
    table = [[row.get(column, "") for column in columns] for row in filled[start:]]
    return "\n\n".join([*lines, *([markdown_table(table)] if table else [])])
