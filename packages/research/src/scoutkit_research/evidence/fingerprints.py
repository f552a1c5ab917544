"""Enough of a page to know a copy of it."""

import re
from array import array
from dataclasses import dataclass
from zlib import crc32

from scoutkit.text.words import terms

_LINK_OR_MARK = re.compile(r"\]\([^()\s]*\)|\[\^?\d+\\?\]")
_RUN_TERMS = 5
_COMPARED_CHARS = 20_000
_COPY_OVERLAP = 0.8


@dataclass(frozen=True)
class Fingerprint:
    """`runs` has a checksum for each run of a few words, and `shapes` one for the same run without its figures."""

    runs: "array[int]"
    shapes: "array[int]"

    def first_copied(self, others: list["Fingerprint"]) -> int | None:
        """The place of the first of the others that has the same text."""
        own = dict(zip(self.runs, self.shapes, strict=True))
        return next((at for at, other in enumerate(others) if own and _is_copy(own, other)), None)


def fingerprint_of(text: str) -> Fingerprint:
    words = terms(_LINK_OR_MARK.sub("", text[:_COMPARED_CHARS]))
    shapes = ["#" if word[0].isdigit() else word for word in words]
    runs = (slice(at, at + _RUN_TERMS) for at in range(len(words) - _RUN_TERMS + 1))
    found = {crc32(" ".join(words[run]).encode()): crc32(" ".join(shapes[run]).encode()) for run in runs}
    return Fingerprint(array("I", found), array("I", found.values()))


def _is_copy(own: dict[int, int], other: Fingerprint) -> bool:
    if len(own) * 2 < len(other.runs) or len(own.keys() & other.runs) < _COPY_OVERLAP * len(own):
        return False
    theirs = dict(zip(other.runs, other.shapes, strict=True))
    # The same words around another figure make another version, whose difference matters.
    return {own[run] for run in own.keys() - theirs.keys()}.isdisjoint(
        theirs[run] for run in theirs.keys() - own.keys()
    )
