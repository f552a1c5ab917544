"""What code alone can say of a claim: whether its words, figures and names stand together in the source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.text.lines import one_line
from scoutkit_research.checks import wording
from scoutkit_research.checks.figures import FigureCheck, check_figures
from scoutkit_research.checks.near_copies import Difference, difference
from scoutkit_research.checks.numbers import MONTHS, Number
from scoutkit_research.checks.reading import Place, Reading, Statement, covering, read_for
from scoutkit_research.checks.source_text import GAP, SourceText
from scoutkit_research.checks.verdicts import Verdict

MAX_QUOTE_CHARS = 700
_PASSAGE_CHARS = 900

# Fitted on the tuning halves of WiCE, ExpertQA and the manuals' claims; `benchmarks.citations` reports the others.
_MATCHING_SCORE = 0.42
# In a source of a few sentences a shared word is no accident, so a long claim may be worded more freely.
_SHORT_SOURCE_SENTENCES, _LONG_CLAIM_TERMS, _MOST_ABSENT_TERMS, _LOOSE_SCORE = 30, 8, 7, 0.2
_UNRELATED_COVERAGE = 0.25
_MONTH_TERMS = frozenset(wording.content_terms(" ".join(MONTHS)))  # a source may give them in digits
_SHORT_CLAIM_TERMS = 3
_AS_NEAR = 0.95
_TOGETHER = 0.5


@dataclass(frozen=True)
class Match:
    """`passage` is the quote's paragraph under its section's name. No model may pass a claim that `is_final`, or
    one with `missing` figures unless code can work them out."""

    verdict: Verdict
    reason: str = ""
    quote: str = ""
    passage: str = ""
    section: str = ""
    score: float = 0
    is_final: bool = False
    contradicted: bool = False
    derivation: str = ""
    missing: tuple[Number, ...] = ()
    is_unrelated: bool = False
    is_loosely_worded: bool = False  # nothing speaks against it but its wording
    is_remark: bool = False  # a judge found that it states nothing
    quotes: tuple[tuple[int, str], ...] = ()  # a judge's, each with its source's number


def match_claim(claim: str | Statement, sources: Sequence[SourceText]) -> Match:
    statement = Statement(claim) if isinstance(claim, str) else claim
    return match_readings(statement, [read_for(statement, source) for source in sources])


def match_readings(claim: Statement, readings: Sequence[Reading]) -> Match:
    match = _match(claim, readings)
    is_not_found = (match.verdict == "unsupported" or match.missing) and not match.contradicted
    if is_not_found and any(reading.is_partial for reading in readings):
        return replace(match, verdict="unchecked", reason=f"{match.reason}, but only part of it was read")
    return match


def settled(match: Match, is_covered: bool) -> Match:
    """A sentence that only a later citation covers, and that the source seems not to speak of, is not called false."""
    if is_covered and match.is_unrelated and match.verdict == "unsupported":
        return replace(match, verdict="unchecked", reason="it is not in the source, and may be the writer's own remark")
    return match


def contributors(claim: Statement, readings: Sequence[Reading]) -> list[bool]:
    """For each of several cited sources, whether it bears a part of the claim, as far as words can tell."""
    places = _best_first(readings)
    used = set(map(id, covering(claim.terms, places)))
    giving = check_figures(claim, readings, places).places
    used.update(map(id, giving))
    return [
        not reading.is_comparable or any(id(place) in used for place in _places_of(reading)) for reading in readings
    ]


def _places_of(reading: Reading) -> list[Place]:
    return [*reading.places, *reading.covering, *(place for each in reading.holders for place in each)]


def _best_first(readings: Sequence[Reading]) -> list[Place]:
    unique = {id(place): place for reading in readings for place in _places_of(reading) if place.rank}
    return sorted(unique.values(), key=lambda place: -place.rank)


def _match(claim: Statement, readings: Sequence[Reading]) -> Match:
    places = _best_first(readings)
    found = claim.terms & frozenset().union(*(place.terms for place in covering(claim.terms, places)))
    found |= claim.terms & places[0].nearby_terms if places else frozenset()
    coverage = len(found) / max(1, len(claim.terms))
    pairs = frozenset().union(*(reading.pairs for reading in readings))
    score = (coverage + len(pairs) / max(1, len(claim.pairs))) / 2
    is_comparable = any(reading.is_comparable for reading in readings)
    figures = check_figures(claim, readings, places)
    is_related = is_comparable and coverage >= _UNRELATED_COVERAGE
    shown = _deciding(claim, places, figures) if is_related else figures.places[:1] * bool(figures.derivations)
    match = _quoting(Match("matched", score=score, derivation="; ".join(figures.derivations)), shown)
    absent = frozenset.intersection(*(reading.absent for reading in readings))

    if figures.missing:
        verdict: Verdict = "doubtful" if all(figure.is_spelled for figure in figures.missing) else "unsupported"
        reason = f"the source does not give the figure {figures.missing[0].text}"
        match = replace(match, verdict=verdict, reason=reason, missing=tuple(figures.missing))
        return _contradicted(match, figures.rival) if figures.rival else match
    if is_comparable and not absent.isdisjoint(wording.quotations_in(claim.text)):
        return replace(match, verdict="unsupported", reason="the quotation is not in the source", is_final=True)
    if not is_comparable and score < _MATCHING_SCORE:
        return replace(match, verdict="unchecked", reason="the source is in another language")
    if coverage < _UNRELATED_COVERAGE and score < _MATCHING_SCORE:
        return Match("unsupported", "the source does not seem to speak of this", score=score, is_unrelated=True)
    changed = _changed(claim, places, frozenset().union(*(each.titled for each in readings)), pairs)
    if doubted := _doubted(claim, match, places, figures, absent, changed):
        return doubted
    lacks_a_word = not (claim.terms - _MONTH_TERMS) <= found and not figures.derivations
    if score < _needed_score(claim, readings) or (
        lacks_a_word and len(claim.terms) <= _SHORT_CLAIM_TERMS and not claim.figures
    ):
        return replace(
            match, verdict="doubtful", reason="much of its wording is not in the source", is_loosely_worded=True
        )
    if not claim.figures and _is_scattered(claim, readings, places):
        return replace(
            match, verdict="doubtful", reason="its words do not stand together in the source", is_loosely_worded=True
        )
    return match


def _is_scattered(claim: Statement, readings: Sequence[Reading], places: list[Place]) -> bool:
    """A long page has a short claim's words somewhere by chance, so most of them must be in one place."""
    is_long = len(readings) == 1 and readings[0].sentence_count >= _SHORT_SOURCE_SENTENCES
    titled = claim.terms.intersection(wording.content_terms(readings[0].about))
    together = max((len(claim.terms & place.nearby_terms | titled) for place in places[:3]), default=0)
    return is_long and len(claim.terms) <= _LONG_CLAIM_TERMS and together < _TOGETHER * len(claim.terms)


def _needed_score(claim: Statement, readings: Sequence[Reading]) -> float:
    absent = len(claim.terms.difference(*(reading.rarity for reading in readings)))
    is_short_source = sum(reading.sentence_count for reading in readings) < _SHORT_SOURCE_SENTENCES
    is_mostly_there = len(claim.terms) >= _LONG_CLAIM_TERMS and absent <= min(_MOST_ABSENT_TERMS, len(claim.terms) / 2)
    return _LOOSE_SCORE if is_short_source and is_mostly_there else _MATCHING_SCORE


def _doubted(
    claim: Statement,
    match: Match,
    places: list[Place],
    figures: FigureCheck,
    absent: frozenset[str],
    changed: Difference | None,
) -> Match | None:
    if figures.doubt:
        match = replace(match, verdict="doubtful", reason=figures.doubt)
        return _contradicted(match, figures.rival) if figures.rival else match
    if changed:
        match = replace(match, verdict="doubtful", reason=changed.reason, is_loosely_worded=changed.may_be_wording)
        return _contradicted(match, places[0]) if changed.is_contradiction else match
    if name := next((each for each in (*claim.names, *MONTHS) if each in absent), ""):
        return replace(match, verdict="doubtful", reason=f"the source does not name {name}")
    return None


def _changed(claim: Statement, places: list[Place], titled: frozenset[str], pairs: frozenset[int]) -> Difference | None:
    """Sentences often come in pairs, one for each case, so any that is as near and agrees will do.

    It must be as near by its own words, since the sentence after the best one borrows that one's rank.
    """
    found = [
        difference(claim, place, titled, pairs)
        for place in places[:3]
        if place.rank >= _AS_NEAR * places[0].rank
        and len(claim.terms & place.terms) >= len(claim.terms & places[0].terms)
    ]
    return found[0] if found and all(found) else None


def _deciding(claim: Statement, places: list[Place], figures: FigureCheck) -> list[Place]:
    """The best sentence, and another only for a figure or a good part of the claim that the first lacks."""
    chosen = places[:1]
    for place in (*figures.places, *places[1:]):
        lacking = claim.terms.difference(*(each.nearby_terms for each in chosen))
        adds_a_figure = place in figures.places and not any(
            figure.is_stated_by(other) for figure in place.figures for each in chosen for other in each.figures
        )
        if len(chosen) < 3 and place.text not in (each.text for each in chosen):
            chosen += [place] * (adds_a_figure or len(lacking & place.terms) >= max(3, len(claim.terms) / 4))
    return chosen


def _quoting(match: Match, places: list[Place]) -> Match:
    if not places:
        return replace(match, quote="", passage="", section="")
    first = places[0]
    middle = max(0, first.paragraph.find(first.text)) + len(first.text) // 2
    start = max(0, min(middle - _PASSAGE_CHARS // 2, len(first.paragraph) - _PASSAGE_CHARS))
    paragraph = "..." * bool(start) + one_line(first.paragraph[start:], _PASSAGE_CHARS)
    passage = f"{first.section}: {paragraph}" if first.section not in paragraph else paragraph
    return replace(
        match,
        quote=one_line(GAP.join(place.text for place in places), MAX_QUOTE_CHARS),
        passage=passage,
        section=first.section,
    )


def _contradicted(match: Match, place: Place) -> Match:
    return _quoting(replace(match, contradicted=True), [place])
