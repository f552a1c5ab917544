"""Rows as Markdown: aligned rows as a table, fixed-width rows as a fence, and the rest as lines of text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import median

from scoutkit.reading.documents.markup import AMBIGUOUS, as_line, markdown_table
from scoutkit.reading.documents.pdf.columns import Rows
from scoutkit.reading.documents.pdf.phrases import Phrase, is_right_to_left, row_text

Span = tuple[float, float]

# The marks for struck text and for a fraction are ours.
_LITERAL = re.compile(rf"(\$\\frac\S*\$|~~)|{AMBIGUOUS}")
_BROKEN_WORD = re.compile(r"(?<![\w-])([^\W\d_]{2,})-\n([a-zß-ÿа-я]+)(\S*) ?\n?")
_NO_CELL = re.compile(r"…|^\(\d+(?:\.\d+)?[a-z]?\)$")  # a line of a table of contents, or an equation's number
_MAX_COLUMNS = 40


def blocks_of(rows: Rows, heading_of: Callable[[str], str]) -> Iterator[str]:
    """`heading_of` gives the Markdown of a line that is a heading, and nothing for any other."""
    pitches = _pitches(rows)
    start = at = 0
    while at < len(rows):
        end, spans = _aligned(rows, at)
        if spans and sum(map(bool, pitches[at:end])) < 0.7 * (end - at):
            yield from _code_and_text(rows[start:at], pitches[start:at], heading_of)
            yield _table(rows[at:end], spans)
            start = end
        at = end if spans else at + 1
    yield from _code_and_text(rows[start:], pitches[start:], heading_of)


def _code_and_text(rows: Rows, pitches: list[float], heading_of: Callable[[str], str]) -> Iterator[str]:
    for pitch, run in groupby(zip(rows, pitches, strict=True), lambda pair: pair[1]):
        group = [row for row, _ in run]
        yield from [_fence(group, pitch)] if pitch else _paragraphs(group, heading_of)


def _pitches(rows: Rows) -> list[float]:
    """For each row that is set in a fixed-width font, the width of a letter; for the others, 0."""
    pitches, sure = [], set()
    for row in rows:
        words = [word for phrase in row for word in phrase.words]
        # A comment may be set in the text's own font.
        words = words[: next((at + 1 for at, word in enumerate(words) if word.text in ("#", "##", "//")), None)]
        pitch = (words[0].right - words[0].left) / max(1, len(words[0].text))
        is_even = 0.45 < pitch / words[0].size < 0.65 and all(
            abs(word.right - word.left - pitch * len(word.text)) < 0.15 * pitch for word in words
        )
        pitches.append(round(pitch, 1) if is_even else 0)
        # Figures are of one width in any font, so only narrow letters and marks prove it.
        if is_even and len(words) > 1 and len(re.findall(r"[fijlt.,:;()]", "".join([word.text for word in words]))) > 3:
            sure.add(pitches[-1])
    return [pitch if pitch in sure else 0 for pitch in pitches]


def _fence(rows: Rows, pitch: float) -> str:
    margin = min(row[0].left for row in rows)
    lines = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        line, edge = "", margin
        for phrase in row:
            line += " " * max(bool(line), min(200, round((phrase.left - edge) / pitch))) + phrase.text
            edge = phrase.right
        lines += ["", line] if above[0].y - row[0].y > 1.9 * row[0].size else [line]
    code = "\n".join(lines)
    ticks = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", code))])
    return f"{ticks}\n{code}\n{ticks}"


def _aligned(rows: Rows, start: int) -> tuple[int, list[Span]]:
    """Where the table that starts at this row ends, and its columns. No columns, if none starts here."""
    if len(rows[start]) < 2 or _NO_CELL.search(rows[start][-1].text):
        return start, []
    spans = _with_row([], rows[start])
    end, full_rows, kept = start + 1, 1, spans
    for at in range(start + 1, len(rows)):
        row, wider = rows[at], _with_row(spans, rows[at])
        joins_columns = any(sum(p.left < right and left < p.right for left, right in spans) > 1 for p in row)
        if rows[at - 1][0].y - row[0].y > 3.2 * row[0].size or joins_columns or len(wider) < len(row) or at - end > 6:
            break
        spans = wider
        is_wrapped = at == end and row[0].left > spans[0][1] and rows[at - 1][0].y - row[0].y < 1.5 * row[0].size
        if len(row) > 1 or is_wrapped:
            end, full_rows, kept = at + 1, full_rows + (len(row) > 1), spans
    is_table = full_rows >= (2 if len(kept) > 2 else 3) and len(kept) <= min(
        _MAX_COLUMNS, 2 * max(map(len, rows[start:end]))
    )
    return end, kept if is_table else []


def _with_row(spans: list[Span], row: list[Phrase]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((phrase.left, phrase.right) for phrase in row)]):
        if merged and left < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _table(rows: Rows, spans: list[Span]) -> str:
    columns = [[" ".join(p.text for p in row if left <= p.left <= right) for row in rows] for left, right in spans]
    # A heading set to the left and figures set to the right may not overlap, yet they are one column.
    for at in reversed(range(len(columns) - 1)):
        one, other = columns[at : at + 2]
        if one[0] and not any(one[1:]) and not other[0]:
            columns[at : at + 2] = [[one[0], *other[1:]]]
    if is_right_to_left([cell for column in columns for cell in column]):
        columns.reverse()
    table: list[list[str]] = []
    for cells in zip(*columns, strict=True):
        filled = [cell for cell in cells if cell]
        if table and not cells[0] and all(cell[0].islower() and " " in cell for cell in filled):  # a wrapped line
            table[-1] = [f"{above} {cell}" for above, cell in zip(table[-1], cells, strict=True)]
        else:
            table.append(list(cells))
    return markdown_table(table)


def _paragraphs(rows: Rows, heading_of: Callable[[str], str]) -> Iterator[str]:
    """Lines stay as printed. A wider gap than usual, another size or a short last line ends a paragraph."""
    if not rows:
        return
    steps = [above[0].y - row[0].y for above, row in pairwise(rows)] or [0]
    usual, margin = median(steps), max(row[-1].right for row in rows)
    pieces = []
    for at, row in enumerate(rows):
        line = row_text(row)
        if heading := heading_of(line):
            pieces.append(f"\n\n{heading}\n\n")
            continue
        pieces.append(as_line(_LITERAL.sub(lambda mark: mark[1] or f"\\{mark[0]}", line)))
        if at + 1 < len(rows):
            size = row[0].size
            is_short = line.endswith((".", "!", "?", "。")) and row[-1].right < margin - 4 * size
            ends = (
                is_short or steps[at] > min(1.15 * usual, 2.5 * size) or abs(rows[at + 1][0].size - size) > 0.15 * size
            )
            pieces.append("\n\n" if ends else "\n")
    text = re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()
    yield _BROKEN_WORD.sub(lambda match: _rejoined(match, text), text).strip()


def _rejoined(match: re.Match[str], text: str) -> str:
    """The hyphen stays if the text has the same compound elsewhere."""
    hyphen = "-" if f"{match[1]}-{match[2]}" in text or match[3].startswith("-") else ""
    return f"{match[1]}{hyphen}{match[2]}{match[3]}" + ("\n" if match[0][-1] == "\n" else " ")
