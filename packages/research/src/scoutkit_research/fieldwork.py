"""Searching and reading for one run. Requests go out together, but results are filed in the order they were asked
for, so that source numbers never depend on which server was quicker."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from scoutkit.concurrency import gather
from scoutkit.errors import RefusedError, ScoutkitError, UpstreamError
from scoutkit.fetch.page import Page
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.links import page_identity
from scoutkit_research.evidence import Evidence, Source, as_text
from scoutkit_research.resources import Resources
from scoutkit_search import Hit
from scoutkit_search.pages import read_page
from scoutkit_search.query import Query

OUT_OF_TIME = "The deadline (RESEARCH_TIMEOUT_S) was reached."
OUT_OF_TOKENS = "The token budget (RESEARCH_MAX_TOKENS) ran out."

_SNIPPETS_KEPT = 5


class Fieldwork:
    def __init__(self, web: Resources, user_text: str, run: Run) -> None:
        self.evidence = Evidence(user_text)
        self.queries: list[str] = []
        self.web = web
        self.run = run
        self._unreadable: dict[str, ScoutkitError] = {}

    async def search(self, text: str, max_results: int = 10, *, thorough: bool = False) -> list[Hit] | ScoutkitError:
        """The outcome, to be passed to `file_search`."""
        self.run.progress(f"Searching: {one_line(text, 120)}")
        try:
            query = replace(Query.parse(text), max_results=max_results, thorough=thorough)
            return (await self.web.searcher.find(query, self.run)).hits
        except ScoutkitError as error:
            return error

    def file_search(self, text: str, outcome: list[Hit] | ScoutkitError) -> list[Hit]:
        self.queries.append(text)
        if isinstance(outcome, ScoutkitError):
            self.evidence.add_gap(f'The search "{one_line(text, 120)}" failed. {outcome}')
            return []
        if not outcome:
            self.evidence.add_gap(f'The search "{one_line(text, 120)}" found nothing.')
        self.evidence.add_leads(outcome)
        return outcome

    async def search_all(self, texts: list[str]) -> list[list[Hit]]:
        return list(map(self.file_search, texts, await gather(map(self.search, texts))))

    async def fetch(self, url: str) -> Page | Source | ScoutkitError:
        """The outcome, to be passed to `file_page`."""
        address, identity = self.evidence.known_address(url), page_identity(url)
        if not address:
            return RefusedError("That address came from no search, page or user. Search first, then read a result.")
        if (known := self.evidence.source_at(address)) and known.was_read:
            return known
        if identity in self._unreadable:
            return self._unreadable[identity]
        try:
            own_choice = identity not in self.evidence.user_addresses
            page = await read_page(self.web.reader, address, self.run, obey_robots=own_choice)
        except ScoutkitError as error:
            return error
        return page if page.text.strip() else UpstreamError(" ".join(page.notices) or "The page has no text.")

    async def file_page(self, url: str, outcome: Page | Source | ScoutkitError) -> Source | ScoutkitError:
        address = self.evidence.known_address(url)
        if isinstance(outcome, Page):
            source = await asyncio.to_thread(self.evidence.add_page, address, outcome)
            self.run.progress(f"Read [{source.number}] {source.title} - {source.url}")
            self.show_findings()
            return source
        if isinstance(outcome, ScoutkitError) and address:
            self._unreadable[page_identity(address)] = outcome
            self.evidence.add_gap(f"A page could not be read. {one_line(str(outcome), 300)}")
        return outcome

    async def read_all(self, urls: Iterable[str]) -> list[Source]:
        """Read pages. One that cannot be read is kept by its search snippet, where it has one."""
        urls = list({page_identity(url): url for url in urls}.values())
        sources = []
        for url, outcome in zip(urls, await gather(map(self.fetch, urls)), strict=True):
            filed, lead = await self.file_page(url, outcome), self.evidence.leads.get(page_identity(url))
            if isinstance(filed, Source):
                sources.append(filed)
            elif lead and lead.snippet:
                sources.append(self.evidence.add_snippet(lead))
        return sources

    def settle_for_snippets(self) -> None:
        """When time has run out before any page was read."""
        for hit in [] if self.evidence.sources else list(self.evidence.leads.values())[:_SNIPPETS_KEPT]:
            self.evidence.add_snippet(hit)

    def unread(self, hits: Iterable[Hit]) -> list[Hit]:
        return [h for h in hits if not self.evidence.source_at(h.url) and page_identity(h.url) not in self._unreadable]

    def show_findings(self) -> None:
        sources = [f"[{each.number}] {as_text(each.title)} - {each.url}" for each in self.evidence.sources[-30:]]
        quotes = [f'- "{as_text(one_line(note.quote, 300))}" [{note.source}]' for note in self.evidence.notes[-30:]]
        self.run.show_findings("\n".join([*quotes, *sources]))

    def no_sources(self) -> UpstreamError:
        why = " ".join(self.evidence.gaps[:3]) or "The searches gave nothing that could be read."
        return UpstreamError(
            f"No source was found, so nothing was written. {why} Reword the topic, or check the set-up."
        )
