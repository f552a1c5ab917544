"""The parts of a sentence that carry its meaning: content words, names, quotations and negation."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from scoutkit.text.language import FILLER
from scoutkit.text.words import UNSPACED, terms

WORD = re.compile(rf"[{UNSPACED}]+|[^\W{UNSPACED}]+(?:['’]t\b)?")
NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?!\.| matter)|never|neither|nor|cannot|nicht|kein\w*|nie|nunca|jamais|pas|не|нет)\b"
    r"|\b(?-i:none)\b|\w+n['’]t\b|不(?![仅但同断少过错久])|没有|並非|并非|未(?!来)|无法|勿",
    re.IGNORECASE,
)
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_IS_CODE = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]|^_")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|ly|(?<!s)s|e|y)$")
_NAME = re.compile(r"(?<![A-Za-z0-9_'’])[A-ZÀ-ÖØ-ÞА-Я][^\W\d_\u3040-\u9fff]+(?![A-Za-z_])")
_QUOTATION = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|«([^»\n]+)»|「([^」\n]+)」')
_SHORTEST_QUOTATION = 4


def content_terms(text: str) -> list[str]:
    """Index terms without filler words and numbers, in order. A name from code counts whole, and by its parts."""
    return [term for word in WORD.findall(text) for term in terms_of_word(word)]


@lru_cache(50_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    if _IS_CODE.search(word):
        return (word.lower(), *(term for part in _CAMEL_PART.findall(word) for term in terms_of_word(part)))
    word = word.lower()
    if word in FILLER or word[0].isdigit() or word.endswith(("'t", "’t")):
        return ()
    return tuple(terms(_ENDING.sub("", word)))


def is_code(word: str) -> bool:
    return bool(_IS_CODE.search(word))


def names_in(sentence: str) -> list[str]:
    """Capitalised words, apart from the first, which is capitalised anyway."""
    first = WORD.search(sentence)
    return [name for name in _NAME.findall(sentence, first.end() if first else 0) if name.lower() not in FILLER]


def quotations_in(sentence: str) -> list[str]:
    found = ["".join(groups) for groups in _QUOTATION.findall(sentence)]
    # A work's title stands in quotation marks too, and is a name.
    spoken = [
        each
        for each in found
        if any(not word[0].isupper() and word not in FILLER for word in WORD.findall(each) if len(word) > 1)
    ]
    return [quotation for quotation in spoken if len(terms(quotation)) >= _SHORTEST_QUOTATION]


def skeleton(text: str) -> str:
    """Letters and digits alone, so that a quote survives retyped punctuation, spacing and case."""
    return re.sub(r"(?!(?<=\d)[.,]\d)[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def word_pairs(text: str) -> Iterator[int]:
    """A checksum for each two neighbouring words. Unlike `hash`, it is the same in every process."""
    return (crc32(f"{one} {other}".encode()) for one, other in pairwise(terms(text)))
