"""One rule follows the choice of blocks: a structure is shown whole, because one with holes in it misleads."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, pairwise

from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.content.speakers import speakers
from scoutkit.reading.documents.html import tree as o

FURNITURE = o.NAV | o.FOOTER | o.ASIDE | o.DIALOG

_WHOLE_TAGS = frozenset(["table", "ul", "ol", "dl", "blockquote", "p"])
_MAX_GAP_BLOCKS = 3
_MAX_TEMPLATES = 4  # A list with more kinds of block than this is a row of cards.


def made_whole(grouping: Grouping, kept: Sequence[bool], chances: Sequence[float]) -> list[bool]:
    """The kept blocks, the rest of their series, tables, lists and text, and their notes, speakers and headings."""
    whole = list(kept)
    if any(kept):
        for missing in (partial(_series, chances=chances), _tables_and_lists, _running_text, _notes, speakers):
            for at in list(missing(grouping, whole)):
                whole[at] = True
        _settle_headings(grouping, whole, chances)
    return whole


def _series(grouping: Grouping, kept: Sequence[bool], chances: Sequence[float]) -> Iterator[int]:
    """The last few paragraphs, posts or cards of one template, when nearly all of them are kept."""
    shares = grouping.template_means(kept)
    return (at for at, share in enumerate(shares) if share >= 0.85 and chances[at] > 0.2 and not grouping.linked[at])


def _tables_and_lists(grouping: Grouping, kept: Sequence[bool]) -> Iterator[int]:
    """Those that are mostly kept, or that a kept line introduces with a colon."""
    sums = grouping.sums_before(kept)
    lays_out: set[o.Element | None] = set()
    for element in reversed(grouping.elements):
        if element in lays_out or element.tag in ("table", "article") or element.heading:
            lays_out.add(element.parent)
        if element.tag not in _WHOLE_TAGS or element in lays_out:
            continue
        first, last = grouping.span(element)
        if element.tag != "table" and len(set(grouping.templates[first:last])) > _MAX_TEMPLATES:
            continue
        is_introduced = first and kept[first - 1] and grouping.blocks[first - 1].text.endswith((":", "："))
        if grouping.means(sums, [(first, last)])[0] >= 0.5 or (is_introduced and not element.flags & FURNITURE):
            yield from range(first, last)


def _running_text(grouping: Grouping, kept: Sequence[bool]) -> Iterator[int]:
    """Code near kept text, and a few paragraphs between two kept ones of the same parent. A link must be a sentence."""
    blocks = grouping.blocks
    yield from (
        at for at, each in enumerate(blocks) if each.element.flags & o.PRE and any(kept[max(0, at - 3) : at + 4])
    )
    for before, after in pairwise(compress(range(len(kept)), kept)):
        if not 1 < after - before <= _MAX_GAP_BLOCKS + 1:
            continue
        parent = _paragraph_of(blocks[before]).parent
        for at in range(before + 1, after) if parent is _paragraph_of(blocks[after]).parent else ():
            own, is_sentence = _paragraph_of(blocks[at]), blocks[at].text.endswith((".", "。"))
            is_inside = own.tag == "p" and parent in list(own.lineage())[1 : 3 if is_sentence else 2]
            if is_inside and not own.flags & FURNITURE and (is_sentence or grouping.linked[at] < 0.5):
                yield at


def _paragraph_of(block: o.Block) -> o.Element:
    return next((each for each in block.element.lineage() if each.tag == "p"), block.element)


def _notes(grouping: Grouping, _: Sequence[bool]) -> Iterator[int]:
    """A footnote may take back what its sentence says. One in the page's own footer is small print."""
    return (at for at, block in enumerate(grouping.blocks) if block.element.flags & (o.NOTE | FURNITURE) == o.NOTE)


def _settle_headings(grouping: Grouping, kept: list[bool], chances: Sequence[float]) -> None:
    """A heading goes with what stands under it. The page's own title always stays."""
    kept_templates = set(compress(grouping.templates, kept))
    for at in reversed(range(len(kept) - 1)):
        element = grouping.blocks[at].element
        if element.heading and kept[at + 1] and not element.flags & FURNITURE:
            kept[at] |= (grouping.templates[at] in kept_templates and not element.href) or chances[at] > 0.5
    for at in reversed(range(len(kept))):
        if kept[at] and not grouping.blocks[at].element.heading:
            kept[at + 1 :] = [False] * (len(kept) - at - 1)
            break
    top = grouping.top
    kept[top] |= grouping.blocks[top].element.heading == 1 and grouping.like_title[top] > 0.3
