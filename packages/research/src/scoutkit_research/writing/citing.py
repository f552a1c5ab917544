"""Decides which sources each claim of a draft is checked against."""

from dataclasses import dataclass, replace
from itertools import compress

from scoutkit.text.links import URL
from scoutkit.text.markdown import blocks
from scoutkit.text.passages import bm25_scores
from scoutkit_research.checks.cases import Case
from scoutkit_research.checks.matching import Match, contributors, match_claim, match_readings
from scoutkit_research.checks.numbers import numbers_in, values_in
from scoutkit_research.checks.opposites import negated_terms
from scoutkit_research.checks.reading import Statement, read_for
from scoutkit_research.checks.wording import content_terms
from scoutkit_research.citations.claims import Claim, find_claims
from scoutkit_research.citations.drafts import NO_SOURCE
from scoutkit_research.evidence.sources import Note
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.writing.named_works import names_an_unknown_work

_SMALLEST_TELLING_NUMBER = 13  # smaller ones count steps, sources and months
_RECITING_SCORE = 0.6
_NEVER_READ = Match("unsupported", "it cited a source that was never read", is_final=True)


@dataclass(frozen=True)
class Item:
    """A claim, and its case. The case's sources may be others than the claim cites."""

    claim: Claim
    case: Case

    @property
    def cites(self) -> tuple[int, ...]:
        return tuple(source.number for source in self.case.sources)


def items_in(text: str, asked: str, evidence: Evidence) -> tuple[list[Item], list[tuple[int, int]], int]:
    """A draft's claims that need a check, where its lines of credit stand, and how many sentences need none."""
    claims, credits = find_claims(text)
    # A figure needs no source of its own if what was asked, the draft's code or a cited sentence gives it.
    code = [block.text for block in blocks(text) if block.kind == "code"]
    given = values_in("\n".join([asked, *code, *(claim.words for claim in claims if claim.cites)]))
    found = [(claim, _item_for(claim, evidence, given)) for claim in claims]
    return [item for _, item in found if item], credits, sum(not item and claim.is_prose for claim, item in found)


def note_cases(evidence: Evidence) -> list[Case]:
    return [_note_case(note, evidence) for note in evidence.notes]


def _item_for(claim: Claim, evidence: Evidence, given: frozenset[float]) -> Item | None:
    """None for a sentence that needs no check. `given` are the figures that need no source."""
    statement = Statement(claim.words, claim.subject, claim.code)

    def item(cites: tuple[int, ...], match: Match) -> Item:
        sources = [evidence.sources[number - 1] for number in cites]
        quotes = _noted_quotes(claim.text, cites, evidence)
        return Item(claim, Case(claim.text, statement, sources, match, claim.context, claim.is_covered, quotes))

    real = [number for number in claim.cites if number != NO_SOURCE]
    if not real:
        match = _NEVER_READ if claim.cites and not claim.is_covered else _without_citation(claim, evidence, given)
        return item((), match) if match else None
    originals = {evidence.original_of(number): number for number in sorted(real, reverse=True)}
    cites, match = _needed(statement, tuple(number for number in real if number in originals.values()), evidence)
    if len(cites) > 1 and not match.is_final and (figure := _misplaced_figure(claim, match, evidence)):
        reason = f"the figure {figure} is not in the source cited beside it"
        match = replace(match, verdict="doubtful", reason=reason, is_final=True, contradicted=False)
    if match.verdict == "unsupported" and (better := _other_source(statement, evidence)):
        return item((better,), match_claim(statement, [evidence.sources[better - 1].index]))
    return item(cites, match)


def _note_case(note: Note, evidence: Evidence) -> Case:
    source, statement = evidence.sources[note.source - 1], Statement(note.finding)
    match = match_claim(statement, [source.index])
    # Its quote was found in the page when it was saved, so one that also matches needs no judge.
    match = replace(match, is_final=match.is_final or match.verdict == "matched")
    return Case(note.finding, statement, [source], match, known_quotes=[note.quote], needs_sources=False)


def _noted_quotes(claim: str, cites: tuple[int, ...], evidence: Evidence) -> list[str]:
    notes = [note for note in evidence.notes if evidence.original_of(note.source) in cites or note.source in cites]
    scores = bm25_scores(claim, [note.finding for note in notes])
    return [note.quote for score, note in sorted(zip(scores, notes, strict=True), key=lambda p: -p[0])[:2] if score]


def _needed(claim: Statement, cites: tuple[int, ...], evidence: Evidence) -> tuple[tuple[int, ...], Match]:
    """Without the sources that only ride along with those that bear the whole claim."""
    readings = [read_for(claim, evidence.sources[number - 1].index) for number in cites]
    together = match_readings(claim, readings)
    if len(cites) == 1:
        return cites, together
    kept = [match_readings(claim, [reading]).verdict == "matched" for reading in readings]
    if not any(kept) and together.verdict == "matched":
        kept = contributors(claim, readings)
    if not any(kept):
        return cites, together
    return tuple(compress(cites, kept)), match_readings(claim, list(compress(readings, kept)))


def _misplaced_figure(claim: Claim, match: Match, evidence: Evidence) -> str:
    for words, cites in () if match.derivation or match.missing else claim.clauses:
        sources = [source for number in cites if (source := evidence.numbered(number))]
        for figure in numbers_in(words) if sources and set(cites) != set(claim.cites) else ():
            if not any(figure.is_among(source.index.values) for source in sources):
                return figure.text
    return ""


def _other_source(claim: Statement, evidence: Evidence) -> int | None:
    # Matching cannot tell whether the first word is a name, and like facts about another subject are no repair.
    subject = content_terms(" ".join(claim.text.split()[:1]))[:2]
    sources = [
        source
        for source in evidence.sources
        if source.index.vocabulary.issuperset(subject)
        and 2 * len(claim.terms & source.index.vocabulary) > len(claim.terms)
    ]
    matches = [(match_claim(claim, [source.index]), source.number) for source in sources]
    good = [(match.score, -number) for match, number in matches if match.verdict == "matched" and not match.derivation]
    return -max(good)[1] if good and max(good)[0] >= _RECITING_SCORE else None


def _without_citation(claim: Claim, evidence: Evidence, given: frozenset[float]) -> Match | None:
    """Leaving the citation out must not be a way to pass off a work or a figure."""
    addresses = " ".join([*evidence.user_addresses.values(), *(source.url for source in evidence.sources)])
    if names_an_unknown_work(claim.words, [source.index for source in evidence.sources], addresses):
        return _NEVER_READ
    # "No source covers 2031" names a gap.
    for number in () if negated_terms(claim.words) else numbers_in(URL.sub("", claim.words)):
        known = number.is_among(given) or any(number.is_among(source.index.values) for source in evidence.sources)
        if not known and max(number.values) >= _SMALLEST_TELLING_NUMBER:
            return Match("unsupported", f"no source gives the figure {number.text}", is_final=True, missing=(number,))
    return None
