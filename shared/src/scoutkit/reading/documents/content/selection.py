"""Chooses the blocks that make up a page's main content."""

import re
from collections.abc import Sequence
from operator import mul

from scoutkit.reading.documents.content.articles import story
from scoutkit.reading.documents.content.features import describe_blocks
from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.content.manuals import is_manual, whole_body
from scoutkit.reading.documents.content.model import content_chances
from scoutkit.reading.documents.content.structures import FURNITURE, made_whole
from scoutkit.reading.documents.html import tree as o
from scoutkit.reading.documents.html.linked_data import Item

# Beyond this, the page is one long document with little around it, and the classifier would only cost time.
MAX_CLASSIFIED_BLOCKS = 10_000
# Leaving out an answer does more harm than letting a stray line in, so the cut is set below the best for F1.
LENIENCY = 0.9
# When the best F1 in reach is this low, the classifier has recognised nothing as content.
MIN_CONFIDENCE = 0.25

_FURNITURE_NAME = re.compile(r"cookie|consent|menu|nav(?!y)|footer|sidebar|advert|newsletter", re.IGNORECASE)
_SHORT_PAGE_WORDS = 100
_TEMPLATE_SHARE = 0.4


def main_content(tree: o.Tree, items: Sequence[Item]) -> list[o.Block]:
    if not tree.blocks:
        return []
    if len(tree.blocks) > MAX_CLASSIFIED_BLOCKS or is_manual(tree):
        return whole_body(tree) or tree.blocks
    grouping = Grouping(tree)
    columns = describe_blocks(grouping, tree, items)
    chances = content_chances(grouping, columns)
    return grouping.page_blocks(
        made_whole(grouping, story(grouping, choose(grouping, chances), chances, columns), chances)
    )


def choose(grouping: Grouping, chances: Sequence[float]) -> list[bool]:
    """The likely blocks."""
    # Blocks of one template mostly share their fate, so each borrows from the others.
    usual = zip(grouping.template_totals(list(map(mul, chances, grouping.words))), grouping.template_words, strict=True)
    chances = [
        chance + _TEMPLATE_SHARE * (expected / words - chance)
        for chance, (expected, words) in zip(chances, usual, strict=True)
    ]
    confidence = _best_f1(grouping, chances)
    # A block raises the expected F1 exactly when its chance is above half of that F1.
    kept = [chance >= confidence / 2 * LENIENCY for chance in chances]
    if confidence < MIN_CONFIDENCE:
        kept = _all_but_furniture(grouping)
    elif _is_bare(grouping):
        kept = [is_kept or is_open for is_kept, is_open in zip(kept, _outside_furniture(grouping), strict=True)]
    return kept


def _best_f1(grouping: Grouping, chances: Sequence[float]) -> float:
    """The highest word F1 to be expected from keeping the likeliest blocks."""
    expected = grouping.sums_before(chances)[-1]
    best = hits = taken = 0.0
    for chance, words in sorted(zip(chances, grouping.words, strict=True), reverse=True):
        hits, taken = hits + chance * words, taken + words
        best = max(best, 2 * hits / (taken + expected))
    return best


def _is_bare(grouping: Grouping) -> bool:
    """A page with next to nothing outside its landmarks, or with no links there, has no more furniture to find."""
    inside = [at for at, block in enumerate(grouping.blocks) if not block.element.flags & FURNITURE]
    return sum(grouping.words[at] for at in inside) < _SHORT_PAGE_WORDS or all(
        grouping.linked[at] < 0.9 for at in inside
    )


def _all_but_furniture(grouping: Grouping) -> list[bool]:
    """Nothing at all, if the page is furniture with a few scraps between: the frame of a page that scripts fill."""
    kept = _outside_furniture(grouping)
    words = grouping.sums_before(kept)[-1]
    is_frame = words < _SHORT_PAGE_WORDS < grouping.total and words < grouping.total / 3
    return [False] * len(kept) if is_frame else kept


def _outside_furniture(grouping: Grouping) -> list[bool]:
    is_furniture: dict[o.Element | None, bool] = {None: False}
    # What holds the main heading is no furniture, even if it is called "has-sidebar".
    top = grouping.blocks[grouping.top].element
    spared = set(top.lineage()) if top.heading == 1 else set()
    for element in grouping.elements:
        is_named = (
            element.tag not in ("html", "body") and element not in spared and _FURNITURE_NAME.search(element.names)
        )
        is_furniture[element] = is_furniture[element.parent] or bool(element.flags & FURNITURE or is_named)
    return [not is_furniture[block.element] for block in grouping.blocks]
