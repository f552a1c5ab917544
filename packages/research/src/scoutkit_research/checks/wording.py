"""The parts of a sentence that carry its meaning: content words, names, quotations and negation."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from scoutkit.text.words import terms

_ENGLISH_FILLER = (
    "a about after all also an and any are as at be because been before being between both but by can could did do "
    "does during each for from had has have he her here him his how however i if in into is it its like many may me "
    "might more most much must my no nor not of often on once only or other our out over own s same she should since "
    "so some such t than that the their them then there these they this those through thus to too under until up very "
    "was we were what when where whether which while who whom whose why will with within would you your "
    "according additionally furthermore moreover overall including"
)
_OTHER_FILLER = (
    "de del el en es la las los por que se un una y der die das ein eine im ist mit und von zu des du et le les "
    "est dans il di che um uma não het een van а в во для и из к как на не о от по с что это"
)
_ENGLISH = frozenset(_ENGLISH_FILLER.split()) - {"a", "in", "no"}  # words of other languages too
_OTHER_LANGUAGES = frozenset(_OTHER_FILLER.split())
_FILLER = frozenset(_ENGLISH_FILLER.split()) | _OTHER_LANGUAGES
_OPPOSITES = [
    (frozenset(one.split()), frozenset(other.split()))
    for one, other in (
        (
            "increase increases increased rise rises rose grew grows raised",
            "decrease decreases decreased fall falls fell shrank declined dropped reduced reduces lowered",
        ),
        ("higher more above larger faster", "lower less fewer below smaller slower"),
        ("highest largest most", "lowest smallest least"),
        ("won wins", "lost loses"),
        ("opened opens", "closed closes"),
        ("approved accepted allowed", "rejected refused banned"),
        ("before", "after"),
        ("增长 增加 上升 上涨 提高", "下降 减少 下跌 降低"),
        ("最大 最高 最多 高于", "最小 最低 最少 低于"),
        ("вырос выросла выросло выросли", "снизился снизилась снизилось снизились упал упала упало упали"),
        ("выше больше", "ниже меньше"),
    )
]
_WORD = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"(?<![\w'’])[A-ZÀ-ÖØ-ÞА-Я][^\W\d_]+")
_QUOTATION = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|«([^»\n]+)»|「([^」\n]+)」')
_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?!\.)|never|neither|nor|none|cannot|nicht|kein\w*|nie|nunca|jamais|pas|не|нет)\b"
    r"|n['’]t\b|不(?![仅但同断少过])|没有|並非|并非|未(?!来)|无法",
    re.IGNORECASE,
)
_SHORTEST_QUOTATION = 4


def content_terms(text: str) -> list[str]:
    """Index terms without filler words and numbers, in order."""
    kept = _WORD.sub(lambda word: "" if word[0].lower() in _FILLER else word[0], text)
    return [_singular(term) for term in terms(kept) if not term[0].isdigit()]


def names_in(sentence: str) -> list[str]:
    """Capitalised words, apart from the first, which is capitalised anyway."""
    first = _WORD.search(sentence)
    return [name for name in _NAME.findall(sentence, first.end() if first else 0) if name.lower() not in _FILLER]


def quotations_in(sentence: str) -> list[str]:
    found = ["".join(groups) for groups in _QUOTATION.findall(sentence)]
    return [quotation for quotation in found if len(terms(quotation)) >= _SHORTEST_QUOTATION]


def negated_terms(sentence: str) -> set[str]:
    """The content word that follows each negation."""
    return {term for found in _NEGATION.finditer(sentence) for term in content_terms(sentence[found.end() :][:40])[:1]}


def skeleton(text: str) -> str:
    """Letters and digits alone, so that a quote survives retyped punctuation, spacing and case."""
    return re.sub(r"(?!(?<=\d)[.,]\d)[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _main_script(text: str) -> str:
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text[:2000] if letter.isalpha())
    # One ideograph says about as much as three letters.
    return max(scripts, key=lambda script: scripts[script] * (3 if script == "CJK" else 1), default="")


def _singular(term: str) -> str:
    return term[:-1] if len(term) > 3 and term.endswith("s") else term


@dataclass(frozen=True)
class Language:
    """A rough guess, but enough to know when comparing words would be meaningless."""

    script: str
    is_english: bool | None

    def may_be(self, other: "Language") -> bool:
        return self.script == other.script and {self.is_english, other.is_english} != {True, False}


def language_of(text: str) -> Language:
    return Language(_main_script(text), _is_english(text))


def _is_english(text: str) -> bool | None:
    words = _WORD.findall(text)
    english, other = sum(word in _ENGLISH for word in words), sum(word in _OTHER_LANGUAGES for word in words)
    return None if abs(english - other) < 2 else english > other


def _possible_words(text: str) -> set[str]:
    """Chinese has no spaces, so any two neighbouring characters may be a word."""
    return {*_WORD.findall(text.lower()), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)}


def opposite_in(claim: str, sentence: str) -> str:
    """A word of the claim whose opposite stands in the sentence in its place, or ""."""
    ours, theirs = _possible_words(claim), _possible_words(sentence)
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            if ours & one and theirs & other and not ours & other and not theirs & one:
                return min(one.intersection(ours))
    return ""
