"""What a search asks for: its phrases, identifiers and words, and where a text holds them."""

import re
from dataclasses import dataclass
from functools import cached_property

from scoutkit.text.language import FILLER
from scoutkit.text.words import UNSPACED, fold

_MOST_WANTED = 60
_PIECE = re.compile(rf'["“„«「]([^"“”„«»「」]+)["”“»」]|([{UNSPACED}]+)|([^\s"“”„«»「」，。；、？{UNSPACED}]+)')
_UNSPACED = re.compile(f"[{UNSPACED}]+")
_AROUND_A_WORD = "'‘’`()[]{}<>,.;:!?*^¿¡।؟"
_IDENTIFIER = re.compile(r"[\d_]|\w[./:@\\]+\w|\w[A-Z]|^--?\w|\w[+#]")
_PLAIN_SIGNS = {"’": "'", "‘": "'", "“": '"', "”": '"', "‐": "-", "–": "-", "−": "-"}


def searchable(text: str) -> str:
    """Folded, and with each character a word of its own in the scripts that have no spaces. Lines stay as they are."""
    if text.isascii():
        return text.lower()
    text = _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", fold(text))
    for sign, plain in _PLAIN_SIGNS.items():
        text = text.replace(sign, plain)
    return text


@dataclass(frozen=True)
class Wanted:
    """An exact one must stand as it was typed, but for case, accents and spacing. Any other may have another ending."""

    typed: str
    is_exact: bool = False
    is_required: bool = False

    @cached_property
    def words(self) -> str:
        return " ".join(searchable(self.typed).split())

    def find(self, text: str, start: int = 0) -> int:
        """Where a `searchable` text holds it, and not as a part of a longer word or number; otherwise -1."""
        while found := self._pattern.search(text, start):
            before = text[max(0, found.start() - 1) : found.start()]
            if not (_is_wordlike(before) and _is_wordlike(self.words[:1])):
                return found.start()
            start = found.start() + 1
        return -1

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """It begins with plain letters, which are searched for many times faster than a word's edge."""
        return re.compile(r"\s+".join(map(re.escape, self.words.split())) + r"(?!\w)" * _is_wordlike(self.words[-1:]))


def wanted_in(query: str) -> list[Wanted]:
    """A phrase in quotation marks is required. A run of Chinese or Japanese gives its pairs of characters."""
    found: list[Wanted] = []
    for phrase, run, word in _PIECE.findall(query):
        if phrase:
            found.append(Wanted(phrase.strip(), is_exact=True, is_required=True))
        elif run:
            found += [Wanted(run[at : at + 2]) for at in range(max(1, len(run) - 1))]
        else:
            bare = re.sub(r"['’]s$", "", word.strip(_AROUND_A_WORD))
            found.append(Wanted(bare, is_exact=bool(_IDENTIFIER.search(bare))))
    found = [each for each in dict.fromkeys(found) if any(map(str.isalnum, each.words))]
    return ([each for each in found if each.is_exact or each.words not in FILLER] or found)[:_MOST_WANTED]


def _is_wordlike(letter: str) -> bool:
    return letter.isalnum() or letter == "_"
