"""What the words in class names, in text and in headings suggest about a block."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from scoutkit.extract.content.layout import Layout
from scoutkit.extract.html.outline import Element

Columns = dict[str, list[float]]

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_TEXT_WORD = re.compile(r"[a-z]+|[©$€£|%?@»›→]")
_OPENING_CHARS = 80
_WRAPS_THE_PAGE = 0.85


def name_words(element: Element) -> list[str]:
    return [f"<{element.tag}", *map(str.lower, _NAME_WORD.findall(element.names))]


def opening_words(text: str) -> list[str]:
    return _TEXT_WORD.findall(text[:_OPENING_CHARS].lower())


def is_telling(layout: Layout, element: Element) -> bool:
    """The names of a wrapper around the whole page, such as "has-sidebar", say nothing of what is in it."""
    return layout.size((element.first, max(element.first, element.last))) < _WRAPS_THE_PAGE * layout.total


@dataclass(frozen=True)
class Vocabulary:
    """Each word's lean: above zero towards content, below zero away from it."""

    names: Mapping[str, float]
    text: Mapping[str, float]
    headings: Mapping[str, float]

    def measure(self, layout: Layout) -> Columns:
        openings = [opening_words(block.text) for block in layout.blocks]
        leans = [[lean for lean in map(self.text.get, words) if lean] or [0] for words in openings]
        text = [sum(each) / len(each) for each in leans]
        sums = layout.sums_before(text)
        headings = {
            first: [lean for lean in map(self.headings.get, openings[first]) if lean] or [0]
            for first, _ in set(layout.sections)
        }
        heading = {first: min(each) + max(each) for first, each in headings.items()}
        past_top = [heading[first] if first > layout.top else 0 for first, _ in layout.sections]
        return self._measure_names(layout) | {
            "text_lean": text,
            "text_lowest": list(map(min, leans)),
            "text_lean_near": layout.means(sums, layout.rings[0]),
            "text_lean_around": layout.means(sums, layout.rings[1]),
            # Once "Related posts" or "Comments" has been passed, what follows is seldom content.
            "heading_lowest_yet": list(accumulate(past_top, min)),
            "text_lean_template": layout.template_means(text),
            "heading_lean": [heading[first] for first, _ in layout.sections],
        }

    def _measure_names(self, layout: Layout) -> Columns:
        known: dict[tuple[str, str], tuple[float, float, float]] = {}
        # Along the path from the root: the lowest lean, the highest, the sum, and a sum that favours near elements.
        paths: dict[Element | None, tuple[float, float, float, float]] = {None: (0, 0, 0, 0)}
        for element in layout.elements:
            if not is_telling(layout, element):
                paths[element] = paths[element.parent]
                continue
            key = (element.tag, element.names)
            if key not in known:
                leans = [lean for lean in map(self.names.get, name_words(element)) if lean] or [0]
                known[key] = (min(leans), max(leans), sum(leans) / len(leans))
            low, high, mean = known[key]
            lowest, highest, total, near = paths[element.parent]
            paths[element] = (min(lowest, low), max(highest, high), total + mean, near * 0.6 + mean)
        columns = zip(*[paths[block.element] for block in layout.blocks], strict=True)
        return dict(zip(("name_lowest", "name_highest", "name_total", "name_near"), map(list, columns), strict=True))
