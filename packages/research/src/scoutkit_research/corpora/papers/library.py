"""Papers as a place to look: each is read in its open full text, or else its abstract."""

from contextlib import suppress
from dataclasses import replace

from scoutkit.errors import ConfigError, ScoutkitError
from scoutkit.limits import clamp
from scoutkit.parts import Parts
from scoutkit.reading import Page
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_research.corpora.corpus import Corpus, Fetched, Lead, Work, doi_in
from scoutkit_research.corpora.papers.catalogues import Catalogues
from scoutkit_research.corpora.papers.europepmc import FULL_TEXT
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import read_page, recorded_page
from scoutkit_search.query import Query
from scoutkit_search.searcher import MAX_RESULTS, Searcher, public_query


class Papers:
    is_private = False
    described = "catalogues of scholarly papers, which want a few key words in English"

    def __init__(self, parts: Parts, catalogues: Catalogues) -> None:
        self._parts = parts
        self._catalogues = catalogues

    def check_set_up(self) -> None:
        if not self._catalogues.services:
            raise ConfigError(
                "SEARCH_KEYLESS=off stops every catalogue of papers. Set OPENALEX_API_KEY, or SEARCH_KEYLESS=auto."
            )

    async def find(self, query: Query, run: Run) -> Answer:
        self.check_set_up()
        query, withheld = public_query(query, self._parts.settings)
        query = replace(query, max_results=clamp(query.max_results, 1, MAX_RESULTS))
        works, failures = await self._catalogues.search(query, run)
        return Answer(list(map(_lead, works)), backend="papers", warnings=withheld + failures)

    def holds(self, lead: Hit) -> bool:
        return isinstance(lead, Lead) or bool(self._catalogues.services and doi_in(lead.url))

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched:
        known = lead.work if isinstance(lead, Lead) else None
        work = await self._catalogues.described(known.doi if known else doi_in(lead.url), known, run)
        if work is None:  # another registry's DOI, or a false one
            return Fetched(await read_page(self._parts.reader, Work("", doi_in(lead.url)).url, run, obey_robots=False))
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

    async def _full_text(self, locator: str, run: Run) -> Page:
        async def from_europepmc() -> Page:
            return Page(locator, locator, "", await self._catalogues.europepmc.full_text(locator), "application/xml")

        if locator.startswith(FULL_TEXT):
            return await recorded_page(locator, from_europepmc, run)
        return await read_page(self._parts.reader, locator, run, obey_robots=True)


def _lead(work: Work) -> Lead:
    title = f"RETRACTED: {work.title}" if work.is_retracted and "retracted" not in work.title.lower() else work.title
    work = replace(work, is_unchecked=True)  # until it is read, and so looked up
    return Lead(work.url, one_line(title, 300), one_line(work.abstract, 1500), work.venue, work.date, work=work)


def open_corpus(parts: Parts, searcher: Searcher, catalogues: Catalogues) -> Corpus:
    return Papers(parts, catalogues)
