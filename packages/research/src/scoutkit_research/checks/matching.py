"""What code alone can say of a claim: whether its words, numbers, names, dates and negation are in the source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from scoutkit.text.lines import one_line
from scoutkit.text.words import terms
from scoutkit_research.checks import wording
from scoutkit_research.checks.numbers import (
    MONTHS,
    Number,
    changed_unit,
    months_in,
    numbers_in,
    spelled_numbers_in,
    values_in,
)
from scoutkit_research.checks.source_text import SourceText

Verdict = Literal["supported", "matched", "doubtful", "unsupported", "unreachable", "unchecked"]

MAX_QUOTE_CHARS = 700

# Fitted on the even rows of WiCE and ExpertQA; `benchmarks.citations` reports the odd ones.
_MATCHING_SCORE = 0.4
_SENTENCES_A_CLAIM = 4
_UNRELATED_COVERAGE = 0.25
_MONTH_TERMS = frozenset(wording.content_terms(" ".join(MONTHS)))  # a source may give them in digits
_A_PART = 0.05
_SHORT_CLAIM_TERMS = 3
_SAME_STATEMENT_COVERAGE = 0.6


@dataclass(frozen=True)
class Match:
    verdict: Verdict
    reason: str = ""
    quote: str = ""
    score: float = 0
    is_final: bool = False  # a missing number or quotation is a fact that no model may overrule


@dataclass(frozen=True)
class _Place:
    source: SourceText
    index: int

    @property
    def sentence(self) -> str:
        return self.source.sentences[self.index]

    @property
    def terms(self) -> frozenset[str]:
        return self.source.sentence_terms[self.index]


def match_claim(claim: str, sources: Sequence[SourceText]) -> Match:
    wanted = frozenset(wording.content_terms(claim))
    numbers, language = numbers_in(claim), wording.language_of(claim)
    places = _covering_places(wanted, numbers, sources)
    found = wanted & frozenset().union(*(place.terms for place in places))
    coverage = len(found) / max(1, len(wanted))
    pairs = set(map(hash, pairwise(terms(claim))))
    score = (coverage + sum(any(pair in s.word_pairs for s in sources) for pair in pairs) / max(1, len(pairs))) / 2
    quote = one_line(" [...] ".join(place.sentence.lstrip("#>-* ") for place in places[:2]), MAX_QUOTE_CHARS)
    comparable = any(language.may_be(source.language) for source in sources)

    if absent := _absent_figure(numbers, sources) or (_absent_quotation(claim, sources) if comparable else ""):
        return Match("unsupported", absent, quote, score, is_final=True)
    if not comparable and score < _MATCHING_SCORE:
        return Match("unchecked", "the source is in another language", quote, score)
    if coverage < _UNRELATED_COVERAGE and score < _MATCHING_SCORE:
        return Match("unsupported", "the source does not seem to speak of this", "", score)
    doubt = _absent_detail(claim, sources) or (_twisted(claim, wanted, places) if places else "")
    lacks_a_word = not (wanted - _MONTH_TERMS) <= found
    if doubt or score < _MATCHING_SCORE or (lacks_a_word and len(wanted) <= _SHORT_CLAIM_TERMS):
        return Match("doubtful", doubt or "much of its wording is not in the source", quote, score)
    return Match("matched", "", quote, score)


def bears_a_part(claim: str, source: SourceText, together: Sequence[SourceText]) -> bool:
    """Whether one of several cited sources adds something that the others lack, as far as words can tell."""
    whole, rest = match_claim(claim, together), match_claim(claim, [each for each in together if each is not source])
    unreadable = not wording.language_of(claim).may_be(source.language)
    return (
        unreadable or (whole.verdict, whole.reason) != (rest.verdict, rest.reason) or whole.score > rest.score + _A_PART
    )


def _covering_places(wanted: frozenset[str], numbers: list[Number], sources: Sequence[SourceText]) -> list[_Place]:
    """A few sentences that hold as many of the claim's words as they can, the best first."""
    candidates = [
        _Place(source, index)
        for source in sources
        for index, found in enumerate(source.sentence_terms)
        if not wanted.isdisjoint(found)
    ]
    chosen: list[_Place] = []
    left = set(wanted)
    while candidates and len(chosen) < _SENTENCES_A_CLAIM:
        # Among equals, the sentence with the claim's figures, then the one that is not a bare heading.
        best = max(
            candidates,
            key=lambda p: (len(left & p.terms), sum(n.text in p.sentence for n in numbers), p.sentence[-1] in ".。"),
        )
        if left.isdisjoint(best.terms):
            break
        chosen.append(best)
        left -= best.terms
    return chosen


def _absent_figure(numbers: list[Number], sources: Sequence[SourceText]) -> str:
    for number in numbers:
        if not any(number.is_among(source.values) for source in sources):
            return f"the source does not give the figure {number.text}"
    return ""


def _absent_quotation(claim: str, sources: Sequence[SourceText]) -> str:
    for quotation in wording.quotations_in(claim):
        if not any(source.holds(quotation) for source in sources):
            return "the quotation is not in the source"
    return ""


def _absent_detail(claim: str, sources: Sequence[SourceText]) -> str:
    if absent := _absent_figure(spelled_numbers_in(claim), sources):
        return absent
    for month in months_in(claim) & set(range(1, 13)):
        if not any(month in source.months for source in sources):
            return f"the source does not mention {MONTHS[month - 1]}"
    for name in wording.names_in(claim):
        known = any(source.vocabulary.issuperset(wording.content_terms(name)) for source in sources)
        if not known and name not in MONTHS:
            return f"the source does not name {name}"
    return ""


def _twisted(claim: str, wanted: frozenset[str], places: list[_Place]) -> str:
    """Whether the claim is one of the source's own sentences with something turned round or swapped."""
    best = places[0]
    shared = wanted & best.terms
    if len(shared) < _SAME_STATEMENT_COVERAGE * len(wanted):
        return ""
    ours, theirs = wording.negated_terms(claim), wording.negated_terms(best.sentence)
    if bool(ours) != bool(theirs) and (ours | theirs) & shared:
        return "the source seems to say the opposite"
    if word := wording.opposite_in(claim, best.sentence):
        return f'the source seems to say the opposite of "{word}"'
    if unit := changed_unit(claim, best.sentence):
        return f"the source gives that figure in {unit}"
    if len(wanted - shared) > 1:
        return ""
    return _swapped_number(claim, shared, places) or _swapped_name(claim, wanted, best)


def _swapped_number(claim: str, shared: frozenset[str], places: list[_Place]) -> str:
    best, own_values = places[0], values_in(claim)
    if all(number.is_among(own_values) for number in numbers_in(best.sentence)):
        return ""
    alike = [s for s, found in zip(best.source.sentences, best.source.sentence_terms, strict=True) if shared <= found]
    nearby = values_in("\n".join([*alike, *(place.sentence for place in places)]))
    stray = next((number for number in numbers_in(claim) if not number.is_among(nearby)), None)
    return f"the source gives {stray.text} for something else" if stray else ""


def _swapped_name(claim: str, wanted: frozenset[str], best: _Place) -> str:
    def names_outside(sentence: str, other: frozenset[str]) -> list[str]:
        return [
            name for name in re.findall(r"\b[A-Z]\w+", sentence) if not other.issuperset(wording.content_terms(name))
        ]

    ours, theirs = names_outside(claim, best.terms), names_outside(best.sentence, wanted)
    if len(ours) == len(theirs) == 1 and _nameless(claim, ours[0]) in _nameless(best.sentence, theirs[0]):
        return f"the source says this of {theirs[0]}, not {ours[0]}"
    return ""


def _nameless(sentence: str, name: str) -> str:
    return wording.skeleton(sentence.replace(name, "NAME"))
