"""Cuts a document into passages that follow its structure."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scoutkit.text.sections import Placed, leads_on, placed_blocks
from scoutkit.text.sentences import sentence_spans

MAX_PASSAGE_CHARS = 2400
PIECE_CHARS = 800  # of a block too long to be one passage
MIN_PASSAGE_CHARS = 120


@dataclass(frozen=True)
class Passage:
    """`text` is exactly the page's text from `start` on, and `heading` is its path of headings, then its `term`.

    Where a table or code had to be cut, `opening` and `closing` give the head or the fence that `text` lacks.
    """

    text: str
    start: int
    heading: str
    score: float = 0
    opening: str = ""
    closing: str = ""
    term: str = ""

    @property
    def shown(self) -> str:
        return f"{self.opening}{self.text}{self.closing}"

    @property
    def shows_something(self) -> bool:
        """Whether it holds code or a table."""
        return bool(re.search(r"```|~~~|\| ?-{3}", self.shown))


def split_passages(
    text: str, max_chars: int = MAX_PASSAGE_CHARS, since: int = 0, overhead: Callable[[Passage], int] = lambda _: 0
) -> Iterator[Passage]:
    """None is longer than `max_chars` with its overhead. What belongs together stays whole if it fits."""
    for group in _groups(placed_blocks(text)):
        if group[-1].block.end > since:
            room = min(MAX_PASSAGE_CHARS, max_chars - overhead(Passage("", group[-1].block.end, group[-1].section)))
            yield from _fitted(text, group, room, since)


def break_before(text: str, earliest: int, latest: int) -> int:
    """The best place to cut between two offsets: after a paragraph, a line, a sentence or a word."""
    for mark in ("\n\n", "\n"):
        if (at := text.rfind(mark, earliest, latest)) >= 0:
            return at + len(mark)
    starts = [earliest + start for start, _ in sentence_spans(text[earliest:latest])][1:]
    return (starts or [gap.end() for gap in re.compile(r"\s|[，、；]").finditer(text, earliest, latest)] or [latest])[
        -1
    ]


def _groups(placed: Sequence[Placed]) -> Iterator[list[Placed]]:
    group: list[Placed] = []
    for each in placed:
        if group and not _belongs(each, group):
            yield group
            group = []
        group.append(each)
    if group:
        yield group


def _belongs(each: Placed, group: list[Placed]) -> bool:
    block, last = each.block, group[-1]
    if each.is_title:
        return last.is_title and block.kind != "heading"
    if last.is_title or block.kind in ("row", "code") or (last.block.kind == "paragraph" and leads_on(last.block)):
        return True
    if block.depth and last.block.depth and (each.lead_in or not block.opens_item or block.depth > 1):
        return True
    # The short paragraphs of one entry say little apart.
    is_small = bool(each.term) or last.block.end - group[0].block.start < MIN_PASSAGE_CHARS
    return is_small and block.end - group[0].block.start <= PIECE_CHARS


def _fitted(text: str, group: list[Placed], room: int, since: int) -> Iterator[Passage]:
    """A group that is too long is cut between its blocks, and a block only if it is too long by itself."""
    group = [each for each in group if each.block.end > since]
    fits = group[-1].block.end - group[0].block.start <= room
    limit = room if fits else min(room, 2 * PIECE_CHARS)
    first = 0
    while first < len(group):
        opening, begin = _table_head(text, group[first], room), max(since, group[first].block.start)
        last = first
        while last + 1 < len(group) and len(opening) + group[last + 1].block.end - begin <= limit:
            last += 1
        # A title or a table's head is never left at the end, apart from what it introduces.
        while last + 1 < len(group) and last >= first and (group[last].is_title or group[last].block.kind == "head"):
            last -= 1
        if last >= first:
            own = group[last]
            whole = Passage(text[begin : own.block.end], begin, own.section, opening=opening, term=own.term)
            yield from [whole] if len(whole.shown) <= room else _pieces(text, whole, group[last], room)
        elif group[first].block.kind == "head" and not _table_head(text, group[first + 1], room):
            yield from _pieces(text, Passage(text[begin : group[first].block.end], begin, ""), group[first], room)
        first = max(last, first) + 1


def _table_head(text: str, row: Placed, room: int) -> str:
    if row.head is None:
        return ""
    head = text[row.head.start : text.find("\n", row.head.end + 2) + 1]
    return head if len(head) <= room // 2 else ""


def _pieces(text: str, whole: Passage, placed: Placed, room: int) -> Iterator[Passage]:
    fence = placed.block.fence if 4 * len(placed.block.fence) < room - 10 else ""
    opening, closing = (f"{fence}\n", f"\n{fence[: len(fence) - len(fence.lstrip('`~'))]}") if fence else ("", "")
    begin, end = whole.start, whole.start + len(whole.text)
    limit = min(PIECE_CHARS, room - len(opening + closing + whole.opening))
    while begin < end and limit > 0:
        cut = end
        if end - begin > limit:
            # Even pieces, so that no scrap is left at the end.
            size = math.ceil((end - begin) / math.ceil((end - begin) / limit))
            cut = break_before(text, begin + size // 2, begin + min(limit, size * 5 // 4))
        if piece := text[begin:cut].rstrip():
            before = whole.opening + (opening if begin > placed.block.start else "")
            yield replace(whole, text=piece, start=begin, opening=before, closing=closing if cut < end else "")
        begin = cut
