"""What the words in class names, in text and in headings suggest about a block."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.html.tree import Element

Columns = dict[str, list[float]]

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_TEXT_WORD = re.compile(r"[a-z]+|[©$€£|%?@»›→]")
_OPENING_CHARS = 80


def name_words(element: Element) -> list[str]:
    return [f"<{element.tag}", *map(str.lower, _NAME_WORD.findall(element.names))]


def opening_words(text: str) -> list[str]:
    return _TEXT_WORD.findall(text[:_OPENING_CHARS].lower())


@dataclass(frozen=True)
class Vocabulary:
    """Each word's lean: above zero towards content, below zero away from it."""

    names: Mapping[str, float]
    text: Mapping[str, float]
    headings: Mapping[str, float]

    def measure(self, grouping: Grouping) -> Columns:
        text = []
        for block in grouping.blocks:
            leans = [*filter(None, map(self.text.get, opening_words(block.text)))] or [0]
            text.append(sum(leans) / len(leans))
        sums = grouping.sums_before(text)
        headings = {
            first: [*filter(None, map(self.headings.get, opening_words(grouping.blocks[first].text)))] or [0]
            for first, _ in set(grouping.sections)
        }
        heading = {first: min(each) + max(each) for first, each in headings.items()}
        past_top = [heading[first] if first > grouping.top else 0 for first, _ in grouping.sections]
        names = self._measure_names(grouping)
        name_sums = grouping.sums_before(names["name_total"])
        return names | {
            "name_above_usual": [total - name_sums[-1] / grouping.total for total in names["name_total"]],
            "name_around": grouping.means(name_sums, grouping.rings[1]),
            "name_before": [0, *names["name_near"][:-1]],
            "name_after": [*names["name_near"][1:], 0],
            "text_lean": text,
            "text_lean_section": grouping.means(sums, grouping.sections),
            "text_lean_near": grouping.means(sums, grouping.rings[0]),
            "text_lean_around": grouping.means(sums, grouping.rings[1]),
            # Once "Related posts" or "Comments" has been passed, what follows is seldom content.
            "heading_lowest_yet": list(accumulate(past_top, min)),
            "text_lean_template": grouping.template_means(text),
            "heading_lean": [heading[first] for first, _ in grouping.sections],
        }

    def _measure_names(self, grouping: Grouping) -> Columns:
        known: dict[tuple[str, str], tuple[float, float, float]] = {}
        # Along the path from the root: the lowest lean, the highest, the sum, and a sum that favours near elements.
        paths: dict[Element | None, tuple[float, float, float, float]] = {None: (0, 0, 0, 0)}
        for element in grouping.elements:
            if element in grouping.wrappers:
                paths[element] = paths[element.parent]
                continue
            key = (element.tag, element.names)
            if key not in known:
                leans = [*filter(None, map(self.names.get, name_words(element)))] or [0]
                known[key] = (min(leans), max(leans), sum(leans) / len(leans))
            low, high, mean = known[key]
            lowest, highest, total, near = paths[element.parent]
            paths[element] = (
                low if low < lowest else lowest,
                high if high > highest else highest,
                total + mean,
                near * 0.6 + mean,
            )
        columns = zip(*[paths[block.element] for block in grouping.blocks], strict=True)
        return dict(zip(("name_lowest", "name_highest", "name_total", "name_near"), map(list, columns), strict=True))
