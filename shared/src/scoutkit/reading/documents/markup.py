"""Literal text and rows of text as Markdown."""

import re
from collections.abc import Sequence
from itertools import zip_longest

# Only what would change meaning is escaped, so that snake_case and 2 * 3 stay as they were written.
AMBIGUOUS = (
    r"\\(?=[!-/:-@\[-`{-~])|`|\*(?=\S)|(?<=\S)\*|(?<!\w)_(?=\S)|(?<=(?<!\w)_)_(?=[^\W_])"
    r"|\](?=\()|<(?=[A-Za-z/!])|&(?=#?\w+;)|~(?=~)"
)
MAY_BE_MARKUP = re.compile(r"[\\`*_\]<&~]")
LINE_BREAK = "\u2028"

_AMBIGUOUS = re.compile(AMBIGUOUS)
_OPENS_A_BLOCK = re.compile(r"#{1,6}(?: |$)|>|[-=]{2,}$|[-=]$")
_FIGURE = re.compile(r"[^\w]{0,4}\d[\d\W]*(?:[a-zA-Z]{1,2}\W*)?")
_YEAR_OR_RANGE = re.compile(r"\W*(?:19|20)\d\d(?!\d)(?:\D.*)?|.*\D(?:19|20)\d\d\W*|\d+ ?[-–] ?\d+")
_BETWEEN_FIGURES = re.compile(rf"(?<=[\d%])([*~]*) *[\n{LINE_BREAK}]\s*(?=[*~]*[-−+(]?\d)")


def escaped(text: str) -> str:
    """Text that reads the same after a Markdown parser has been over it."""
    return _AMBIGUOUS.sub(r"\\\g<0>", text) if MAY_BE_MARKUP.search(text) else text


def as_line(markdown: str) -> str:
    """A line that cannot pass for a heading, a quotation or a rule."""
    return f"\\{markdown}" if _OPENS_A_BLOCK.match(markdown) else markdown


def as_cell(markdown: str) -> str:
    """On one line. A figure above another gets a semicolon, or the two would read as one."""
    if "\n" in markdown or LINE_BREAK in markdown:
        markdown = _BETWEEN_FIGURES.sub(r"\1; ", markdown)
    return " ".join(markdown.split()).replace("|", "\\|")


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def starts_with_header(rows: Sequence[Sequence[str]]) -> bool | None:
    """What the values say: a header has words or years over figures. None if no column holds figures."""
    votes = []
    for first, *rest in zip_longest(*rows[:30], fillvalue=""):
        below = [cell for cell in rest if cell]
        if first and below and sum(map(is_figure, below)) * 2 > len(below):
            is_year = _YEAR_OR_RANGE.fullmatch(first) and not all(map(_YEAR_OR_RANGE.fullmatch, below))
            votes.append(not is_figure(first) or bool(is_year))
    has_blank_corner = len(rows) > 1 and len(rows[0]) > 2 and not rows[0][0] and all(rows[0][1:])
    return True if has_blank_corner else any(votes) if votes else None


def markdown_table(rows: Sequence[Sequence[str]], *, has_header: bool = True) -> str:
    """The cells are Markdown. A table with no header gets an empty one, and short rows get empty cells."""
    width = max(map(len, rows))
    cells = ([*map(as_cell, row), *[""] * (width - len(row))] for row in (rows if has_header else [[], *rows]))
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])


def sheet_markdown(rows: Sequence[dict[int, str]]) -> str:
    """Each row holds its filled cells by column. Lines above the table, such as a title, stay above it."""
    filled = [row for row in rows if row]
    start = next((at for at, row in enumerate(filled) if len(row) > 1), len(filled))
    # A header may name only the second of two columns.
    if 0 < start < len(filled) and len(filled[start]) == 2 and list(filled[start - 1]) == list(filled[start])[1:]:
        start -= 1
    lines = [as_line(as_cell(cell)) for row in filled[:start] for cell in row.values()]
    columns = sorted({column for row in filled[start:] for column in row})
    if table := [[row.get(column, "") for column in columns] for row in filled[start:]]:
        lines.append(markdown_table(table, has_header=starts_with_header(table) is not False))
    return "\n\n".join(lines)
