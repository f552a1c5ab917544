"""The little of a source that bears on one claim. Once it is taken, the source's index can be let go."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.language import FILLER, language_of
from scoutkit.text.words import terms
from scoutkit_research.checks import wording
from scoutkit_research.checks.numbers import MONTHS, Number, figures_in, months_in
from scoutkit_research.checks.source_text import Sentence, SourceText, row_text
from scoutkit_research.checks.units import unit_of

_CANDIDATES = 40
_PLACES_KEPT = 5
_COVERING_SENTENCES = 4
_NEARBY_SHARE, _SUBJECT_SHARE, _PAIR_SHARE = 0.7, 0.4, 0.25
_LENGTH_SHARE, _LONG_SENTENCE_TERMS = 0.25, 20
_FIGURE_WEIGHT = 1.5
_LONGEST_PARAGRAPH = 6  # sentences on each side


@dataclass(frozen=True)
class Statement:
    """A claim's words, what it is about where they do not say so, and its words that were set as code."""

    text: str
    subject: str = ""
    code: tuple[str, ...] = ()

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(wording.content_terms(self.text))

    @cached_property
    def subject_terms(self) -> frozenset[str]:
        return frozenset(wording.content_terms(self.subject)) - self.terms

    @cached_property
    def pairs(self) -> frozenset[int]:
        return frozenset(wording.word_pairs(self.text))

    @cached_property
    def figures(self) -> list[Number]:
        return figures_in(self.text)

    @cached_property
    def code_names(self) -> list[str]:
        return [name for name in self.names if wording.is_code(name) or any(name in each for each in self.code)]

    @cached_property
    def names(self) -> list[str]:
        """The words that pick out one thing: proper names, and names from code."""
        words = wording.WORD.findall(self.text)
        in_code = {word for each in self.code for word in wording.WORD.findall(each) if not word[0].isdigit()}
        proper = set(wording.names_in(self.text)).difference(MONTHS)
        named = (word for word in words if word in in_code or word in proper or wording.is_code(word))
        return [
            word for word in dict.fromkeys(named) if word in in_code or not (word[0].isdigit() or unit_of("", word))
        ]


@dataclass(frozen=True)
class Place:
    """A sentence of a source. `nearby` is its section, its lead-in and the sentence before it."""

    text: str
    section: str
    nearby: str
    paragraph: str
    rank: float
    is_row: bool = False

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(wording.content_terms(self.text))

    @cached_property
    def nearby_terms(self) -> frozenset[str]:
        return self.terms.union(wording.content_terms(self.nearby))

    @cached_property
    def figures(self) -> list[Number]:
        return figures_in(self.text)

    def names(self, name: str) -> bool:
        """Whether its paragraph or section has the name. "Task groups" will do for TaskGroup."""
        around = f"{self.nearby} {self.paragraph}"
        if re.search("[a-z][A-Z]", name) and wording.skeleton(name) in wording.skeleton(around):
            return True
        return bool(
            re.search(rf"(?<![a-z_]){re.escape(name.removesuffix('s'))}(?:e?s)?(?![a-z_])", around, re.IGNORECASE)
        )


@dataclass(frozen=True)
class Reading:
    places: list[Place]  # the nearest sentences, the best first
    covering: list[Place]  # a few that hold as many of the claim's words as they can
    holders: list[list[Place]]  # for each of the claim's figures, the nearest sentences that give it
    earlier: list[Place]  # the sentences that give the figures of what the claim refers back to
    titled: frozenset[str]  # the claim's names that a section of the source is named after
    rarity: dict[str, float]  # of the claim's words that the source has
    pairs: frozenset[int]
    absent: frozenset[str]  # the claim's names, months and quotations that the source lacks
    about: str
    sentence_count: int
    is_comparable: bool
    is_partial: bool


def read_for(claim: Statement, source: SourceText) -> Reading:
    stop_if_cancelled()
    rarity = {term: source.rarity(term) for term in sorted(claim.terms | claim.subject_terms) if term in source.holders}
    rough: defaultdict[int, float] = defaultdict(float)
    for term, weight in rarity.items():
        for at in source.holders[term]:
            rough[at] += weight
    nearest = nlargest(_CANDIDATES, rough, key=rough.__getitem__)
    candidates = set(nearest)
    # The sentence that decides may only say "The default is 64", under a name in the claim.
    for at in [at for at in nearest if not source.sentences[at].is_prose][:3]:
        candidates.update(range(at, min(at + 15, len(source.sentences))))
    giving = [nlargest(_CANDIDATES, _giving(figure, source), key=rough.__getitem__) for figure in claim.figures]
    places = {
        at: _place(claim, source, at, rarity, sum(at in each for each in giving))
        for at in sorted(candidates.union(*giving))
    }

    def best(among: list[int], count: int) -> list[Place]:
        return nlargest(count, (places[at] for at in among), key=lambda place: place.rank)

    return Reading(
        [place for place in best(list(places), _PLACES_KEPT) if place.rank],
        covering(claim.terms, best(list(places), len(places))),
        [best(each, 2) for each in giving],
        [
            _place(claim, source, at, rarity, 1)
            for figure in figures_in(claim.subject)[:3]
            for at in nlargest(1, _giving(figure, source), key=rough.__getitem__)
        ],
        frozenset(claim.names) & source.section_words,
        rarity,
        claim.pairs & source.word_pairs,
        frozenset(_absent(claim, source)),
        source.about,
        len(source.sentences),
        language_of(claim.text).may_be(source.language),
        source.is_partial,
    )


def covering(wanted: frozenset[str], places: list[Place]) -> list[Place]:
    """`places` come best first, so that among equals the best is taken."""
    chosen: list[Place] = []
    left = set(wanted)
    while places and len(chosen) < _COVERING_SENTENCES:
        most = max(places, key=lambda place: len(left & place.terms))
        if left.isdisjoint(most.terms):
            break
        chosen.append(most)
        left -= most.terms
    return chosen


def _giving(figure: Number, source: SourceText) -> list[int]:
    return [
        at
        for at, figures, values in source.figures
        if figure.is_among(values) or any(map(figure.is_stated_by, figures))
    ]


def _place(claim: Statement, source: SourceText, at: int, rarity: dict[str, float], figures_given: int) -> Place:
    sentence = _narrowed(source.sentences[at], claim)
    window = source.sentences[max(0, at - _LONGEST_PARAGRAPH) : at + _LONGEST_PARAGRAPH + 1]
    before = source.sentences[at - 1].text if at and source.sentences[at - 1].block == sentence.block else ""
    paragraph = " ".join(each.text for each in window if each.block == sentence.block)
    place = Place(sentence.text, sentence.section, f"{sentence.section}\n{sentence.lead_in}\n{before}", paragraph, 0)
    shares = {term: 1 if term in place.terms else _NEARBY_SHARE for term in rarity if term in place.nearby_terms}
    rank = sum(rarity[term] * share * (1 if term in claim.terms else _SUBJECT_SHARE) for term, share in shares.items())
    rank *= 1 + _PAIR_SHARE * len(claim.pairs.intersection(wording.word_pairs(place.text))) / max(1, len(claim.pairs))
    if sentence.cells and (head := set(terms(sentence.cells[0][1])) - FILLER) and head <= set(terms(claim.text)):
        rank *= 1.3
    # A long sentence holds more of any claim's words by chance.
    rank *= 1 - _LENGTH_SHARE * min(1, len(place.terms - claim.terms) / _LONG_SENTENCE_TERMS) * (not sentence.cells)
    # A heading or a line of code repeats many words and states little.
    rank = (rank + _FIGURE_WEIGHT * figures_given * bool(rank)) * (1 if sentence.is_prose else 0.7)
    return replace(place, rank=rank, is_row=bool(sentence.cells))


def _narrowed(sentence: Sentence, claim: Statement) -> Sentence:
    """A row with only the columns that the claim speaks of, so that a cell cannot answer for its neighbour."""
    if len(sentence.cells) < 3:
        return sentence
    first, *rest = sentence.cells
    asked = claim.terms | claim.subject_terms
    heads = [frozenset(wording.content_terms(head)) for head, _ in rest]
    named = [cell for cell, head in zip(rest, heads, strict=True) if head and head <= asked]
    said = [cell for cell in rest if len(claim.terms.intersection(wording.content_terms(cell[1]))) > 1]
    kept = [cell for cell in rest if cell in named or cell in said]
    return replace(sentence, text=row_text((first, *kept))) if named else sentence


def _absent(claim: Statement, source: SourceText) -> list[str]:
    return [
        # A manual seldom names its own product, which a claim does in "since Python 3.8".
        *(
            name
            for name in claim.names
            if not re.search(rf"{name} \d+\.\d", claim.text)
            and not source.vocabulary.issuperset(wording.content_terms(name)[:1])
        ),
        *(MONTHS[month - 1] for month in months_in(claim.text) if 1 <= month <= 12 and month not in source.months),
        *(quotation for quotation in wording.quotations_in(claim.text) if not source.holds(quotation)),
    ]
