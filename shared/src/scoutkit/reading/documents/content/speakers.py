"""A thread makes little sense without who said what, and the classifier takes names for furniture."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from scoutkit.reading.documents.content.grouping import Grouping
from scoutkit.reading.documents.html.tree import ASIDE, FOOTER, NAV, Block

_NAMES_A_PERSON = re.compile(r"user-?_?name|author|creator|poster|hnuser|nick", re.IGNORECASE)
_PROFILE = re.compile(r"(?:^|/)(?:u|users?|members?|memberlist|profiles?|people)(?:/|\.php|\?)")
_MAX_NAME_CHARS = 30
_MAX_NAME_WORDS = 3
_MIN_POST_WORDS = 5
_MAX_LEVELS = 12


def speakers(grouping: Grouping, kept: Sequence[bool]) -> Iterator[int]:
    """The first name in each of a series of posts whose text is kept."""
    series = defaultdict(list)
    for at, block in enumerate(grouping.blocks):
        if grouping.words[at] <= _MAX_NAME_WORDS and grouping.template_sizes[at] > 1 and _is_name(block):
            series[grouping.templates[at]].append(at)
    if not series:
        return
    sums = grouping.sums_before(kept)
    named: set[tuple[int, int]] = set()
    for places in series.values():
        for before, at, after in zip([-1, *places], places, [*places[1:], len(kept)], strict=False):
            # A post is the largest element around a name that holds no other name of the series.
            spans = map(grouping.span, islice(grouping.blocks[at].element.lineage(), _MAX_LEVELS))
            posts = [(first, last) for first, last in spans if before < first and last <= after]
            if len(places) > 1 and posts and posts[-1] not in named:
                first, last = posts[-1]
                named.add((first, last))
                if sums[last] - sums[first] >= _MIN_POST_WORDS:
                    yield at


def _is_name(block: Block) -> bool:
    element = block.element
    if not 1 < len(block.text) <= _MAX_NAME_CHARS or not block.text[0].isalpha() or element.flags & (NAV | FOOTER):
        return False
    if element.href:
        return bool(_PROFILE.search(element.href) or _NAMES_A_PERSON.search(element.names))
    return not element.flags & ASIDE and bool(_NAMES_A_PERSON.search(element.names))
