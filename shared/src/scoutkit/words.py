"""Index terms for text in any language, with no dictionary and no language setting."""

import re
import unicodedata

STEM_LETTERS = 5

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
    found = []
    for run, word in _TOKEN.findall(fold(text)):
        if word:
            found.append(word[:STEM_LETTERS] if word.isalpha() or not _has_digit(word) else word)
        else:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found


def fold(text: str) -> str:
    """Without the differences of case, width and accent."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _ARABIC_ARTICLE.sub("", unicodedata.normalize("NFC", bare).replace("ı", "i"))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))
