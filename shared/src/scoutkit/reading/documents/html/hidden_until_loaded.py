"""Some pages hide their body until a script has run, to avoid flicker. That text is meant to be seen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from scoutkit.reading.documents.html.tree import ASIDE, DIALOG, FOOTER, HEADER, LINK, MAIN, NAV, Tree
from scoutkit.reading.documents.word_count import word_count

_MIN_BODY_CHARS = 150
_MIN_NOTICED_CHARS = 500
_PROSE_WORDS = 15


@dataclass
class _Hidden:
    number: int = 0
    name: str = ""  # its id, or its first class
    chars: int = 0
    landmarks: set[str] = field(default_factory=set)


class HiddenParts:
    """Numbers the hidden elements from 1 as they come, and finds the largest."""

    def __init__(self, revealed: int) -> None:
        self._revealed = revealed
        self._count = 0
        self._open: _Hidden | None = None
        self._largest = _Hidden()

    def open(self, attributes: Mapping[str, str]) -> bool:
        """A hidden element opens. False if it is the one to be shown after all."""
        self._count += 1
        name = attributes.get("id") or attributes.get("class", "").partition(" ")[0]
        self._open = None if self._count == self._revealed else _Hidden(self._count, name)
        return self._open is not None

    def see_text(self, text: str) -> None:
        if self._open:
            self._open.chars += len(text.strip())

    def see_landmark(self, tag: str) -> None:
        if self._open:
            self._open.landmarks.add(tag)

    def close(self) -> None:
        if self._open and self._open.chars > self._largest.chars:
            self._largest = self._open
        self._open = None

    def body(self, tree: Tree) -> int:
        """The number of the hidden element that is the page's body, or 0. Planted text stands beside a visible body."""
        hidden = self._largest
        if hidden.chars < _MIN_BODY_CHARS:
            return 0
        own = [
            block for block in tree.blocks if not block.element.flags & (NAV | HEADER | FOOTER | ASIDE | DIALOG | LINK)
        ]
        shown_chars = sum(len(block.text) for block in own)
        if hidden.chars <= shown_chars:
            return 0
        shows_prose = any(word_count(block.text) >= _PROSE_WORDS and not block.element.heading for block in own)
        shows_heading = any(block.element.heading == 1 for block in tree.blocks)
        shows_main = any(block.element.flags & MAIN for block in tree.blocks)
        has_landmark = ("h1" in hidden.landmarks and not shows_heading) or (
            "main" in hidden.landmarks and not shows_main
        )
        is_scripted = hidden.chars > 3 * shown_chars and _is_looked_up(hidden.name, tree)
        is_all_there_is = (
            not shows_prose and (tree.has_scripts or bool(hidden.landmarks)) and hidden.chars > 3 * shown_chars
        )
        is_sure = has_landmark and (not shows_prose or hidden.chars > _MIN_NOTICED_CHARS)
        return hidden.number if is_sure or is_scripted or is_all_there_is else 0

    def outweighs(self, tree: Tree) -> bool:
        """Whether one hidden element has far more text than the page shows."""
        return self._largest.chars > max(_MIN_NOTICED_CHARS, 2 * sum(len(block.text) for block in tree.blocks))


def _is_looked_up(name: str, tree: Tree) -> bool:
    lookup = re.compile(rf"""\(\s*["'][#.]?{re.escape(name[:100])}["']\s*\)""")
    return bool(name) and any(map(lookup.search, tree.scripts))
