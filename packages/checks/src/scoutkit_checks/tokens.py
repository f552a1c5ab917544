"""A sentence as typed tokens. Every word and sign counts, and the word lists here never make a claim pass."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import snowballstemmer

from scoutkit.text.language import FILLER
from scoutkit.text.words import UNSPACED
from scoutkit_checks.values import VALUE, Value, value_of, with_digits

_NEGATIONS = frozenset(
    "not no never neither nor none without nicht kein keine keinen keinem keiner keines nie niemals ohne non ne pas "  # noqa: SIM905
    "jamais nunca não niet geen inte ikke ei не нет ни 不 没 未 无 非 勿".split()
)
_DENIALS = frozenset(
    "myth myths false untrue wrong incorrect misconception misconceptions denied denies "  # noqa: SIM905
    "obsolete outdated superseded withdrawn falsch veraltet".split()
)
_EXCEPTIONS = frozenset(["except", "excepted", "excluded", "exempt", "ausgenommen"])
# Words by which one part of a sentence may bound another.
_LIMITS = frozenset(
    "if unless except only but however although though when whenever until while provided otherwise instead "  # noqa: SIM905
    "wenn falls außer nur aber jedoch sofern 但 除 仅 只 若 如".split()
)
_LETTER = rf"[^\W{UNSPACED}]"
_TOKEN = re.compile(
    rf"(?i:{VALUE})"
    rf"|(?P<word>(?<![0-9A-Za-z-])--?[A-Za-z][A-Za-z0-9-]*|[Aa] (?:few|little)\b"
    rf"|{_LETTER}+(?:\.{_LETTER}{{2,}})*|[{UNSPACED}])"
    r"|(?P<pause>[.,;:()—。、]| - | – )"
    r"|[-\s\"'`“”„‘’«»「」『』《》‐–!]"
    r"|(?P<symbol>.)"
)
_CONTRACTION = re.compile(r"\b(?:(ca)n(?:no|['’])t|(wo)n['’]t|(\w+)n['’]t)\b", re.IGNORECASE)
_INNER_APOSTROPHE = re.compile(r"\w['’]")
_LOOKS_LIKE_CODE = re.compile(r"[_.\d]|[a-z][A-Z]|^-")
_STEMMERS = {
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
    "ru": "russian",
}


@dataclass(frozen=True, slots=True)
class Token:
    """Tokens with one `key` are the same word, whatever their endings. `pause` is the punctuation before it."""

    text: str
    key: str
    kind: Literal["word", "name", "code", "value", "symbol"]
    pause: str = ""
    value: Value | None = None
    joint: str = " "  # what joins it to the token before, when they are shown

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_name(self) -> bool:
        return self.kind in ("name", "code")

    @property
    def is_negation(self) -> bool:
        return self.lower in _NEGATIONS and self.text != "None"

    @property
    def is_denial(self) -> bool:
        return self.kind != "code" and self.lower in _DENIALS

    @property
    def is_exception(self) -> bool:
        return self.kind != "code" and self.lower in _EXCEPTIONS

    @property
    def is_limit(self) -> bool:
        return self.lower in _LIMITS or self.is_exception or self.is_negation or self.is_denial

    @property
    def is_filler(self) -> bool:
        return self.kind == "word" and self.lower in FILLER and not self.is_negation


def tokens_of(text: str, language: str, code: Collection[str] = ()) -> list[Token]:
    """`code` holds the words that were set as code."""
    text = _CONTRACTION.sub(lambda found: f"{'can' if found[1] else 'will' if found[2] else found[3]} not", text)
    tokens: list[Token] = []
    pause = ""
    for found in _TOKEN.finditer(with_digits(text, language)):
        if found["digits"]:
            value = value_of(found, language)
            token = Token(found[0], value.key, "value", pause, value)
        elif word := found["word"]:
            token = _word(word, language, pause, is_code=word in code, is_first=not tokens)
        elif found["symbol"]:
            token = Token(found[0], found[0], "symbol", pause)
        else:
            pause += (found["pause"] or "").strip()
            continue
        is_joined = found.start() > 1 and _INNER_APOSTROPHE.match(found.string, found.start() - 2)
        tokens.append(replace(token, joint="'") if is_joined else token)
        pause = ""
    return tokens


def written(tokens: list[Token]) -> str:
    return re.sub(rf"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])|^ ", "", "".join(each.joint + each.text for each in tokens))


def _word(word: str, language: str, pause: str, *, is_code: bool, is_first: bool) -> Token:
    lower = word.lower()
    if _LOOKS_LIKE_CODE.search(word):
        # A draft's Markdown makes "__init__" bold, and an option's case matters.
        return Token(word, word if word[0] == "-" else re.sub(r"^__(.+)__$", r"\1", lower), "code", pause)
    is_common = (lower in FILLER or lower in _NEGATIONS) and (is_first or not word.isupper())
    is_name = word[0].isupper() and not is_common
    return Token(word, _stem(lower, language), "code" if is_code else "name" if is_name else "word", pause)


@lru_cache(50_000)
def _stem(word: str, language: str) -> str:
    return _stemmer(_STEMMERS.get(language, "english"))(word)


def _stemmer(name: str) -> Callable[[str], str]:
    """A new one each time, since a stemmer must not be shared between threads."""
    stem: Callable[[str], str] = snowballstemmer.stemmer(name).stemWord
    return stem
