"""Chooses the blocks that make up a page's main content."""

from collections.abc import Sequence

from scoutkit.extract.content.layout import Layout
from scoutkit.extract.content.model import content_chances
from scoutkit.extract.html import outline as o
from scoutkit.extract.html.linked_data import Item

# Beyond this, the page is one long document with little around it, and the classifier would only cost time.
MAX_CLASSIFIED_BLOCKS = 25_000
# Leaving out an answer does more harm than letting a stray line in, so the cut is set below the best for F1.
LENIENCY = 0.95

_FURNITURE = o.NAV | o.FOOTER | o.ASIDE | o.DIALOG
_WHOLE_TAGS = frozenset(["table", "ul", "ol", "dl", "blockquote", "p"])
_SHORT_PAGE_WORDS = 100
_SMALL_GAP_BLOCKS = 3


def main_content(outline: o.Outline, items: Sequence[Item]) -> list[o.Block]:
    if not outline.blocks:
        return []
    if len(outline.blocks) > MAX_CLASSIFIED_BLOCKS:
        return [block for block in outline.blocks if not block.element.flags & _FURNITURE] or outline.blocks
    layout = Layout(outline.blocks)
    return choose(layout, content_chances(layout, outline, items))


def choose(layout: Layout, chances: Sequence[float]) -> list[o.Block]:
    """The likely blocks, and then whatever they need to make sense."""
    cut = _best_cut(layout, chances) * LENIENCY
    kept = [chance >= cut for chance in chances]
    _keep_bare_page(layout, kept)
    _complete_structures(layout, kept)
    _close_gaps(layout, kept)
    _restore_headings(layout, kept, chances)
    return [block for block, is_kept in zip(layout.blocks, kept, strict=True) if is_kept]


def _best_cut(layout: Layout, chances: Sequence[float]) -> float:
    """The chance above which a block raises the expected F1, which is half of the best F1 in reach."""
    expected = layout.sums_before(chances)[-1]
    best = hits = taken = 0.0
    for chance, words in sorted(zip(chances, layout.words, strict=True), reverse=True):
        hits, taken = hits + chance * words, taken + words
        best = max(best, 2 * hits / (taken + expected))
    return best / 2


def _keep_bare_page(layout: Layout, kept: list[bool]) -> None:
    """A page with next to nothing outside its landmarks, or with no links there, has no more furniture to find."""
    inside = [at for at, block in enumerate(layout.blocks) if not block.element.flags & _FURNITURE]
    is_short = sum(layout.words[at] for at in inside) < _SHORT_PAGE_WORDS
    if is_short or not any(layout.linked[at] > 0.9 for at in inside):
        for at in inside:
            kept[at] = kept[at] or not _is_named_as_furniture(layout.blocks[at])


def _is_named_as_furniture(block: o.Block) -> bool:
    names = " ".join(each.names for each in block.element.lineage() if each.tag not in ("body", "html")).lower()
    return any(
        word in names for word in ("cookie", "consent", "menu", "nav", "footer", "sidebar", "advert", "newsletter")
    )


def _complete_structures(layout: Layout, kept: list[bool]) -> None:
    """A table or list with holes in it misleads, so one that is mostly kept is kept whole."""
    sums = layout.sums_before(kept)
    has_nested: set[o.Element | None] = set()
    for element in reversed(layout.elements):
        span = (element.first, element.last)
        if element in has_nested or element.tag in ("table", "article") or element.heading:
            has_nested.add(element.parent)
        if element.tag not in _WHOLE_TAGS or element in has_nested:
            continue
        is_plain = element.tag == "table" or len(set(layout.templates[slice(*span)])) <= 4
        if is_plain and layout.means(sums, [span])[0] >= 0.5:
            kept[slice(*span)] = [True] * (element.last - element.first)


def _close_gaps(layout: Layout, kept: list[bool]) -> None:
    """Code, and short runs of plain paragraphs between kept ones of the same parent, belong to the same text."""
    blocks = layout.blocks
    previous = -1
    for at in [at for at, is_kept in enumerate(kept) if is_kept]:
        if previous >= 0 and at - previous - 1 <= _SMALL_GAP_BLOCKS:
            for between in range(previous + 1, at):
                element = blocks[between].element
                is_sibling = (
                    element.tag == "p"
                    and element.parent is blocks[at].element.parent is blocks[previous].element.parent
                )
                kept[between] = is_sibling and layout.linked[between] < 0.5
        previous = at
    for at, block in enumerate(blocks):
        if block.element.flags & o.PRE and any(kept[max(0, at - 3) : at + 4]):
            kept[at] = True


def _restore_headings(layout: Layout, kept: list[bool], chances: Sequence[float]) -> None:
    for at in reversed(range(len(kept) - 1)):
        element = layout.blocks[at].element
        if element.heading and kept[at + 1] and chances[at] > 0.1 and not element.flags & _FURNITURE:
            kept[at] = True
