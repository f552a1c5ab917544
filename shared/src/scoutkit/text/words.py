"""Index terms for text in any language, with no dictionary and no language setting."""

import re
import unicodedata
from collections.abc import Iterable

STEM_LETTERS = 5
ROOT_LETTERS, LONG_STEM_LETTERS = 4, 7

# Scripts written without spaces between words, and Korean, whose words carry long endings.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words to pieces.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]+|[{_INDIC}]+)+)")
_WORD = re.compile(f"[{UNSPACED}]+|(?:[^\\W_{UNSPACED}]+|[{_INDIC}]+)+")
_RUN = re.compile(f"[{UNSPACED}]")
_NOT_IN_A_SKELETON = re.compile(r"(?!(?<=\d)[.,]\d)[\W_]")
# Accents, Hebrew points and Arabic vowel marks, which writers add or leave out at will.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d]+")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وفبك]?ال|لل)(?=\w\w)")


def terms(text: str) -> list[str]:
    """Words folded and cut to a stem; pairs of characters where a script has no spaces. Numbers stay whole."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        found += [_stem(word, STEM_LETTERS)] if word else _pieces(run, 2)
    return found


def spaced(text: str, *, in_pieces: bool = False) -> str:
    """Its folded words with a space on both sides of each, so that a word's start or end can be searched for."""
    words = _WORD.findall(fold(text))
    if in_pieces:
        # Thai and its neighbours spell with letters, of which two say little.
        words = [each for word in words for each in (_pieces(word, 2 + (word < "\u3040")) if _is_run(word) else [word])]
    return f" {' '.join(words)} "


def search_terms(word: str) -> list[str]:
    """What to count in a `spaced` text for one word: a short root that forgives endings, and a more exact form."""
    if _is_run(word):
        return [word, word[0]] if word >= "\u3040" else [word]
    is_whole = any(map(str.isdigit, word))
    return [
        f" {word} " if is_whole or len(word) < size else f" {word[:size]}" for size in (ROOT_LETTERS, LONG_STEM_LETTERS)
    ]


def long_words(words: Iterable[str]) -> list[str]:
    """Those of three letters or more, in the scripts that have spaces."""
    return [word for word in words if len(word) > 2 and not word.isdigit() and not _is_run(word)]


def skeleton(text: str) -> str:
    """Letters and digits alone, so that a quote survives retyped punctuation, spacing and case."""
    return _NOT_IN_A_SKELETON.sub("", unicodedata.normalize("NFKC", text).casefold())


def fold(text: str) -> str:
    """Without the differences of case, width and accent."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _ARABIC_ARTICLE.sub("", unicodedata.normalize("NFC", bare).replace("ı", "i"))


def _is_run(word: str) -> bool:
    return bool(_RUN.match(word))


def _stem(word: str, letters: int) -> str:
    return word[:letters] if word.isalpha() or not any(map(str.isdigit, word)) else word


def _pieces(run: str, size: int) -> list[str]:
    return [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
