"""The words of a page with their places, in the order in which the file draws them."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]

from scoutkit.reading.documents.pdf import calls
from scoutkit.reading.documents.pdf.encodings import ACCENTS, LIGATURES, tex_table
from scoutkit.reading.documents.pdf.ligatures import lost_letters
from scoutkit.reading.documents.pdf.right_to_left import RIGHT_TO_LEFT
from scoutkit.reading.documents.symbols import PRIVATE_USE, UNKNOWN, as_seen, has_no_letters, is_symbol_font

# Codes that Python takes for white space are letters in TeX's fonts.
_TOKEN = re.compile(r"(?:[^ \t\r\n\xa0]|\r(?!\n))+")
_LETTERS_ONLY = re.compile(r"([(‘“]?[A-Za-z]+)[.,;:)’”]*|([!-~])")
_UNUSUAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe]")
_MAX_SIGN_TEXTS = 2000
_TICKS = "\uf0fb\uf0fc\uf0fd\uf0fe"  # In Wingdings they say yes or no, so they must not pass for bullets.

# Word processors lower an index by a tenth of the font's size or less, but also make it smaller.
SLIGHT_SHIFT, SMALLER = 0.04, 0.85


@dataclass(slots=True)
class Word:
    """A word, or the part of one that stands on one baseline. Sizes are in points, and y grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    after_space: bool = True
    at: int = -1  # PDFium's index of its first letter

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class PageText:
    def __init__(self, page: Any, sign_texts: list[Any]) -> None:
        """`sign_texts` are the page's text objects whose fonts have no letters."""
        self._textpage = page.get_textpage()
        self._handle = self._textpage.raw
        self._crop = page.get_bbox()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._to_x, self._to_y, self._to_matrix, self._to_box = map(
            ctypes.byref, (self._x, self._y, self._matrix, self._box)
        )
        self._text = self._characters()
        self._codes = tex_table(self._text)
        self._is_japanese = bool(re.search("[\u3040-\u30ff\u4e00-\u9fff]|[\uff66-\uff9f]{2}", self._text))
        self.restored = lost_letters(self._text, lambda at: self._box_edges(at, 0), self._font_and_size)
        self._respelled = self.restored | self._signs(sign_texts)

    def words(self) -> dict[int, list[Word]]:
        """By the angle of their text in degrees. Each group's places are turned so that its text is level."""
        groups: dict[int, list[Word]] = defaultdict(list)
        left, bottom, right, top = self._crop
        for token in _TOKEN.finditer(self._text):
            first, end = token.span()
            x, y = self._origin(first)
            if not (left - 20 <= x <= right + 20 and bottom - 20 <= y <= top + 20):
                continue
            size, angle = self._size_and_angle(first)
            after_space = self._text[first - 1 : first] != "\n" or not first
            if end - first > 2 and not token[0].isascii() and self._runs_down(first, end, size):
                angle = -90
            is_whole = not self._respelled or self._respelled.keys().isdisjoint(range(first, end))
            if not angle and is_whole and (plain := _LETTERS_ONLY.fullmatch(token[0])):
                last_x, last_y = self._origin(first + plain.end(1) - 1) if plain[1] else (x, y)
                if last_y == y and last_x >= x:  # Most words are like this, and need no look at each letter.
                    groups[0].append(Word(token[0], x, self._right(end - 1, 0), y, size, after_space, first))
                    continue
            groups[angle] += self._pieces(first, end, size, angle, after_space)
        return groups

    def cut(self, word: Word, x: float) -> list[Word]:
        """A level word in two at the letter that starts nearest to `x`, or whole if that is at one of its ends."""
        if word.at < 0 or not word.left < x < word.right or not self._text.startswith(word.text, word.at):
            return [word]
        lefts = [*(self._origin(word.at + at)[0] for at in range(len(word.text))), word.right]
        at = min(range(len(lefts)), key=lambda at: abs(lefts[at] - x))
        if not at or not any(map(str.isalnum, word.text[at:])):
            return [word]
        rest = replace(word, text=word.text[at:], left=lefts[at], after_space=True, at=word.at + at)
        return [replace(word, text=word.text[:at], right=lefts[at]), rest]

    def _pieces(self, first: int, end: int, size: float, angle: int, after_space: bool) -> Iterator[Word]:
        """A token, cut wherever the baseline moves. Right-to-left text is cut into letters, to be ordered later."""
        places = [self._origin(at, angle) for at in range(first, end)]
        by_letter = RIGHT_TO_LEFT.search(self._text, first, end)
        start = first
        for at in range(first + 1, end + 1):
            if at < end and not by_letter:
                (x, y), (next_x, next_y) = places[at - 1 - first], places[at - first]
                shift = abs(next_y - y) / size
                is_level = shift < SLIGHT_SHIFT or (
                    shift < 0.1 and SMALLER < self._size_and_angle(at)[0] / size < 1 / SMALLER
                )
                if self._text[at - 1] in ACCENTS or (is_level and -size < next_x - x < 2 * size):
                    continue
            left = self._box_edges(start, angle)[0] if by_letter else places[start - first][0]
            text = self._spelled(start, at, [x for x, _ in places[start - first : at - first]], size)
            yield Word(
                text,
                left,
                self._right(at - 1, angle),
                places[at - 1 - first][1],
                size,
                after_space and start == first,
                start,
            )
            if at < end:
                start, size = at, self._size_and_angle(at)[0]

    def _spelled(self, first: int, end: int, lefts: list[float], size: float) -> str:
        text = self._text[first:end]
        if text.isascii() and text.isprintable() and not self._respelled:
            return text
        letters = [self._letter(at) for at in range(first, end)]
        for at in range(len(letters) - 1):
            # TeX sets an accent and its letter as two glyphs, one over the other.
            if letters[at] in ACCENTS and letters[at + 1].isalpha() and lefts[at + 1] - lefts[at] < 0.3 * size:
                letters[at : at + 2] = "", letters[at + 1].replace("ı", "i") + ACCENTS[letters[at]]
        return unicodedata.normalize("NFC", "".join(letters).translate(LIGATURES))

    def _letter(self, at: int) -> str:
        letter = self._text[at]
        if at in self._respelled:
            return self._respelled[at]
        if "\xa0" < letter <= "\xff" and self._text[at + 1 : at + 2].isspace() and "dings" in self._font(at):
            return as_seen(letter, self._font(at))
        if PRIVATE_USE.match(letter) or ("\uff66" <= letter <= "\uff9f" and not self._is_japanese):
            if (sign := as_seen(letter, self._font(at))) != letter:
                return sign
            is_bullet = self._text[at + 1 : at + 2].isspace() and self._text[at - 1 : at] in "\n"
            return "•" if is_bullet and letter not in _TICKS else UNKNOWN
        if letter in "\x02\ufffe\xad" and (letter != "\x02" or raw.FPDFText_IsHyphen(self._handle, at) == 1):
            return "-"
        if letter in self._codes and raw.FPDFText_HasUnicodeMapError(self._handle, at) == 1 and self._is_bitmap(at):
            return self._codes[letter]
        # A glyph with no known meaning must leave a trace, or "0", a dash and "1" would read as 01.
        return "\ufffd" if _UNUSUAL.match(letter) else letter

    def _signs(self, texts: list[Any]) -> dict[int, str]:
        """The file may call a sign by the key that typed it, and then 5 µl would read as 5 ml."""
        typed, buffer = set[str](), (ctypes.c_ushort * 256)()
        for text in texts[:_MAX_SIGN_TEXTS]:
            size = raw.FPDFTextObj_GetText(text, self._handle, buffer, ctypes.sizeof(buffer))
            typed.update(re.findall("[A-Za-z]", bytes(buffer)[:size].decode("utf-16-le", "replace")))
        fonts = {at: self._font(at) for at, letter in enumerate(self._text) if letter in typed} if typed else {}
        return {
            at: as_seen(self._text[at], font) if is_symbol_font(font) else UNKNOWN
            for at, font in fonts.items()
            if has_no_letters(font)
        }

    def _is_bitmap(self, at: int) -> bool:
        """TeX's bitmap fonts have no names, or only a number."""
        return bool(
            re.fullmatch(r"(?:[A-Za-z]{1,2}\d*(?:_\d+)?)?|(?:\w{6}\+)?(?i:sf|ec)[A-Za-z]{2}\d+", self._font(at))
        )

    def _font(self, at: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, at, name, len(name), None)
        return name.value.decode(errors="replace")

    def _font_and_size(self, at: int) -> tuple[str, float, int]:
        return self._font(at), *self._size_and_angle(at)

    def _characters(self) -> str:
        """One character for each of PDFium's indices. Its quick call leaves some out and splits others."""
        count = self._textpage.count_chars()
        text: str = self._textpage.get_text_range() if count else ""
        if len(text) == count and "\ufffd" not in text and max(text, default="") < "\U00010000":
            return text
        return "".join([chr(min(raw.FPDFText_GetUnicode(self._handle, at), 0x10FFFF)) for at in range(count)])

    def _runs_down(self, first: int, end: int, size: float) -> bool:
        """Vertical Chinese and Japanese text keeps its letters upright."""
        (x, y), (last_x, last_y) = self._origin(first), self._origin(end - 1)
        return self._text[first] >= "\u3000" and abs(x - last_x) < size / 2 and y - last_y > size * (end - first) / 2

    def _origin(self, at: int, angle: int = 0) -> tuple[float, float]:
        calls.letter_origin(self._handle, at, self._to_x, self._to_y)
        return turned(self._x.value, self._y.value, angle) if angle else (self._x.value, self._y.value)

    def _size_and_angle(self, at: int) -> tuple[float, int]:
        matrix = self._matrix
        calls.letter_matrix(self._handle, at, self._to_matrix)
        size = abs(calls.letter_size(self._handle, at))
        if not matrix.b and matrix.a > 0:
            size, angle = size * abs(matrix.d), 0
        else:
            size, angle = size * math.hypot(matrix.c, matrix.d), round(math.degrees(math.atan2(matrix.b, matrix.a)))
        if size < 2:  # Some bitmap fonts state no usable size.
            raw.FPDFText_GetLooseCharBox(self._handle, at, self._box)
            size = max(size, min(10, 1.4 * abs(self._box.top - self._box.bottom)), 1)
        return size, angle if abs(angle) > 3 else 0

    def _right(self, at: int, angle: int) -> float:
        return self._box_edges(at, angle)[1]

    def _box_edges(self, at: int, angle: int) -> tuple[float, float]:
        box = self._box
        calls.letter_box(self._handle, at, self._to_box)
        if not angle:
            return box.left, box.right
        edges = [turned(x, y, angle)[0] for x in (box.left, box.right) for y in (box.bottom, box.top)]
        return min(edges), max(edges)


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A place as seen by a reader of text at this angle."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin
