"""Tables with few lines or none. The body gives the columns, and then the heads are placed over them."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scoutkit.reading.documents.markup import is_figure, starts_with_header
from scoutkit.reading.documents.pdf.columns import Rows, Span, merged_spans
from scoutkit.reading.documents.pdf.drawing import Box, Rule
from scoutkit.reading.documents.pdf.heads import head_rows
from scoutkit.reading.documents.pdf.phrases import LIST_MARK, Phrase, rows_of
from scoutkit.reading.documents.pdf.table import CAPTION, Line, Table, is_ruled_between, rows_of_lines
from scoutkit.reading.documents.pdf.words import Word

# An equation's number, or the kind of a definition in a manual.
_NO_CELL = re.compile(r"^\(\d+(?:\.\d+)?[a-z]?\)$|^\[[A-Z][a-z ]+\]$")
_THOUSANDS = re.compile(r"[^\w]{0,2}\d{1,3} \d{3}(?:[.,]\d+)?\W?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?\W?")
_TYPED_RULE = re.compile(r"[-_=–—+ ]{12,}")
_MATHS = re.compile("[=\ufffd∑∫]|_[(a-z]\\b")
_MAX_COLUMNS = 40
_MAX_HEAD_LINES = 7
_MAX_LONE_LINES = 5
_MIN_FILLED, _SURE_FILLED = 0.4, 0.6  # shares of the cells
_MAX_STEP = 3.4  # in units of the font's size


@dataclass
class _Body:
    start: int
    end: int
    spans: list[Span]


def find_tables(rows: Rows, level: Sequence[Rule]) -> list[tuple[int, int, Table]]:
    """Each table with the rows that it takes. A large one goes first, since a small one above it may be its head."""
    rows = [_in_cells(row) for row in rows]
    level = [*level, *(Rule(p.y + p.size / 4, p.left, p.right) for row in rows for p in row if _is_rule([p]))]
    found: list[tuple[int, int, Table]] = []
    taken: set[int] = set()
    for body in sorted(_bodies(rows), key=lambda body: (body.start - body.end) * len(body.spans)):
        end = next((at for at in range(body.start, body.end) if at in taken), body.end)
        start = _top(rows, body, taken, level)
        heads, rest = (
            [row for row in part if not _is_rule(row)] for part in (rows[start : body.start], rows[body.start : end])
        )
        if len(rest) > 1 and (table := _table(heads + rest, len(heads), level)):
            found.append((start, end, table))
            taken.update(range(start, end))
    return sorted(found, key=lambda each: each[0])


def _is_rule(row: list[Phrase]) -> bool:
    return all(not phrase.words[0].text[:1].isalnum() and _TYPED_RULE.fullmatch(phrase.text) for phrase in row)


def _in_cells(row: list[Phrase]) -> list[Phrase]:
    """Figures may stand a single space apart, or after a row of dots, and still be cells of their own."""
    cells = []
    for phrase in row:
        words = phrase.words
        count = next((at for at, word in enumerate(reversed(words)) if not is_figure(word.text)), len(words))
        has_dots = words[max(0, len(words) - count - 1)].text.endswith("....")
        if len(words) < 2 or not (has_dots or count == len(words) or count > 3):
            cells.append(phrase)
            continue
        label = [word for word in words[: len(words) - count] if word.text.strip(".")]
        groups: list[list[Word]] = [label] if label else []
        for before, word in pairwise([None, *words[len(words) - count :]]):
            assert word
            is_near = before and word.left - before.right < 0.4 * word.size
            if (
                before
                and is_near
                and (not word.after_space or word.size != before.size or _is_one_number(before, word))
            ):
                groups[-1].append(word)
            else:
                groups.append([word])
        cells += [phrase.part(group) for group in groups]
    return cells or row


def _is_one_number(before: Word, word: Word) -> bool:
    return bool(_THOUSANDS.fullmatch(f"{before.text} {word.text}")) or word.text[0] in "([±" or before.text[-1] in ",-–"


def take_heads(table: Table, phrases: list[Phrase], level: Sequence[Rule]) -> list[Phrase]:
    """Gives a ruled table the heads that stand above its frame. The other phrases are returned."""
    box, lines = table.box, list[list[Phrase]]()
    near = [p for p in phrases if box.top < p.y < box.top + 7 * p.size and p.left < box.right and box.left < p.right]
    for row in reversed(rows_of(near)):
        is_far = row[0].y - (lines[0][0].y if lines else box.top) > 2.5 * row[0].size
        if is_far or len(row) < 2 or CAPTION.match(row[0].text) or _is_data(row):
            break
        lines.insert(0, row)
    if lines:
        head, is_unsure = head_rows(lines, table.spans, level)
        table.rows, table.has_header, table.is_unsure = head + table.rows, True, table.is_unsure or is_unsure
    taken = {id(word) for row in lines for phrase in row for word in phrase.words}
    return [phrase for phrase in phrases if id(phrase.words[0]) not in taken]


def _bodies(rows: Rows) -> Iterator[_Body]:
    at = 0
    while at < len(rows):
        body = _grown(rows, at) if len(rows[at]) > 1 and not _NO_CELL.search(rows[at][-1].text) else None
        if body and body.end > at + 1:
            yield body
        at = body.end if body else at + 1


def _grown(rows: Rows, start: int) -> _Body:
    """Down to the last row that fits the columns. A lone label may reach into the next one."""
    body = _Body(start, start + 1, _spans(rows[start]))
    for at in range(start + 1, len(rows)):
        row, step, spans = rows[at], (rows[at - 1][0].y - rows[at][0].y) / rows[at][0].size, body.spans
        crossed = max(sum(p.left < right and left < p.right for left, right in spans) for p in row)
        if step > _MAX_STEP or at - body.end >= _MAX_LONE_LINES or CAPTION.match(row[0].text):
            break
        if _is_rule(row):
            continue
        if len(row) == 1:
            if crossed > 1 and (row[0].right > spans[-1][0] or row[0].left > spans[0][1]):
                break
            is_wrapped = row[0].left > spans[0][1] or row[0].text[0].islower() or step < 0.75
            body.end += at == body.end and is_wrapped and step < 1.5 and crossed == 1
            continue
        wider = merged_spans([*spans, *_spans(row)])
        if crossed > 1 or len(wider) < len(row):
            break
        body.end, body.spans = at + 1, wider
    return body


def _spans(row: Sequence[Phrase]) -> list[Span]:
    return [(phrase.left, phrase.right) for phrase in row]


def _top(rows: Rows, body: _Body, taken: set[int], level: Sequence[Rule]) -> int:
    """Heads stand close above the body, and clear of the labels' column or within it."""
    (left, stub_end), second, right = body.spans[0], body.spans[1], body.spans[-1][1]
    top = body.start
    across = [rule for rule in level if rule.covers(stub_end) and rule.covers(body.spans[-1][0])]
    has_head = not _is_data(rows[top])
    for at in reversed(range(max(0, body.start - _MAX_HEAD_LINES), body.start)):
        row, below, size = rows[at], rows[at + 1][0], rows[at][0].size
        is_outside = row[0].left < left - 4 * size or row[-1].right > right + 6 * size
        is_prose = any(p.left < stub_end - size and p.right > (second[0] + second[1]) / 2 for p in row)
        is_roofed = has_head and len(row) == 1 and is_ruled_between(row[0].y, below.y, second[0], across)
        is_far = row[0].y - below.y > (2.3 if has_head else _MAX_STEP) * size
        if _is_rule(row):
            continue
        # Whatever stands in several columns over the body's own rule is its head, even if it is figures.
        is_first_head = not has_head and len(row) > 1 and is_ruled_between(row[0].y, rows[top][0].y, second[0], across)
        is_other = is_prose or (_is_data(row) and not has_head)
        if at in taken or is_outside or is_far or CAPTION.match(row[0].text) or (is_other and not is_first_head):
            break
        if is_roofed and not is_ruled_between(row[0].y + 1.6 * size, row[0].y, second[0], across):
            break
        if row[-1].right > second[0] and row[-1].left > stub_end - size:
            top, has_head = at, True
    return top


def _is_data(row: Sequence[Phrase]) -> bool:
    """A label and figures that are not years."""
    figures = sum(is_figure(phrase.text) and not _YEAR.fullmatch(phrase.text) for phrase in row[1:])
    return figures > 0 and figures * 3 >= len(row) - 1


def _table(rows: Rows, heads: int, level: Sequence[Rule]) -> Table | None:
    """The first `heads` rows are heads, and so may the next ones be."""
    heads = _head_count(rows, heads, level)
    full = [row for row in rows[heads:] if len(row) > 1]
    if not full or len(full) + bool(heads) < (2 if max(map(len, full)) > 2 else 3):
        return None
    spans = _columns(full, rows[:heads])
    if not 1 < len(spans) <= min(_MAX_COLUMNS, 2 * max(map(len, rows))):
        return None
    starts = [left - 0.01 for left, _ in spans]
    lines = []
    for row in rows[heads:]:
        cells = [""] * len(spans)
        for phrase in row:
            at = max(0, bisect(starts, phrase.left) - 1)
            at += at + 1 < len(spans) and phrase.left > spans[at][1] and phrase.right > spans[at + 1][0]
            cells[at] = f"{cells[at]} {phrase.text}".strip().removesuffix(" …")
        lines.append(Line(cells, row[0].y, row[0].size, row[0].left))
    ruled = [False, *(is_ruled_between(a.y, b.y + b.size / 2, spans[1][0] + 1, level) for a, b in pairwise(lines))]
    body = rows_of_lines(lines, ruled)
    if _is_text(body, rows) or len(body) + bool(heads) < 2:
        return None
    head, is_unsure = head_rows(rows[:heads], spans, level)
    box = Box(spans[0][0], rows[-1][0].y, spans[-1][1], rows[0][0].y + rows[0][0].size)
    filled = sum(bool(cell) for row in body for cell in row) / (len(body) * len(spans))
    if filled < _MIN_FILLED:
        return None
    return Table(
        head + body,
        box,
        spans,
        is_unsure or filled < _SURE_FILLED,
        has_header=True if head else starts_with_header(body),
    )


def _head_count(rows: Rows, known: int, level: Sequence[Rule]) -> int:
    """The heads end at a line across the table, or else at the first row with a label and figures."""
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    size, most = rows[0][0].size, min(len(rows) - 1, known + 4)
    across = [rule for rule in level if rule.covers(left + size, size) and rule.covers(right - size, size)]
    labelled = (
        at for at in range(known, most + 1) if _is_data(rows[at]) and rows[at][0].left < left + (right - left) / 5
    )
    data = next(labelled, None)
    for at in range(max(1, known), (most if data is None else data) + 1):
        if is_ruled_between(rows[at - 1][0].y, rows[at][0].y + size / 2, (left + right) / 2, across):
            return at
    count = known if data is None else data
    while count and len(rows[count - 1]) == 1 and rows[count - 1][0].left < left + size:  # the title of a group of rows
        count -= 1
    return count


def _columns(body: Rows, heads: Rows) -> list[Span]:
    """Text set to the left and figures set to the right may be one column, and so are a currency's sign and its sum."""
    spans = merged_spans([span for row in body for span in _spans(row)])
    for phrase in heads[-1] if heads and len(heads[-1]) > len(spans) else ():  # A column may be empty.
        if not any(phrase.left < right + phrase.size and left - phrase.size < phrase.right for left, right in spans):
            spans = sorted([*spans, (phrase.left, phrase.right)])
    rows = [*body, *heads[-1:]]
    for at in reversed(range(len(spans) - 1)):
        one, other = (
            {n: p.text for n, row in enumerate(rows) for p in row if p.left < right and left < p.right}
            for left, right in spans[at : at + 2]
        )
        is_sign = {text for n, text in one.items() if n < len(body)} <= set("$€£¥") and min(one, default=0) < len(body)
        if is_sign or (at and one.keys().isdisjoint(other)):
            spans[at : at + 2] = [(spans[at][0], spans[at + 1][1])]
    return spans


def _is_text(body: list[list[str]], rows: Rows) -> bool:
    """A list, a table of contents, a formula, or prose with wide spaces."""
    full = [row for row in rows if len(row) > 1]
    marked = sum(len(row) == 2 and _is_mark(row[0].text, row[1].text) for row in full)
    formulas = sum(any(_MATHS.search(phrase.text) for phrase in row) for row in rows)
    figures = sum(is_figure(phrase.text) for row in full for phrase in row)
    has_leaders = sum("…" in " ".join(row[:-1]) for row in body) * 2 > len(body) and len(body[0]) < 4
    if marked * 2 >= len(full) or has_leaders or (formulas * 2 >= len(rows) and figures < len(rows)):
        return True
    return sum(map(all, body)) < 2 if len(body[0]) == 2 else len(full) < len(rows) / 3


def _is_mark(first: str, rest: str) -> bool:
    return bool(LIST_MARK.fullmatch(first)) or not any(map(str.isalnum, first)) or (len(first) < 4 and len(rest) > 60)
