"""Checks the citations of a text written elsewhere, by reading each source that it cites."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.concurrency import compute, gather
from scoutkit.cores.pool import offload
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import MAX_CHECKED_CHARS, checked_text
from scoutkit.run import Run
from scoutkit_research.checks.cases import Case
from scoutkit_research.checks.matching import Match, contributors, match_readings, settled
from scoutkit_research.checks.numbers import numbers_in
from scoutkit_research.checks.reading import Reading, Statement, read_for
from scoutkit_research.checks.verdicts import PASSING, Check
from scoutkit_research.citations.claims import Claim, find_claims
from scoutkit_research.citations.drafts import NO_SOURCE
from scoutkit_research.cited_sources import CitedSources
from scoutkit_research.evidence.sources import Source
from scoutkit_research.resources import Resources

MAX_PAGES = 100
MAX_CITATIONS = 2000
_PAGES_AT_ONCE, _INDEXED_AT_ONCE = 8, 2
_NO_ADDRESS = Match("unreachable", "the text gives no web address for this citation", is_final=True)
_NO_SUCH_SOURCE = Match("unreachable", "the report has no such source, and the text gives no address", is_final=True)
_OVER_THE_LIMIT = Match("unchecked", f"only {MAX_PAGES} pages are read in one call", is_final=True)
_NO_CLAIM = Match("unchecked", "the citation stands by no claim", is_final=True)


@dataclass(frozen=True)
class TextCheck:
    """`checks` has an entry for each claim and each source that it cites. `uncited` sentences were not checked."""

    checks: list[Check]
    uncited: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Weighed:
    """One claim against all its readable sources, against each alone, and which of them bear a part of it."""

    case: Case
    alone: dict[int, Match]
    bearing: frozenset[int]


async def check_text(
    text: str, resources: Resources, run: Run, *, known: Sequence[Source] = (), folder: str = ""
) -> TextCheck:
    """With `known` sources, `[n]` means the nth of them. A relative path is taken from the address `folder`."""
    cited = CitedSources(resources, known, folder)
    claims = await compute(lambda: find_claims(cited.numbered(checked_text("text", text, MAX_CHECKED_CHARS)))[0])
    statements = {claim: Statement(claim.words, claim.subject, claim.code) for claim in claims if claim.cites}
    _check_counts(list(statements))
    citing: dict[int, list[Claim]] = {}
    for claim in statements:
        for number in claim.cites:
            citing.setdefault(number, []).append(claim)
    sources, readings = await _read_all(cited, citing, statements, run)
    run.progress(f"Checking {len(statements)} statements")
    weighed = await compute(lambda: [_weigh(claim, each, sources, readings) for claim, each in statements.items()])
    matches, warnings = await resources.judge.weigh([each.case for each in weighed], run)
    checks, checked = [], set()
    for claim, each, match in zip(statements, weighed, matches, strict=True):
        if not match.is_remark:
            checked.add(claim)
            checks += [_check(claim, cited, number, sources[number], each, match) for number in claim.cites]
    uncited = [claim.text for claim in claims if claim.is_prose and claim not in checked]
    return TextCheck(checks, uncited, [*cited.warnings, *warnings])


def _check_counts(claims: list[Claim]) -> None:
    if not claims:
        raise InputError(
            "The text cites nothing. Put a Markdown link, a numbered reference such as [1] with its address "
            "in a list at the end, or a footnote in each sentence to be checked."
        )
    if (count := sum(len(claim.cites) for claim in claims if not claim.is_covered)) > MAX_CITATIONS:
        raise InputError(f"The text has {count:,} citations; the limit is {MAX_CITATIONS:,}. Check it in parts.")


async def _read_all(
    cited: CitedSources, citing: dict[int, list[Claim]], statements: dict[Claim, Statement], run: Run
) -> tuple[dict[int, Source | Match], dict[tuple[Claim, int], Reading]]:
    """A few sources are indexed at a time, and an index is let go once its claims have what they need of it."""
    readings: dict[tuple[Claim, int], Reading] = {}
    downloads, indexing = asyncio.Semaphore(_PAGES_AT_ONCE), asyncio.Semaphore(_INDEXED_AT_ONCE)

    async def read(number: int) -> Source | Match:
        async with downloads:
            try:
                source, author = await cited.read(number, run)
            except ScoutkitError as error:
                return Match("unreachable", str(error), is_final=True)
            async with indexing:
                found = await offload(_readings_of, source, author, [statements[claim] for claim in citing[number]])
        readings.update(((claim, number), each) for claim, each in zip(citing[number], found, strict=True))
        return source

    numbers = sorted(citing.keys() - {NO_SOURCE})
    found = dict(zip(numbers, await gather(map(read, numbers[:MAX_PAGES])), strict=False))
    unknown = _NO_SUCH_SOURCE if cited.is_about_a_report else _NO_ADDRESS
    return {NO_SOURCE: unknown} | dict.fromkeys(numbers, _OVER_THE_LIMIT) | found, readings


def _readings_of(source: Source, author: str, statements: list[Statement]) -> list[Reading]:
    index = source.new_index(author)
    return [read_for(statement, index) for statement in statements]


def _weigh(
    claim: Claim, statement: Statement, sources: dict[int, Source | Match], readings: dict[tuple[Claim, int], Reading]
) -> _Weighed:
    read = [each for number in claim.cites if isinstance(each := sources[number], Source)]
    if not read or not any(map(str.isalnum, claim.words)):
        return _Weighed(Case(claim.text, statement, (), _NO_CLAIM), dict.fromkeys(claim.cites, _NO_CLAIM), frozenset())
    own = [readings[claim, source.number] for source in read]
    alone = {source.number: match_readings(statement, [each]) for source, each in zip(read, own, strict=True)}
    together = match_readings(statement, own) if len(read) > 1 else alone[read[0].number]
    together = next((each for each in alone.values() if each.verdict == "matched"), together)
    bears = contributors(statement, own) if len(read) > 1 else [True]
    bearing = frozenset(
        n for n, does in zip(alone, bears, strict=True) if does and not _lacks_its_figure(claim, n, alone[n])
    )
    return _Weighed(Case(claim.text, statement, read, together, claim.context, claim.is_covered), alone, bearing)


def _lacks_its_figure(claim: Claim, number: int, alone: Match) -> bool:
    """Whether a figure that stands beside this source's mark alone is not in it."""
    beside = " ".join(words for words, cites in claim.clauses if number in cites and cites != claim.cites)
    return any(figure.values == missing.values for figure in numbers_in(beside) for missing in alone.missing)


def _check(
    claim: Claim, cited: CitedSources, number: int, source: Source | Match, weighed: _Weighed, joint: Match
) -> Check:
    match = source if isinstance(source, Match) else settled(_share_of(number, weighed, joint), claim.is_covered)
    if (fault := cited.faults.get(number)) and match.verdict != "unreachable":
        verdict = "doubtful" if match.verdict in PASSING else match.verdict
        match = replace(match, verdict=verdict, reason="; ".join(filter(None, (fault, match.reason))))
    passage = match.passage if match.passage != match.quote else ""
    return Check(
        claim.text,
        cited.address(number),
        match.verdict,
        match.quote,
        match.reason,
        match.contradicted,
        match.derivation,
        claim.context,
        passage,
    )


def _share_of(number: int, weighed: _Weighed, joint: Match) -> Match:
    """A sentence may join facts from several sources. One that adds nothing keeps the verdict that it earns alone."""
    alone, quotes = weighed.alone[number], dict(joint.quotes)
    if len(weighed.alone) == 1:
        return joint
    if number in quotes:
        return replace(joint, quote=quotes[number])
    if joint.verdict in PASSING and number in weighed.bearing and alone.verdict != "matched" and not quotes:
        return replace(joint, quote=alone.quote, passage=alone.passage)
    is_refused = joint.verdict not in PASSING and alone.verdict == "matched"
    return replace(joint, quote=alone.quote, contradicted=False) if is_refused else alone
