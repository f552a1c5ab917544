"""The numbers of clauses and list items, which a file does not store but counts as it is shown."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from scoutkit.reading.documents.numerals import spelled
from scoutkit.reading.documents.office.pieces import Piece


class Level(NamedTuple):
    style: str = "bullet"  # or one of "1", "01", "a", "A", "i", "I" and ""
    pattern: str = ""  # such as "%1.%2."
    start: int = 1


class Counters:
    def __init__(self) -> None:
        self._counts: dict[Hashable, dict[int, int]] = defaultdict(dict)

    def restart(self, series: Hashable, depth: int, number: int) -> None:
        self._counts[series][depth] = number - 1

    def label(self, series: Hashable, levels: Sequence[Level], depth: int) -> str:
        """Count one more item at this depth, from 0. A bullet's label is "•"."""
        counts = self._counts[series]
        level = levels[depth] if depth < len(levels) else Level()
        counts[depth] = counts.get(depth, level.start - 1) + 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def number(mark: re.Match[str]) -> str:
            at = min(int(mark[1]) - 1, depth)
            return spelled(counts.get(at, levels[at].start), levels[at].style)

        return "•" if level.style == "bullet" else re.sub(r"%([1-9])", number, level.pattern).strip()


def item(html: str, label: str, depth: int) -> Piece:
    """Markdown can number only as "1.", so any other label is written out."""
    if re.fullmatch(r"\d{1,6}\.", label):
        return Piece(html, "ol", depth, int(label[:-1]))
    return Piece(html if label in ("•", "") else f"{label.replace('<', '&lt;')} {html}", "ul", depth)
