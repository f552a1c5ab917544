"""What sets a claim apart from one sentence of its source. Whatever is not known to be harmless is a difference."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from scoutkit_checks.tokens import Token, written

Kind = Literal[
    "ending", "wording", "left_out", "language",  # a reader must weigh these
    "value", "rival", "name", "negation", "certainty", "struck", "doubted",  # the nearest sentence says something else
    "figure", "misplaced", "quotation", "subject",  # the whole source lacks something
]  # fmt: skip

_ARTICLES = frozenset(["a", "an", "the"])
_AUXILIARIES = frozenset(["do", "does", "did", "有"])
_JOINS_A_SUBJECT = frozenset(["of", "for", "in"])
_OPENERS = re.compile(r"(?:please )?note (?:also )?that|also|however|in addition|furthermore|moreover|thus|therefore")
_NEW_CLAUSE = frozenset(["so", "because", "which"])
_POSSIBLE, _CERTAIN = frozenset(["may", "might", "can", "could"]), frozenset(["will", "must", "shall", "always"])
_LONGEST_NAME = 4


@dataclass(frozen=True, slots=True)
class Difference:
    """`claimed` and `found` are the words on each side."""

    kind: Kind
    claimed: str = ""
    found: str = ""


def differences(claim: list[Token], sentence: list[Token], subjects: Sequence[list[Token]]) -> Iterator[Difference]:
    """`subjects` are the heading and the term that the sentence stands under, which the claim may name."""
    # All values are aligned with each other, so that a changed one is found in its place.
    claimed, found = (["#" if token.value else token.key for token in side] for side in (claim, sentence))
    for change, start, end, first, last in SequenceMatcher(None, claimed, found, autojunk=False).get_opcodes():
        if change == "equal":
            for pair in zip(claim[start:end], sentence[first:last], strict=True):
                yield from _of_a_pair(*pair)
            continue
        ours, theirs = _without_articles(claim[start:end]), _without_articles(sentence[first:last])
        if ours:
            is_harmless = _names_the_subject(ours, theirs, subjects)
        else:
            is_harmless = not theirs or _may_go(sentence[first:last], is_first=not first, is_last=last == len(sentence))
        if not is_harmless:
            yield Difference(_kind(ours, theirs), written(ours), written(theirs))


def _of_a_pair(ours: Token, theirs: Token) -> Iterator[Difference]:
    if ours.value and theirs.value:
        if ours.key != theirs.key:
            yield Difference("wording" if ours.value.may_be(theirs.value) else "value", ours.text, theirs.text)
    elif ours.lower != theirs.lower:
        if ours.is_name and theirs.is_name and "code" in (ours.kind, theirs.kind):
            yield from [Difference("name", ours.text, theirs.text)] * (ours.lower != theirs.lower.strip("_"))
        # A manual says "Return the sum" and a writer "it returns the sum". Any other ending may change the tense.
        elif "code" in (ours.kind, theirs.kind) or _without_s(ours.lower) != _without_s(theirs.lower):
            yield Difference("ending", ours.text, theirs.text)


def _kind(ours: list[Token], theirs: list[Token]) -> Kind:
    said, read = ([token for token in side if token.lower not in _AUXILIARIES] for side in (ours, theirs))
    if len(said) <= 1 and len(read) <= 1:
        words = {token.lower for token in said + read}
        others = [token for token in said + read if not token.is_negation]
        if len(others) == len(said + read) - 1 and all(each.is_filler or each.lower in _CERTAIN for each in others):
            return "negation"
        if words & _POSSIBLE and words & _CERTAIN:
            return "certainty"
    if not ours:
        return (
            "negation"
            if theirs[-1].lower == "that" and any(each.is_denial or each.is_negation for each in theirs)
            else "left_out"
        )
    return "name" if _is_another_name(ours, theirs) else "wording"


def _is_another_name(ours: list[Token], theirs: list[Token]) -> bool:
    if not theirs or max(len(ours), len(theirs)) > _LONGEST_NAME or not all(each.is_name for each in theirs):
        return False
    # A writer may leave the backticks off a name from code.
    is_bare_code = len(ours) == 1 and theirs[0].kind == "code" and ours[0].kind == "word" and not ours[0].is_filler
    # "rename" is short for "os.rename", and "Eklund" for "Marta Eklund".
    short, long = sorted((re.split(r"[. ]", written(side)) for side in (ours, theirs)), key=len)
    return (is_bare_code or all(each.is_name for each in ours)) and long[-len(short) :] != short


def _may_go(words: list[Token], *, is_first: bool, is_last: bool) -> bool:
    """Whether leaving these out changes nothing: an opener, a further clause that sets no bound, or who did it."""
    if is_first:
        return bool(_OPENERS.fullmatch(written(_without_articles(words)).lower()))
    if not is_last or any(each.is_limit or each.kind == "symbol" for each in words):
        return False
    is_clause = ";" in words[0].pause or (words[0].pause == "," and words[0].lower in _NEW_CLAUSE)
    return is_clause or (words[0].lower == "by" and len(words) > 2 and all(each.kind == "name" for each in words[1:]))


def _names_the_subject(ours: list[Token], theirs: list[Token], subjects: Sequence[list[Token]]) -> bool:
    """Whether the claim only adds the subject that the sentence leaves to its heading, or calls "this parameter"."""

    def name(tokens: list[Token]) -> list[str]:
        return [token.key for token in _without_articles(tokens) if token.lower not in _JOINS_A_SUBJECT]

    is_pointed_at = len(theirs) == 2 and theirs[0].lower == "this" and ours[-1].kind == "code"
    return (not theirs or is_pointed_at) and bool(name(ours)) and name(ours) in map(name, subjects)


def _without_articles(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind != "word" or token.lower not in _ARTICLES]


def _without_s(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ies|y|es|e|s)$", "", word)
