"""Some pages hide themselves whole until a script has run, to avoid flicker. That text is meant to be seen."""

from scoutkit.documents.html.tree import MAIN, Tree

MIN_VEILED_CHARS = 500


class Veils:
    """Numbers the hidden elements from 1 as they come, and finds the largest."""

    def __init__(self, unveiled: int) -> None:
        self._unveiled = unveiled
        self._number = self._chars = 0
        self._is_open = False
        self._landmarks: set[str] = set()
        self._largest: tuple[int, int, set[str]] = (0, 0, set())

    def cover(self) -> bool:
        """A hidden element opens. False if it is the one to be shown after all."""
        self._number += 1
        self._is_open, self._landmarks, self._chars = self._number != self._unveiled, set(), 0
        return self._is_open

    def see_text(self, text: str) -> None:
        self._chars += len(text.strip())

    def see_landmark(self, tag: str) -> None:
        if self._is_open:
            self._landmarks.add(tag)

    def uncover(self) -> None:
        if self._is_open and self._chars > self._largest[0]:
            self._largest = (self._chars, self._number, self._landmarks)
        self._is_open = False

    def over_whole_page(self, tree: Tree) -> int:
        """The number of the element that veils the page, or 0. It has most of the text and the <main> or only <h1>."""
        chars, number, landmarks = self._largest
        if not landmarks or chars <= max(MIN_VEILED_CHARS, sum(len(block.text) for block in tree.blocks)):
            return 0
        shows_main = any(block.element.flags & MAIN for block in tree.blocks)
        shows_heading = any(block.element.heading == 1 for block in tree.blocks)
        return number if not shows_heading or ("main" in landmarks and not shows_main) else 0
