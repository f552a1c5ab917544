"""Checks a model's draft against the evidence. A failing claim is cited anew or visibly marked."""

import asyncio
import re
from dataclasses import dataclass, field, replace

from scoutkit.loose_json import Json
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit.text.links import URL
from scoutkit.text.passages import bm25_scores
from scoutkit_research.checks.citing import CODE, Resolver, number_citations, unfence_prose, unwrap_citations
from scoutkit_research.checks.conflicts import find_disagreements
from scoutkit_research.checks.judge import Case, judge
from scoutkit_research.checks.layout import as_bullets, plain_tables, spread_citations
from scoutkit_research.checks.marks import Claim, find_claims, with_marks, without_marks
from scoutkit_research.checks.matching import Match, bears_a_part, match_claim
from scoutkit_research.checks.named_works import names_an_unknown_work
from scoutkit_research.checks.numbers import numbers_in, values_in
from scoutkit_research.checks.reference_lists import split_references
from scoutkit_research.checks.verdicts import PASSING, Check
from scoutkit_research.checks.wording import content_terms, negated_terms
from scoutkit_research.evidence import Evidence, Note, as_text

_NO_SOURCE = 0
_SMALLEST_TELLING_NUMBER = 13  # smaller ones count steps, sources and months
_RECITING_SCORE = 0.6
_ADDRESS_AS_CODE = re.compile(f"`({URL.pattern})`", re.IGNORECASE)
_SOURCE_BY_NUMBER = re.compile(
    rf"{CODE}|\b(?P<word>Source|(?<=\b(?:to|in|by) )source|Источник) (?P<number>\d\d?)(?![\w%-]|[.,]\d)", re.MULTILINE
)
_NEVER_READ = Match("unsupported", "it cited a source that was never read", is_final=True)
_CODE_OR_TAG = re.compile(r"(```.*?```|`[^`\n]+`|<br ?/?>)|<(?=[A-Za-z/!])", re.DOTALL)


@dataclass(frozen=True)
class Citation:
    """A checked sentence: where it stands in the finished text, and the sources it ends up citing."""

    start: int
    end: int
    sources: tuple[int, ...]
    check: Check


@dataclass
class Review:
    text: str
    notes: list[Note]
    citations: list[Citation] = field(default_factory=list)
    uncited: int = 0
    repaired: int = 0
    disagreements: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Item:
    claim: Claim
    cites: tuple[int, ...]
    case: Case


async def review(
    draft: str, topic: str, evidence: Evidence, model: Chat | None, run: Run, *, bullets: bool = False
) -> Review:
    text = spread_citations(clean_draft(draft, evidence))
    text = as_bullets(text) if bullets else text
    claims = list(find_claims(text))
    given = values_in(f"{topic} {run.started.date()}")
    items = await asyncio.to_thread(lambda: [item for claim in claims if (item := _prepare(claim, evidence, given))])
    note_cases = await asyncio.to_thread(
        lambda: [_case(note.finding, (note.source,), evidence) for note in evidence.notes]
    )
    run.progress(f"Checking {len(items)} cited sentences against their sources")
    matches, warnings = await judge([*(item.case for item in items), *note_cases], model, run)

    notes = [_marked_note(note, match) for note, match in zip(evidence.notes, matches[len(items) :], strict=True)]
    checked = {item.claim for item in items}
    uncited = sum(
        claim not in checked and not claim.is_heading and any(map(str.isalpha, claim.text)) for claim in claims
    )
    result = Review("", notes, uncited=uncited, warnings=warnings)
    position = 0
    for item, match in zip(items, matches, strict=False):
        result.text += text[position : item.claim.start]
        _append_claim(result, text[item.claim.start : item.claim.end], item, match, evidence)
        position = item.claim.end
    result.text += text[position:]
    relied_on = [(c.sources[0], c.check.quote.partition(" [...] ")[0]) for c in result.citations if c.sources]
    relied_on += [(note.source, note.quote) for note in notes]
    result.disagreements = await asyncio.to_thread(find_disagreements, relied_on, evidence)
    return result


def clean_draft(draft: str, evidence: Evidence) -> str:
    """Every citation as `[n]`, and as `[0]` if it names nothing that was read. No images, tags or unknown addresses."""

    def is_quoted(url: str) -> bool:
        return any(url in source.index.plain for source in evidence.sources)

    def by_address(url: str) -> int:
        source = evidence.source_at(url)
        return source.number if source else _NO_SOURCE

    def by_label(label: str) -> int | None:
        if label.isdecimal():
            return int(label) if evidence.numbered(int(label)) else _NO_SOURCE
        return by_address(listed[label.lower()]) if label.lower() in listed else None

    def as_mark(named: re.Match[str]) -> str:
        is_a_name = not evidence.sources or is_quoted(named[0])  # the pages may be about a "Source 2"
        return named[0] if named["code"] or is_a_name else f"{named['word']} [{by_label(named['number'])}]"

    text, listed = split_references(unwrap_citations(unfence_prose(draft)))
    text = number_citations(plain_tables(_cite_under_titles(text, evidence)), Resolver(by_address, by_label))
    text = _SOURCE_BY_NUMBER.sub(as_mark, text)
    # Inside a command an address is subject matter. Alone in backticks it is a reference, so a source must give it.
    text = _ADDRESS_AS_CODE.sub(lambda m: m[0] if is_quoted(m[1]) or by_address(m[1]) else "(address removed)", text)
    return _CODE_OR_TAG.sub(lambda found: found[1] or "&lt;", text)


def _cite_under_titles(text: str, evidence: Evidence) -> str:
    """Small models copy the layout that they were shown: "[2] Title", then uncited facts. The facts are the claims."""
    lines, number = [], _NO_SOURCE
    for line in text.split("\n"):
        opening = re.fullmatch(r"[#*\s]*\[(\d{1,3})\] (.+?)[*\s]*", line[:300])
        source = evidence.numbered(int(opening[1])) if opening else None
        if opening and source and source.title and opening[2].removesuffix(source.date).strip() == source.title:
            line, number = f"### {as_text(source.title)}", source.number
        elif not line.strip() or line.startswith("#"):
            number = _NO_SOURCE
        elif number and not re.search(r"\[\d", line):
            line = with_marks(line, (number,), "")
        lines.append(line)
    return "\n".join(lines)


def without_citations(text: str) -> str:
    """For text that is shown unchecked, and so must not seem to cite anything."""
    return without_marks(clean_draft(text, Evidence("")))


def _prepare(claim: Claim, evidence: Evidence, given: frozenset[float]) -> _Item | None:
    if not claim.cites:
        addresses = " ".join([*evidence.user_addresses.values(), *(source.url for source in evidence.sources)])
        if names_an_unknown_work(claim.text, [source.index for source in evidence.sources], addresses):
            return _Item(claim, (), Case(claim.text, (), _NEVER_READ))
        return _uncited_figure(claim, evidence, given)
    real = [number for number in claim.cites if number != _NO_SOURCE]
    cites = tuple(n for n in real if n == min(m for m in real if evidence.voice_of(m) == evidence.voice_of(n)))
    if not cites:
        case = Case(claim.text, (), _NEVER_READ)
    else:
        cites = _needed(claim.text, cites, evidence)
        case = _case(claim.text, cites, evidence)
        if len(cites) > 1 and not case.match.is_final and (figure := _misplaced_figure(claim, evidence)):
            reason = f"the figure {figure} is not in the source cited beside it"
            case = replace(case, match=replace(case.match, verdict="doubtful", reason=reason, is_final=True))
    if case.match.verdict == "unsupported" and (better := _other_source(claim.text, evidence)):
        return _Item(claim, (better,), _case(claim.text, (better,), evidence))
    return _Item(claim, cites, case)


def _case(claim: str, cites: tuple[int, ...], evidence: Evidence) -> Case:
    texts = [evidence.sources[number - 1].index for number in cites]
    notes = [note for note in evidence.notes if evidence.voice_of(note.source) in cites or note.source in cites]
    scores = bm25_scores(claim, [note.finding for note in notes])
    quotes = [note.quote for score, note in sorted(zip(scores, notes, strict=True), key=lambda p: -p[0])[:2] if score]
    return Case(claim, texts, match_claim(claim, texts), quotes)


def _needed(claim: str, cites: tuple[int, ...], evidence: Evidence) -> tuple[int, ...]:
    """Without the sources that only ride along with one that bears the whole claim."""
    if len(cites) == 1:
        return cites
    passing = tuple(n for n in cites if match_claim(claim, [evidence.sources[n - 1].index]).verdict == "matched")
    if passing:
        return passing
    kept = list(cites)
    for number in reversed(cites):
        texts = [evidence.sources[n - 1].index for n in kept]
        if len(kept) > 1 and not bears_a_part(claim, evidence.sources[number - 1].index, texts):
            kept.remove(number)
    return tuple(kept)


def _misplaced_figure(claim: Claim, evidence: Evidence) -> str:
    for words, cites in claim.clauses:
        sources = [source for number in cites if (source := evidence.numbered(number))]
        for figure in numbers_in(words) if sources else ():
            if not any(figure.is_among(source.index.values) for source in sources):
                return figure.text
    return ""


def _other_source(claim: str, evidence: Evidence) -> int | None:
    # Matching cannot tell whether the first word is a name, and like facts about another subject are no repair.
    subject = content_terms(" ".join(claim.split()[:1]))[:2]
    sources = [source for source in evidence.sources if source.index.vocabulary.issuperset(subject)]
    matches = [(match_claim(claim, [source.index]), source.number) for source in sources]
    good = [(match.score, -number) for match, number in matches if match.verdict == "matched"]
    return -max(good)[1] if good and max(good)[0] >= _RECITING_SCORE else None


def _uncited_figure(claim: Claim, evidence: Evidence, given: frozenset[float]) -> _Item | None:
    """Leaving the citation out must not be a way to pass off a figure."""
    for number in (
        () if negated_terms(claim.text) else numbers_in(URL.sub("", claim.text))
    ):  # "No source covers 2031" is a gap
        known = number.is_among(given) or any(number.is_among(source.index.values) for source in evidence.sources)
        if not known and max(number.values) >= _SMALLEST_TELLING_NUMBER:
            match = Match("unsupported", f"no source gives the figure {number.text}", is_final=True)
            return _Item(claim, (), Case(claim.text, (), match))
    return None


def _append_claim(result: Review, sentence: str, item: _Item, match: Match, evidence: Evidence) -> None:
    cites = () if match.verdict == "unsupported" else item.cites
    unchanged = match.verdict in PASSING and cites == item.claim.cites
    finished = sentence if unchanged else with_marks(sentence, cites, _flag(match))
    result.repaired += match.verdict in PASSING and not unchanged
    url = evidence.sources[item.cites[0] - 1].url if item.cites else ""
    check = Check(item.claim.text, url, match.verdict, match.quote, match.reason)
    result.citations.append(Citation(len(result.text), len(result.text) + len(finished), cites, check))
    result.text += finished


def _marked_note(note: Note, match: Match) -> Note:
    return note if match.verdict in PASSING else replace(note, finding=f"{note.finding} {_flag(match)}")


def _flag(match: Match) -> str:
    return "" if match.verdict in PASSING else f"[{match.verdict}: {as_text(match.reason)}]"
