"""Rows as Markdown: aligned rows as a table, fixed-width rows as a fence, and the rest as lines of text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from statistics import median

from scoutkit.reading.documents.markup import AMBIGUOUS, MAY_BE_MARKUP, as_line, is_figure
from scoutkit.reading.documents.pdf.aligned import find_tables
from scoutkit.reading.documents.pdf.columns import Rows
from scoutkit.reading.documents.pdf.drawing import Rule
from scoutkit.reading.documents.pdf.phrases import row_text
from scoutkit.reading.documents.pdf.table import Table

# The marks for struck text and for a fraction are ours.
_LITERAL = re.compile(rf"(\$\\frac[^$]*\$|~~(?!~))|{AMBIGUOUS}")
_BROKEN_WORD = re.compile(r"(?<![\w-])([^\W\d_]{2,})-\n([a-zß-ÿа-я]+)(\S*) ?\n?")
_MIN_TYPED_FIGURES = 30


def blocks_of(rows: Rows, level: list[Rule], heading_of: Callable[[str], str]) -> Iterator[str | Table]:
    """`heading_of` gives the Markdown of a line that is a heading, and nothing for any other."""
    pitches = _pitches(rows)
    done = 0
    for start, end, table in find_tables(rows, level):
        cells = [cell for row in table.rows for cell in row]
        is_code = sum(map(bool, pitches[start:end])) >= 0.7 * (end - start)
        if not is_code or sum(map(is_figure, cells)) >= max(_MIN_TYPED_FIGURES, 0.7 * len(cells)):
            yield from _code_and_text(rows[done:start], pitches[done:start], heading_of)
            yield table
            done = end
    yield from _code_and_text(rows[done:], pitches[done:], heading_of)


def literal(text: str) -> str:
    """The page's own characters cannot pass for Markdown."""
    if MAY_BE_MARKUP.search(text):
        text = _LITERAL.sub(lambda mark: mark[1] or f"\\{mark[0]}", text)
    return text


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
        pieces.append(as_line(literal(line)))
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
