"""The length of a text, comparable between scripts."""

import re

from scoutkit.text.words import UNSPACED

_MAYBE_UNSPACED = re.compile("[^\0-\u0dff\u1800-\u303f]")  # much quicker than the exact class
_UNSPACED = re.compile(f"[{UNSPACED}]+")


def word_count(text: str) -> int:
    """Where a script has no spaces, two characters count as a word."""
    words = text.count(" ") + 1
    if text.isascii() or not _MAYBE_UNSPACED.search(text):
        return words
    return words + sum(map(len, _UNSPACED.findall(text))) // 2
