"""Finds a quote in a source's own sentences."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from scoutkit.text.words import skeleton, terms

GAP = " [...] "
MAX_QUOTE_CHARS = 700

_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SHORTEST_QUOTE_TERMS = 3


def find_quote(quote: str, sentences: Sequence[str]) -> str:
    """The whole sentences that hold the quote, or "". Whole, so that a quote cannot shed a "not"."""
    skeletons = list(map(skeleton, sentences))
    if len(terms(quote)) < _SHORTEST_QUOTE_TERMS and skeleton(quote) not in skeletons:
        return ""
    whole, ends = "".join(skeletons), list(accumulate(map(len, skeletons)))
    found: set[int] = set()
    position = 0
    for piece in filter(None, map(skeleton, _ELLIPSIS.split(quote))):
        # Pieces are looked for in order, but a writer may give them in any.
        start = whole.find(piece, position) if piece in whole[position:] else whole.find(piece)
        if start < 0:
            return ""
        position = start + len(piece)
        found.update(range(bisect_right(ends, start), bisect_right(ends, position - 1) + 1))
    return "".join((" " if at - 1 in found else GAP) + sentences[at] for at in sorted(found)).removeprefix(GAP)
