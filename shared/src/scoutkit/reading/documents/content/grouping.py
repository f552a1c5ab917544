"""How the blocks of a page are sized and grouped."""

import re
from collections.abc import Sequence
from itertools import accumulate, compress, pairwise

from scoutkit.reading.documents.html.tree import FOOTER, LINK, NAV, Block, Element, Tree
from scoutkit.reading.documents.word_count import word_count

Span = tuple[int, int]

_WRAPS_THE_PAGE = 0.85
_WORD = re.compile(r"\w+")
_TOP_BONUS = {0: -0.6, 1: 0.5}  # by heading level
_NO_DIGITS = str.maketrans("", "", "0123456789")


def flagged_share(block: Block, flag: int) -> float:
    if block.element.flags & flag:
        return 1
    if len(block.runs) == 1:
        return 0
    return min(1, sum([len(text.strip()) for text, element in block.runs if element.flags & flag]) / len(block.text))


class Grouping:
    def __init__(self, tree: Tree) -> None:
        # A run of menu links is judged as one block, its first. That saves a quarter of the work on a usual page.
        starts = _starts_a_block(tree.blocks)
        self._merged_at = [0, *accumulate(starts)]
        self._page_blocks = tree.blocks
        blocks = self.blocks = list(compress(tree.blocks, starts))
        title = set(_WORD.findall(f"{tree.title} {tree.meta.get('og:title', '')}".lower()))
        self.like_title = [
            len(title.intersection(each.text[:200].lower().split())) / (len(title) + 1) for each in blocks
        ]
        # The block most likely to be the main heading.
        self.top = max(
            range(len(blocks)), key=lambda at: self.like_title[at] + _TOP_BONUS.get(blocks[at].element.heading, 0)
        )
        self.words = [0] * len(blocks)
        for at, block in zip(self._merged_at[1:], tree.blocks, strict=True):
            self.words[at - 1] += word_count(block.text)
        self.words_before = [0, *accumulate(self.words)]
        self.total = self.words_before[-1]
        self.linked = [flagged_share(block, LINK) for block in blocks]
        # Every element that holds text, parents before their children.
        self.elements = _elements_of(blocks)
        self._spans = [(self._merged_at[element.first], self._merged_at[element.last]) for element in self.elements]
        self._sizes = [self.words_before[last] - self.words_before[first] for first, last in self._spans]
        # The names of a wrapper around the whole page, such as "has-sidebar", say nothing of what is in it.
        most = _WRAPS_THE_PAGE * self.total
        self.wrappers = {element for element, size in zip(self.elements, self._sizes, strict=True) if size >= most}
        # For each block, its surroundings from near to far: ancestors of growing size, then its section.
        self.rings = [
            self._ring(2, 0),
            self._ring(4, 40),
            self._ring(8, self.total / 8),
            self._ring(12, self.total / 3),
        ]
        self.sections = self._sections()
        # Blocks that come from one template, such as the titles of all cards, share a number.
        self.templates = self._templates()
        self.template_sizes = self.template_totals([1] * len(blocks))
        self.template_words = self.template_totals(self.words)

    def span(self, element: Element) -> Span:
        """Which of `blocks` an element holds."""
        return self._merged_at[element.first], self._merged_at[element.last]

    def page_blocks(self, kept: Sequence[bool]) -> list[Block]:
        """The blocks of the page that the kept ones stand for."""
        return [block for at, block in zip(self._merged_at[1:], self._page_blocks, strict=True) if kept[at - 1]]

    def merged(self, values: Sequence[float]) -> list[float]:
        """A value for each block of the page as one for each of `blocks`, weighted by words."""
        totals = [0.0] * len(self.blocks)
        for at, block, value in zip(self._merged_at[1:], self._page_blocks, values, strict=True):
            totals[at - 1] += value * word_count(block.text)
        return [total / words for total, words in zip(totals, self.words, strict=True)]

    def size(self, span: Span) -> int:
        return self.words_before[span[1]] - self.words_before[span[0]]

    def sums_before(self, values: Sequence[float]) -> list[float]:
        """Running totals of a value, weighted by words."""
        return [0, *accumulate([value * words for value, words in zip(values, self.words, strict=True)])]

    def means(self, sums: Sequence[float], spans: Sequence[Span]) -> list[float]:
        before = self.words_before
        return [(sums[last] - sums[first]) / (before[last] - before[first] or 1) for first, last in spans]

    def template_totals(self, values: Sequence[float]) -> list[float]:
        totals = dict.fromkeys(self.templates, 0.0)
        for template, value in zip(self.templates, values, strict=True):
            totals[template] += value
        return [totals[template] for template in self.templates]

    def template_means(self, values: Sequence[float]) -> list[float]:
        return [total / size for total, size in zip(self.template_totals(values), self.template_sizes, strict=True)]

    def _ring(self, min_blocks: int, min_words: float) -> list[Span]:
        spans: dict[Element | None, Span] = {None: (0, len(self.blocks))}
        for element, span, size in zip(self.elements, self._spans, self._sizes, strict=True):
            spans[element] = span if size >= min_words and span[1] - span[0] >= min_blocks else spans[element.parent]
        return [spans[block.element] for block in self.blocks]

    def _sections(self) -> list[Span]:
        starts = [at for at, block in enumerate(self.blocks) if block.element.heading or not at]
        return [span for span in pairwise([*starts, len(self.blocks)]) for _ in range(*span)]

    def _templates(self) -> list[int]:
        numbers: dict[object, int] = {}
        first_classes: dict[str, str] = {}
        paths: dict[Element | None, int] = {None: -1}
        for element in self.elements:
            if (first_class := first_classes.get(element.names)) is None:
                first_class = first_classes[element.names] = element.names.partition(" ")[0].translate(_NO_DIGITS)
            paths[element] = numbers.setdefault((paths[element.parent], element.tag, first_class), len(numbers))
        return [paths[block.element] for block in self.blocks]


def _starts_a_block(blocks: Sequence[Block]) -> list[bool]:
    flags = [0 if block.element.heading else block.element.flags for block in blocks]
    return [not (own == before and own & LINK and own & (NAV | FOOTER)) for before, own in pairwise([0, *flags])]


def _elements_of(blocks: Sequence[Block]) -> list[Element]:
    seen: dict[Element, None] = {}
    for block in blocks:
        fresh = []
        element: Element | None = block.element
        while element is not None and element not in seen:
            fresh.append(element)
            element = element.parent
        for element in reversed(fresh):
            seen[element] = None
    return list(seen)
