"""Asks every catalogue, merges what they say of each paper, and reads its open full text or else its abstract."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from typing import TypeVar

from scoutkit.concurrency import gather
from scoutkit.errors import ApiError, ConfigError, ScoutkitError, UpstreamError
from scoutkit.limits import clamp
from scoutkit.loose_json import Json
from scoutkit.parts import Parts
from scoutkit.reading import Page
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.words import skeleton
from scoutkit_research.corpora.corpus import Corpus, Fetched, Lead, Work, doi_in
from scoutkit_research.corpora.papers.arxiv import Arxiv
from scoutkit_research.corpora.papers.crossref import Crossref
from scoutkit_research.corpora.papers.europepmc import FULL_TEXT, EuropePmc
from scoutkit_research.corpora.papers.openalex import OpenAlex
from scoutkit_research.corpora.papers.service import Service
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import read_page, recorded_page
from scoutkit_search.query import Query
from scoutkit_search.searcher import MAX_RESULTS, Searcher, public_query

T = TypeVar("T")

_RANK_OFFSET = 5
_TELLING_TITLE_CHARS = 25


class Papers:
    is_private = False
    described = "catalogues of scholarly papers, which want a few key words in English"

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._europepmc = EuropePmc(parts.settings, parts.api)
        self._crossref = Crossref(parts.settings, parts.api)
        every = [OpenAlex(parts.settings, parts.api), self._europepmc, Arxiv(parts.settings, parts.api), self._crossref]
        self._services = [service for service in every if service.is_allowed]

    def check_set_up(self) -> None:
        if not self._services:
            raise ConfigError(
                "SEARCH_KEYLESS=off stops every catalogue of papers. Set OPENALEX_API_KEY, or SEARCH_KEYLESS=auto."
            )

    async def find(self, query: Query, run: Run) -> Answer:
        self.check_set_up()
        query, withheld = public_query(query, self._parts.settings)
        query, today = replace(query, max_results=clamp(query.max_results, 1, MAX_RESULTS)), run.started.date()

        async def find(step: Run) -> Json:
            step.spend.searches += 1
            rankings, failures = await _ask_each(self._services, lambda service: service.search(query, today))
            if not rankings:
                raise UpstreamError(f"No catalogue of papers answered. {' '.join(failures)}")
            works = [work for work in _merged(rankings) if query.allows_site(work.address or work.url)]
            return {"works": list(map(asdict, works[: query.max_results])), "warnings": failures}

        found = await run.recorded_step(["papers", query.to_record()], find)
        return Answer(
            [_lead(Work.from_record(each)) for each in found["works"]],
            backend="papers",
            warnings=withheld + found["warnings"],
        )

    def holds(self, lead: Hit) -> bool:
        return isinstance(lead, Lead) or bool(self._services and doi_in(lead.url))

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched:
        work = await self._described(lead, run)
        if work is None:  # another registry's DOI, or a false one
            return Fetched(
                await read_page(self._parts.reader, f"https://doi.org/{doi_in(lead.url)}", run, obey_robots=False)
            )
        for locator in work.full_texts:
            with suppress(ScoutkitError):
                page = await self._full_text(locator, run)
                if len(page.text) > len(work.abstract):
                    return Fetched(replace(page, title=work.title, date=work.date), work)
        text = work.abstract or work.title
        if is_users_choice and work.address:
            with suppress(ScoutkitError):
                # The publisher's page may hold the whole paper or only its abstract.
                page = await read_page(self._parts.reader, work.address, run, obey_robots=False)
                return Fetched(replace(page, title=work.title, text=f"{text}\n\n{page.text}", is_partial=True), work)
        return Fetched(Page(work.url, work.url, work.title, text, "text/plain", date=work.date), work, is_abstract=True)

    async def _described(self, lead: Hit, run: Run) -> Work | None:
        """A paper from a search is looked up again, since whoever found it may not know of a retraction."""
        known = lead.work if isinstance(lead, Lead) else None
        doi = known.doi if known else doi_in(lead.url)
        asked = [each for each in self._services if doi and (not known or each is self._crossref)]

        async def look_up(_: Run) -> Json:
            found, failures = await _ask_each(asked, lambda service: service.look_up(doi))
            if failures and not known and not any(found):
                raise UpstreamError(f"The DOI {doi} could not be looked up. {' '.join(failures)}")
            return {"works": [asdict(work) for work in found if work]}

        stored = await run.recorded_step(["paper", doi], look_up)
        works = [*filter(None, [known]), *map(Work.from_record, stored["works"])]
        return _one_of(works) if works else None

    async def _full_text(self, locator: str, run: Run) -> Page:
        async def from_europepmc() -> Page:
            return Page(locator, locator, "", await self._europepmc.full_text(locator), "application/xml")

        if locator.startswith(FULL_TEXT):
            return await recorded_page(locator, from_europepmc, run)
        return await read_page(self._parts.reader, locator, run, obey_robots=True)


async def _ask_each(services: Sequence[Service], ask: Callable[[Service], Awaitable[T]]) -> tuple[list[T], list[str]]:
    async def asked(service: Service) -> T | ApiError:
        try:
            return await ask(service)
        except ApiError as error:
            return error

    outcomes = list(zip(services, await gather(map(asked, services)), strict=True))
    failures = [f"{service.name} did not answer: {each}" for service, each in outcomes if isinstance(each, ApiError)]
    return [each for _, each in outcomes if not isinstance(each, ApiError)], failures


def _merged(rankings: list[list[Work]]) -> list[Work]:
    """One entry a paper, by its DOI or, for a preprint and its journal version, its title. Agreement ranks higher."""
    groups: defaultdict[str, list[Work]] = defaultdict(list)
    scores: defaultdict[str, float] = defaultdict(float)
    keys: dict[str, str] = {}
    for rank, work in sorted((pair for ranking in rankings for pair in enumerate(ranking)), key=lambda pair: pair[0]):
        title = skeleton(work.title)
        names = [name for name in (work.url, title if len(title) >= _TELLING_TITLE_CHARS else "") if name]
        if work.title and work.url:
            key = next((keys[name] for name in names if name in keys), work.url)
            keys |= dict.fromkeys(names, key)
            groups[key].append(work)
            scores[key] += (1 if work.abstract else 0.5) / (rank + _RANK_OFFSET)
    return [_one_of(groups[key]) for key in sorted(groups, key=lambda key: -scores[key])]


def _one_of(works: list[Work]) -> Work:
    """Each field from the first that has it, and a journal's version before a preprint."""
    works = sorted(works, key=lambda work: work.doi.startswith("10.48550/"))
    first = {
        each.name: next(filter(None, (getattr(w, each.name) for w in works)), getattr(works[0], each.name))
        for each in fields(Work)
    }
    texts = dict.fromkeys(text for work in works for text in work.full_texts)
    return replace(Work(**first), full_texts=tuple(sorted(texts, key=lambda text: not text.startswith(FULL_TEXT))))


def _lead(work: Work) -> Lead:
    title = f"RETRACTED: {work.title}" if work.is_retracted and "retracted" not in work.title.lower() else work.title
    return Lead(work.url, one_line(title, 300), one_line(work.abstract, 1500), work.venue, work.date, work=work)


def open_corpus(parts: Parts, searcher: Searcher) -> Corpus:
    return Papers(parts)
