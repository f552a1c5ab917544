"""What the classifier knows about each block. Changing anything here calls for training the model again."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from scoutkit.documents.content.layout import Layout, flagged_share
from scoutkit.documents.content.vocabulary import Columns
from scoutkit.documents.html import outline as o
from scoutkit.documents.html.linked_data import Item, kind_of

_LANDMARKS = {
    "nav": o.NAV,
    "header": o.HEADER,
    "footer": o.FOOTER,
    "aside": o.ASIDE,
    "main": o.MAIN,
    "article": o.ARTICLE,
    "form": o.FORM | o.DIALOG,
    "item": o.ITEM,
    "cell": o.CELL,
    "control": o.CONTROL,
    "figure": o.FIGURE | o.QUOTE,
    "unseen": o.FOLDED | o.UNVOICED,
}
_PARTS = {
    "comments": ("comment", "repl", "answer", "message"),
    "reviews": ("review", "testimonial"),
    "cards": ("card", "tile", "teaser"),
    "products": ("product",),
    "asides": ("related", "recommend", "carousel", "slider", "swiper"),
}
_PART_BITS = {word: 1 << bit for bit, words in enumerate(_PARTS.values()) for word in words}
_PART_WORD = re.compile("|".join(_PART_BITS))
_SENTENCE_ENDS = frozenset('.!?。！？।؟:："”)')
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€元円₽]")
_DISCUSSION = re.compile(r"forum|thread|topic|discuss|question|community", re.IGNORECASE)
_PROSE_WORDS = 15


def describe_blocks(layout: Layout, outline: o.Outline, items: Sequence[Item]) -> Columns:
    """Each block by itself, by its surroundings, and by the kind of page."""
    columns = _own(layout)
    columns |= _surroundings(layout, columns) | _position(layout) | _parts(layout)
    return columns | {
        name: [value] * len(layout.blocks) for name, value in _page(layout, outline, items, columns).items()
    }


def _own(layout: Layout) -> Columns:
    blocks = layout.blocks
    texts = [block.text for block in blocks]
    flags = [block.element.flags for block in blocks]
    copies = Counter(texts)
    first_at = {text: at for at, text in reversed(list(enumerate(texts)))}
    columns: Columns = {
        "words": list(layout.words),
        "linked": layout.linked,
        "bold": [flagged_share(block, o.BOLD) for block in blocks],
        "heading": [block.element.heading for block in blocks],
        "paragraph": [block.element.tag == "p" for block in blocks],
        "after_image": [block.after_image for block in blocks],
        "sentence": [text[-1] in _SENTENCE_ENDS for text in texts],
        "cut_short": [text.endswith(("...", "…", "…]", "...]")) for text in texts],
        "like_title": layout.like_title,
        "copies": [copies[text] for text in texts],
        "repeat": [first_at[text] != at for at, text in enumerate(texts)],
    }
    return columns | {f"in_{name}": [each & flag > 0 for each in flags] for name, flag in _LANDMARKS.items()}


def _surroundings(layout: Layout, own: Columns) -> Columns:
    linked = layout.sums_before(layout.linked)
    prose = layout.sums_before(_prose(layout))
    repeats = layout.sums_before([count > 1 for count in own["copies"]])
    on_topic = layout.sums_before(own["like_title"])
    template_size = layout.template_sizes
    largest_template = max(layout.template_words)
    before = layout.words_before
    columns: Columns = {
        "template_size": template_size,
        "template_share": [words / layout.total for words in layout.template_words],
        "template_words": layout.template_means(layout.words),
        "template_linked": layout.template_means(layout.linked),
        "template_repeats": layout.template_means(own["repeat"]),
        "prose_before": [words / (prose[-1] + 1) for words in prose[:-1]],
        "prose_since_top": [(words - prose[layout.top]) / (prose[-1] + 1) for words in prose[:-1]],
        "section_words": list(map(layout.size, layout.sections)),
        "section_linked": layout.means(linked, layout.sections),
        "section_level": [layout.blocks[first].element.heading for first, _ in layout.sections],
        "linked_since_top": [abs(words - linked[layout.top]) for words in linked[:-1]],
        "template_rank": [words / largest_template for words in layout.template_words],
        "repeats_around": layout.means(repeats, layout.rings[1]),
        "topic_around": layout.means(on_topic, layout.rings[1]),
        "topic_afar": layout.means(on_topic, layout.rings[2]),
    }
    for distance in (0, 2, 3):
        columns[f"linked_ring{distance}"] = layout.means(linked, layout.rings[distance])
    for distance in (0, 1, 3):
        ring = layout.rings[distance]
        columns[f"prose_ring{distance}"] = [(prose[last] - prose[first]) / (prose[-1] + 1) for first, last in ring]
        columns[f"words_ring{distance}"] = [(before[last] - before[first]) / (last - first) for first, last in ring]
    return columns


def _parts(layout: Layout) -> Columns:
    """Comments are the content of a forum and the margin of an article; product cards are both, too."""
    known: dict[str, int] = {"": 0}
    inside: dict[o.Element | None, int] = {None: 0}
    for element in layout.elements:
        names = "" if element in layout.wrappers else element.names
        if names not in known:
            known[names] = sum({_PART_BITS[word] for word in _PART_WORD.findall(names.lower())})
        inside[element] = inside[element.parent] | known[names]
    found = [inside[block.element] for block in layout.blocks]
    columns: Columns = {}
    for bit, part in enumerate(_PARTS):
        columns[f"in_{part}"] = [each >> bit & 1 for each in found]
        columns[f"page_{part}"] = [sum(compress(layout.words, columns[f"in_{part}"])) / layout.total] * len(found)
    return columns


def _position(layout: Layout) -> Columns:
    blocks, before, top = layout.blocks, layout.words_before, layout.top
    # How much of the page the smallest element around both a block and the main heading holds.
    reach = [1.0] * len(blocks)
    first, last = top, top
    for element in blocks[top].element.lineage():
        begin, end = layout.span(element)
        if begin <= first and end >= max(last, top + 1):
            share = layout.size((begin, end)) / layout.total
            reach[begin:first] = [share] * (first - begin)
            reach[last:end] = [share] * (end - last)
            first, last = begin, end
    return {
        "position": [words / layout.total for words in before[:-1]],
        "words_from_top": [words - before[top] for words in before[:-1]],
        "blocks_from_top": list(range(-top, len(blocks) - top)),
        "reach_to_top": reach,
    }


def _page(layout: Layout, outline: o.Outline, items: Sequence[Item], own: Columns) -> dict[str, float]:
    kinds = " ".join({kind_of(item) for item in items}) + " " + outline.meta.get("og:type", "").title()
    links = [block.element.href for block in layout.blocks if block.element.href]
    prices = sum([len(block.text) < 60 and bool(_PRICE.search(block.text)) for block in layout.blocks])
    return {
        "page_words": layout.total,
        "page_prose": layout.sums_before(_prose(layout))[-1] / layout.total,
        "page_prices": prices / len(layout.blocks),
        "page_price_count": prices,
        "page_main": layout.sums_before(own["in_main"])[-1] / layout.total,
        "page_article": layout.sums_before(own["in_article"])[-1] / layout.total,
        "page_top_template": max(own["template_share"]),
        "page_is_article": "Article" in kinds or "BlogPosting" in kinds,
        "page_is_product": "Product" in kinds,
        "page_is_discussion": bool(_DISCUSSION.search(kinds.replace("Question", "")) or "QAPage" in kinds)
        + len(_DISCUSSION.findall(" ".join(links))) / (len(links) + 1),
    }


def _prose(layout: Layout) -> list[float]:
    return [(words >= _PROSE_WORDS) * (1 - linked) for words, linked in zip(layout.words, layout.linked, strict=True)]
