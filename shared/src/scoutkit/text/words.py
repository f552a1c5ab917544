"""Index terms for text in any language, with no dictionary and no language setting."""

import re
import unicodedata

STEM_LETTERS = 5
ROOT_LETTERS, LONG_STEM_LETTERS = 4, 7

# Scripts written without spaces between words, and Korean, whose words carry long endings.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
# `\w` leaves out the vowel signs of Indic scripts, which would cut their words to pieces.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]+|[{_INDIC}]+)+)")
# Accents, Hebrew points and Arabic vowel marks, which writers add or leave out at will.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d]+")
_ARABIC_ARTICLE = re.compile(r"\b(?:[وفبك]?ال|لل)(?=\w\w)")


def terms(text: str) -> list[str]:
    """Words folded and cut to a stem; pairs of characters where a script has no spaces. Numbers stay whole."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        found += [_stem(word, STEM_LETTERS)] if word else _pieces(run, 2)
    return found


def search_terms(text: str) -> list[str]:
    """Like `terms`, with each word cut twice: the short root forgives endings, and the long stem rewards exactness."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if word.isalpha():
            found += (word[:ROOT_LETTERS], word[:LONG_STEM_LETTERS] + "_")
        elif word:
            found += (_stem(word, ROOT_LETTERS), _stem(word, LONG_STEM_LETTERS) + "_")
        else:
            # Thai and its neighbours spell with letters, of which two say little.
            found += _pieces(run, 3) if run < "\u3040" else [*run, *_pieces(run, 2)]
    return found


def long_words(folded: str) -> list[str]:
    """The words of three letters or more, in the scripts that have spaces."""
    return [word for _, word in _TOKEN.findall(folded) if len(word) > 2 and not word.isdigit()]


def fold(text: str) -> str:
    """Without the differences of case, width and accent."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _ARABIC_ARTICLE.sub("", unicodedata.normalize("NFC", bare).replace("ı", "i"))


def _stem(word: str, letters: int) -> str:
    return word[:letters] if word.isalpha() or not any(map(str.isdigit, word)) else word


def _pieces(run: str, size: int) -> list[str]:
    return [run[at : at + size] for at in range(max(1, len(run) - size + 1))]
