"""What the classifier knows about each block. Changing anything here calls for training the model again."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from scoutkit.reading.documents.content.grouping import Grouping, flagged_share
from scoutkit.reading.documents.content.vocabulary import Columns
from scoutkit.reading.documents.html import tree as o
from scoutkit.reading.documents.html.linked_data import Item, kind_of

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


def describe_blocks(grouping: Grouping, tree: o.Tree, items: Sequence[Item]) -> Columns:
    """Each block by itself, by its surroundings, and by the kind of page."""
    columns = _own(grouping)
    columns |= _surroundings(grouping, columns) | _position(grouping) | _parts(grouping)
    return columns | {
        name: [value] * len(grouping.blocks) for name, value in _page(grouping, tree, items, columns).items()
    }


def _own(grouping: Grouping) -> Columns:
    blocks = grouping.blocks
    texts = [block.text for block in blocks]
    flags = [block.element.flags for block in blocks]
    copies = Counter(texts)
    first_at = {text: at for at, text in reversed(list(enumerate(texts)))}
    columns: Columns = {
        "words": list(grouping.words),
        "linked": grouping.linked,
        "bold": [flagged_share(block, o.BOLD) for block in blocks],
        "heading": [block.element.heading for block in blocks],
        "paragraph": [block.element.tag == "p" for block in blocks],
        "after_image": [block.after_image for block in blocks],
        "sentence": [text[-1] in _SENTENCE_ENDS for text in texts],
        "cut_short": [text.endswith(("...", "…", "…]", "...]")) for text in texts],
        "like_title": grouping.like_title,
        "copies": [copies[text] for text in texts],
        "repeat": [first_at[text] != at for at, text in enumerate(texts)],
    }
    return columns | {f"in_{name}": [each & flag > 0 for each in flags] for name, flag in _LANDMARKS.items()}


def _surroundings(grouping: Grouping, own: Columns) -> Columns:
    linked = grouping.sums_before(grouping.linked)
    prose = grouping.sums_before(_prose(grouping))
    repeats = grouping.sums_before([count > 1 for count in own["copies"]])
    on_topic = grouping.sums_before(own["like_title"])
    template_size = grouping.template_sizes
    largest_template = max(grouping.template_words)
    before = grouping.words_before
    columns: Columns = {
        "template_size": template_size,
        "template_share": [words / grouping.total for words in grouping.template_words],
        "template_words": grouping.template_means(grouping.words),
        "template_linked": grouping.template_means(grouping.linked),
        "template_repeats": grouping.template_means(own["repeat"]),
        "prose_before": [words / (prose[-1] + 1) for words in prose[:-1]],
        "prose_since_top": [(words - prose[grouping.top]) / (prose[-1] + 1) for words in prose[:-1]],
        "section_words": list(map(grouping.size, grouping.sections)),
        "section_linked": grouping.means(linked, grouping.sections),
        "section_level": [grouping.blocks[first].element.heading for first, _ in grouping.sections],
        "linked_since_top": [abs(words - linked[grouping.top]) for words in linked[:-1]],
        "template_rank": [words / largest_template for words in grouping.template_words],
        "repeats_around": grouping.means(repeats, grouping.rings[1]),
        "topic_around": grouping.means(on_topic, grouping.rings[1]),
        "topic_afar": grouping.means(on_topic, grouping.rings[2]),
    }
    for distance in (0, 2, 3):
        columns[f"linked_ring{distance}"] = grouping.means(linked, grouping.rings[distance])
    for distance in (0, 1, 3):
        ring = grouping.rings[distance]
        columns[f"prose_ring{distance}"] = [(prose[last] - prose[first]) / (prose[-1] + 1) for first, last in ring]
        columns[f"words_ring{distance}"] = [(before[last] - before[first]) / (last - first) for first, last in ring]
    return columns


def _parts(grouping: Grouping) -> Columns:
    """Comments are the content of a forum and the margin of an article; product cards are both, too."""
    known: dict[str, int] = {"": 0}
    inside: dict[o.Element | None, int] = {None: 0}
    for element in grouping.elements:
        names = "" if element in grouping.wrappers else element.names
        if names not in known:
            known[names] = sum({_PART_BITS[word] for word in _PART_WORD.findall(names.lower())})
        inside[element] = inside[element.parent] | known[names]
    found = [inside[block.element] for block in grouping.blocks]
    columns: Columns = {}
    for bit, part in enumerate(_PARTS):
        columns[f"in_{part}"] = [each >> bit & 1 for each in found]
        columns[f"page_{part}"] = [sum(compress(grouping.words, columns[f"in_{part}"])) / grouping.total] * len(found)
    return columns


def _position(grouping: Grouping) -> Columns:
    blocks, before, top = grouping.blocks, grouping.words_before, grouping.top
    # How much of the page the smallest element around both a block and the main heading holds.
    reach = [1.0] * len(blocks)
    first, last = top, top
    for element in blocks[top].element.lineage():
        begin, end = grouping.span(element)
        if begin <= first and end >= max(last, top + 1):
            share = grouping.size((begin, end)) / grouping.total
            reach[begin:first] = [share] * (first - begin)
            reach[last:end] = [share] * (end - last)
            first, last = begin, end
    return {
        "position": [words / grouping.total for words in before[:-1]],
        "words_from_top": [words - before[top] for words in before[:-1]],
        "blocks_from_top": list(range(-top, len(blocks) - top)),
        "reach_to_top": reach,
    }


def _page(grouping: Grouping, tree: o.Tree, items: Sequence[Item], own: Columns) -> dict[str, float]:
    kinds = " ".join({kind_of(item) for item in items}) + " " + tree.meta.get("og:type", "").title()
    links = [block.element.href for block in grouping.blocks if block.element.href]
    prices = sum([len(block.text) < 60 and bool(_PRICE.search(block.text)) for block in grouping.blocks])
    return {
        "page_words": grouping.total,
        "page_prose": grouping.sums_before(_prose(grouping))[-1] / grouping.total,
        "page_prices": prices / len(grouping.blocks),
        "page_price_count": prices,
        "page_main": grouping.sums_before(own["in_main"])[-1] / grouping.total,
        "page_article": grouping.sums_before(own["in_article"])[-1] / grouping.total,
        "page_top_template": max(own["template_share"]),
        "page_is_article": "Article" in kinds or "BlogPosting" in kinds,
        "page_is_product": "Product" in kinds,
        "page_is_discussion": bool(_DISCUSSION.search(kinds.replace("Question", "")) or "QAPage" in kinds)
        + len(_DISCUSSION.findall(" ".join(links))) / (len(links) + 1),
    }


def _prose(grouping: Grouping) -> list[float]:
    return [
        (words >= _PROSE_WORDS) * (1 - linked) for words, linked in zip(grouping.words, grouping.linked, strict=True)
    ]
