"""Words joined into phrases: stretches of one line with no wide gap, with raised and lowered text marked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from scoutkit.reading.documents.pdf.right_to_left import RIGHT_TO_LEFT, in_reading_order
from scoutkit.reading.documents.pdf.words import SLIGHT_SHIFT, SMALLER, Word

# In units of the font's size.
WIDE_GAP = 0.95
_SPACE = 0.17
_SHIFT, _MAX_SHIFT = 0.1, 0.62

_FRACTION = 2  # a level of its own, which keeps it apart from a whole number before it

LIST_MARK = re.compile(r"[•◦▪‣·*–\uf0a7\uf0b7]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]|\[\d{1,3}\]")
_ONE_TERM = re.compile(r"[-−–+]?\w+|\(.*\)")
_LEADER = re.compile(r"(?: \.){4,}|\.{6,}")
_LAM_ALEF = re.compile("[اأإآ]ل")


@dataclass(eq=False)
class Phrase:
    words: list[Word]
    left: float
    right: float
    y: float
    size: float
    order: int  # in which the file draws it

    @cached_property
    def text(self) -> str:
        if any(not word.text.isascii() and RIGHT_TO_LEFT.search(word.text) for word in self.words):
            return _right_to_left(self.words)
        if len(self.words) == 1 and self.words[0].y == self.y:  # as a table's cells mostly are
            return _LEADER.sub(" …", self.words[0].text)
        text, last, after_mark = "", None, False
        for level, group in groupby(zip(self.words, self._levels(), strict=True), lambda pair: pair[1]):
            words = [word for word, _ in group]
            piece = words[0].text + "".join([_gap(one, other) + other.text for one, other in pairwise(words)])
            gap = _gap(last, words[0]) if last else ""
            marked = _marked(piece, level, text[-1:]) if level in (1, -1) else piece
            # Without a space, 2, a raised 10 and then 5 would read as 2^105.
            text += (
                gap or " " * (piece[:1].isalnum() and marked == piece and (after_mark or _are_digits(text, piece)))
            ) + marked
            last, after_mark = words[-1], marked != piece
        return _LEADER.sub(" …", text) if ". . ." in text or "......" in text else text

    def part(self, words: list[Word]) -> "Phrase":
        return Phrase(words, words[0].left, max(word.right for word in words), self.y, self.size, self.order)

    def _levels(self) -> list[int]:
        levels = [0 if word.y == self.y else self._level(word) for word in self.words]
        if not any(levels):
            return levels
        for at, (before, word) in enumerate(pairwise(self.words), 1):
            # A figure of full size after a space is a neighbouring cell's, set a little higher or lower.
            if levels[at] and word.size > 0.92 * self.size and _gap(before, word):
                levels[at] = 0
            is_slash = word.text in ("/", "⁄", "∕") and levels[at - 1 : at + 2] == [1, 0, -1]
            if is_slash and (before.text + self.words[at + 1].text).isdecimal():  # a fraction, and no power
                levels[at - 1 : at + 2] = [_FRACTION] * 3
        return levels

    def _level(self, word: Word) -> int:
        """1 for raised text, -1 for lowered. Text of full size counts only if it is a figure, as logos bounce."""
        shift = word.y - self.y
        least = SLIGHT_SHIFT if word.size < SMALLER * self.size else _SHIFT
        if abs(shift) < least * self.size or (word.size > 0.92 * self.size and not word.text.lstrip("-−").isdecimal()):
            return 0
        return 1 if shift > 0 else -1

    def take(self, word: Word) -> bool:
        """Add a word if it goes on this phrase."""
        is_next = word.y == self.y and word.size == self.size and 0 <= word.left - self.right < WIDE_GAP * word.size
        if is_next and word.right >= word.left:  # as most words are
            self.words.append(word)
            self.right = word.right
            return True
        size = max(self.size, word.size)
        if abs(word.y - self.y) > _MAX_SHIFT * size:
            return False
        gap = word.left - self.right
        if not (pair := word.text + self.words[-1].text).isascii() and RIGHT_TO_LEFT.search(pair):
            gap = max(gap, self.left - word.right, 0)
        is_item = len(self.words) == 1 and gap < 3 * size and LIST_MARK.fullmatch(self.words[0].text)
        is_stacked = word.size < 0.92 * self.size and word.left > self.left
        if (gap > WIDE_GAP * size and not is_item) or (gap < -size and not is_stacked):
            return False
        self.words.append(word)
        self.left, self.right = min(self.left, word.left), max(self.right, word.right)
        if word.size > 1.08 * self.size and len(self.words) <= 3:  # It began with a footnote's mark.
            self.y, self.size = word.y, word.size
        return True


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for word in words:
        if not phrases or not phrases[-1].take(word):
            phrases.append(Phrase([word], word.left, word.right, word.y, word.size, len(phrases)))
    return phrases


def rows_of(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """From the top down, and in each from left to right. Phrases that touch are joined, whenever they were drawn."""
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.y):
        first = rows[-1][0] if rows else None
        if first and first.y - phrase.y < 0.5 * min(max(first.size, phrase.size), 1.5 * min(first.size, phrase.size)):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [_joined(sorted(row, key=lambda phrase: phrase.left)) if len(row) > 1 else row for row in rows]


def row_text(row: Sequence[Phrase]) -> str:
    texts = [phrase.text for phrase in row]
    return " ".join(reversed(texts) if is_right_to_left(texts) else texts)


def is_right_to_left(texts: Sequence[str]) -> bool:
    text = "".join(texts)
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def _joined(row: list[Phrase]) -> list[Phrase]:
    joined = row[:1]
    for phrase in row[1:]:
        last = joined[-1]
        if -0.3 * last.size < phrase.left - last.right < 0.5 * last.size:
            main = max(last, phrase, key=lambda each: each.size)
            words = last.words + phrase.words
            joined[-1] = Phrase(words, last.left, phrase.right, main.y, main.size, min(last.order, phrase.order))
        else:
            joined.append(phrase)
    return joined


def _gap(before: Word, word: Word) -> str:
    if word.after_space and word.y == before.y:
        return " "
    gap, size = word.left - before.right, max(before.size, word.size)
    is_level = abs(word.y - before.y) < _SHIFT * size
    return " " if gap > _SPACE * size or (word.after_space and is_level) else ""


def _are_digits(before: str, after: str) -> bool:
    return before[-1:].isdecimal() and after[:1].isdecimal()


def _marked(text: str, level: int, before: str) -> str:
    """The 2 of H2O and the "th" of 5th need no mark."""
    if not any(map(str.isalnum, text)) or (before.isdecimal() and text in ("st", "nd", "rd", "th")):
        return text
    if before.isupper() and (text.isdecimal() if level < 0 else (before, text) == ("L", "A")):
        return text
    mark = "^" if level > 0 else "_"
    return mark + (text if _ONE_TERM.fullmatch(text) else f"({text})")


def _right_to_left(words: list[Word]) -> str:
    pieces: list[str] = []
    edge, last = 0.0, None
    for word in sorted(words, key=lambda word: word.left + word.right):
        if last and abs(word.left - last.left) + abs(word.right - last.right) < 0.01 and word.right > word.left:
            both = pieces[-1] + word.text  # One glyph stands for several letters.
            pieces[-1] = both[::-1] if _LAM_ALEF.fullmatch(both) else both
        else:
            pieces += [" ", word.text] if last and word.left - edge > 0.2 * word.size else [word.text]
        edge, last = max(edge, word.right) if last else word.right, word
    return in_reading_order(pieces)
