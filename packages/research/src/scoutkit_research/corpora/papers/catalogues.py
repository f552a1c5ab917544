"""Asks every catalogue of papers at once: for a search, or for what is known of one DOI."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TypeVar
from urllib.parse import urlsplit

from scoutkit.api.client import ApiClient
from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import ApiError, UpstreamError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_research.corpora.corpus import Work
from scoutkit_research.corpora.papers.arxiv import OWN_DOI, Arxiv
from scoutkit_research.corpora.papers.crossref import Crossref
from scoutkit_research.corpora.papers.europepmc import EuropePmc
from scoutkit_research.corpora.papers.merging import merged, one_of
from scoutkit_research.corpora.papers.openalex import OpenAlex
from scoutkit_research.corpora.papers.service import Service
from scoutkit_search.query import Query

T = TypeVar("T")

_ROWS_FOR_A_FILTER = 50
_MOST_PUBLISHERS_ASKED = 25
_NO_PUBLISHERS = ("doi.org", "dx.doi.org", "europepmc.org", "openalex.org")


class Catalogues:
    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.europepmc, self._arxiv, self._crossref = (
            EuropePmc(settings, api),
            Arxiv(settings, api),
            Crossref(settings, api),
        )
        every = [OpenAlex(settings, api), self.europepmc, self._arxiv, self._crossref]
        self.services = [service for service in every if service.is_allowed]

    async def search(self, query: Query, run: Run) -> tuple[list[Work], list[str]]:
        """With the names and causes of the catalogues that failed."""
        is_filtered = bool(query.sites or query.exclude_sites)
        asked, today = replace(query, max_results=_ROWS_FOR_A_FILTER) if is_filtered else query, run.started.date()

        async def find(step: Run) -> Json:
            step.spend.searches += 1
            rankings, failures = await _ask_each(self.services, lambda service: service.search(asked, today))
            if not rankings:
                raise UpstreamError(f"No catalogue of papers answered. {' '.join(failures.values())}")
            works = await self._on_the_sites(merged(rankings), query) if is_filtered else merged(rankings)
            return {"works": list(map(asdict, works[: query.max_results])), "warnings": list(failures.values())}

        found = await run.recorded_step(["papers", query.to_record()], find)
        return list(map(Work.from_record, found["works"])), found["warnings"]

    async def described(self, doi: str, known: Work | None, run: Run) -> Work | None:
        """None if no catalogue has it. `known` is looked up again, since its finder may not know of a retraction."""
        registry = self._arxiv if doi.startswith(OWN_DOI) else self._crossref
        # arXiv allows few requests, and a paper that it found already has all that it knows.
        is_arxivs_own = known and registry is self._arxiv and any("/abs/" in each for each in known.addresses)
        asked = [each for each in self.services if doi and not (is_arxivs_own and each is self._arxiv)]

        async def look_up(_: Run) -> Json:
            found, failures = await _ask_each(asked, lambda service: service.look_up(doi))
            if failures and not known and not any(found):
                raise UpstreamError(f"The DOI {doi} could not be looked up. {' '.join(failures.values())}")
            is_checked = bool(doi) and registry.is_allowed and registry not in failures
            return {"works": [asdict(work) for work in found if work], "is_checked": is_checked}

        stored = await run.recorded_step(["paper", doi], look_up)
        works = [*filter(None, [known]), *map(Work.from_record, stored["works"])]
        return replace(one_of(works), is_unchecked=not stored.get("is_checked")) if works else None

    async def _on_the_sites(self, works: list[Work], query: Query) -> list[Work]:
        """A paper is on a site if any of its addresses is. Crossref names the publisher's where no other did."""
        wanted, barred = replace(query, exclude_sites=()), replace(query, sites=())
        kept, lookups = [], _MOST_PUBLISHERS_ASKED * self._crossref.is_allowed
        for work in works:
            addresses = work.addresses
            if work.doi and lookups and all(urlsplit(each).hostname in _NO_PUBLISHERS for each in addresses):
                lookups -= 1
                with suppress(ApiError):
                    addresses += (await self._crossref.look_up(work.doi) or work).addresses
            if any(map(wanted.allows_site, addresses)) and all(map(barred.allows_site, addresses)):
                kept.append(work)
            if len(kept) == query.max_results:
                break
        return kept


async def _ask_each(
    services: Sequence[Service], ask: Callable[[Service], Awaitable[T]]
) -> tuple[list[T], dict[Service, str]]:
    async def asked(service: Service) -> T | ApiError:
        try:
            return await ask(service)
        except ApiError as error:
            return error

    outcomes = dict(zip(services, await gather(map(asked, services)), strict=True))
    failures = {by: f"{by.name} did not answer: {each}" for by, each in outcomes.items() if isinstance(each, ApiError)}
    return [each for each in outcomes.values() if not isinstance(each, ApiError)], failures
