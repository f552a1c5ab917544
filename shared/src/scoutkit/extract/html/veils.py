"""Some pages hide themselves whole until a script has run, to avoid flicker. That text is meant to be seen."""

from scoutkit.extract.html.outline import Outline


class Veils:
    """Numbers the hidden elements from 1 as they come, and finds the largest with an <h1> or <main> in it."""

    def __init__(self, unveiled: int) -> None:
        self._unveiled = unveiled
        self._number = 0
        self._is_open = self._has_landmark = False
        self._chars = 0
        self._largest = (0, 0)

    def cover(self) -> bool:
        """A hidden element opens. False if it is the one to be shown after all."""
        self._number += 1
        self._is_open, self._has_landmark, self._chars = self._number != self._unveiled, False, 0
        return self._is_open

    def see_text(self, text: str) -> None:
        self._chars += len(text.strip())

    def see_landmark(self) -> None:
        self._has_landmark = True

    def uncover(self) -> None:
        if self._is_open and self._has_landmark:
            self._largest = max(self._largest, (self._chars, self._number))
        self._is_open = False

    def over_whole_page(self, outline: Outline) -> int:
        """The number of the element that veils the page, or 0."""
        chars, number = self._largest
        if not number or not outline.has_scripts or any(block.element.heading == 1 for block in outline.blocks):
            return 0
        return number if chars > sum(len(block.text) for block in outline.blocks) else 0
