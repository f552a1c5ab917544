"""Checks the citations of a text written elsewhere, by reading each page that it cites."""

import asyncio
from dataclasses import replace

from scoutkit.concurrency import gather
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import MAX_CHECKED_CHARS, checked_text
from scoutkit.run import Run
from scoutkit.text.links import page_identity
from scoutkit_research.checks.citing import Resolver, number_citations, unfence_prose, unwrap_citations
from scoutkit_research.checks.judge import Case, judge
from scoutkit_research.checks.layout import plain_tables, spread_citations
from scoutkit_research.checks.marks import Claim, find_claims
from scoutkit_research.checks.matching import Match, bears_a_part, match_claim
from scoutkit_research.checks.numbers import numbers_in
from scoutkit_research.checks.reference_lists import split_references
from scoutkit_research.checks.source_text import SourceText
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.resources import Resources
from scoutkit_search.pages import read_page

MAX_PAGES = 100
MAX_CITATIONS = 2000
_PAGES_AT_ONCE = 8
_HIGHEST_NUMBER = 999
_NO_ADDRESS = Match("unreachable", "the text gives no web address for this citation", is_final=True)
_OVER_THE_LIMIT = Match("unchecked", f"only {MAX_PAGES} pages are read in one call", is_final=True)


async def check_text(text: str, web: Resources, run: Run) -> tuple[list[Check], list[str]]:
    """One check for each sentence and each address that it cites, and warnings."""
    text = checked_text("text", text, MAX_CHECKED_CHARS).replace("\r\n", "\n").replace("\r", "\n")
    claims, addresses = await asyncio.to_thread(_cited_claims, text)
    if not claims:
        raise InputError(
            "The text cites nothing. Put a Markdown link, a numbered reference such as [1] with its address "
            "in a list at the end, or a footnote in each sentence to be checked."
        )
    pairs = [(claim, number) for claim in claims for number in claim.cites]
    if len(pairs) > MAX_CITATIONS:
        raise InputError(f"The text has {len(pairs):,} citations; the limit is {MAX_CITATIONS:,}. Check it in parts.")
    cited = sorted({number for claim in claims for number in claim.cites if number})
    gate = asyncio.Semaphore(_PAGES_AT_ONCE)
    read = await gather(_read(addresses[number], gate, web, run) for number in cited[:MAX_PAGES])
    pages = {0: _NO_ADDRESS} | dict.fromkeys(cited, _OVER_THE_LIMIT) | dict(zip(cited, read, strict=False))
    run.progress(f"Checking {len(pairs)} citations")
    cases = await asyncio.to_thread(lambda: [_case(claim, number, pages) for claim, number in pairs])
    matches, warnings = await judge(cases, web.model, run)
    return [
        Check(claim.text, addresses[number], match.verdict, match.quote, match.reason)
        for (claim, number), match in zip(pairs, matches, strict=True)
    ], warnings


def _cited_claims(text: str) -> tuple[list[Claim], list[str]]:
    body, by_label = split_references(unwrap_citations(unfence_prose(text)))
    addresses, numbers = [""], {"": 0}

    def number_for(url: str) -> int | None:
        identity = page_identity(url)
        if url and not identity:
            return None  # a link within the document, or to a file
        if identity not in numbers:
            if len(addresses) > _HIGHEST_NUMBER:
                raise InputError(f"The text cites over {_HIGHEST_NUMBER} addresses. Check it in parts.")
            numbers[identity] = len(addresses)
            addresses.append(url)
        return numbers[identity]

    def number_for_label(label: str) -> int | None:
        return number_for(by_label[label.lower()]) if label.lower() in by_label else None

    body = spread_citations(number_citations(plain_tables(body), Resolver(number_for, number_for_label)))
    return [claim for claim in find_claims(body) if claim.cites], addresses


async def _read(url: str, gate: asyncio.Semaphore, web: Resources, run: Run) -> SourceText | Match:
    try:
        async with gate:
            page = await read_page(web.reader, url, run, obey_robots=False)
    except ScoutkitError as error:
        return Match("unreachable", str(error), is_final=True)
    if not page.text.strip():
        return Match("unreachable", " ".join(page.notices) or "the page has no text", is_final=True)
    run.progress(f"Read {url}")
    return await asyncio.to_thread(SourceText, page.text, page.title, page.author, page.date, url=url)


def _case(claim: Claim, number: int, pages: dict[int, SourceText | Match]) -> Case:
    page = pages[number]
    if isinstance(page, Match):
        return Case(claim.text, (), page)
    if not any(map(str.isalnum, claim.text)):
        return Case(claim.text, (), Match("unchecked", "the citation stands by no claim", is_final=True))
    alone = match_claim(claim.text, [page])
    together = [each for cite in claim.cites if isinstance(each := pages[cite], SourceText)]
    if alone.verdict != "matched" and len(together) > 1:  # a sentence may join facts from several pages
        joined = match_claim(claim.text, together)
        own_words = " ".join(words for words, cites in claim.clauses if number in cites and cites != claim.cites)
        has_its_figures = all(figure.is_among(page.values) for figure in numbers_in(own_words))
        if joined.verdict == "matched" and has_its_figures and bears_a_part(claim.text, page, together):
            return Case(claim.text, together, replace(joined, quote=alone.quote))
    return Case(claim.text, [page], alone)
