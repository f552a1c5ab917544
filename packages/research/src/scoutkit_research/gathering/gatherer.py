"""Searching and reading for one researcher. Requests go out together, but results are filed in the order they were
asked for, so that source numbers never depend on which server was quicker."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from scoutkit.concurrency import compute, gather
from scoutkit.errors import RefusedError, ScoutkitError, UpstreamError
from scoutkit.limits import checked_text, clamp
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_research.corpora.corpus import Corpus, Fetched, source_identity
from scoutkit_research.evidence.sources import Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query
from scoutkit_search.searcher import MAX_RESULTS

Searched = list[Answer | ScoutkitError]  # by each corpus
_SNIPPETS_KEPT = 5


class Gatherer:
    """It searches `searched`, with the filters of `filters`, and may also read what `readable` holds."""

    def __init__(
        self, evidence: Evidence, searched: Sequence[Corpus], readable: Sequence[Corpus], filters: Query, run: Run
    ) -> None:
        self.evidence = evidence
        self.searched = searched
        self.run = run
        self._readable = readable
        self._filters = filters
        self._spellings: dict[str, str] = {}
        self._outcomes: dict[tuple[str, int, bool], Searched] = {}
        self._unreadable: dict[str, ScoutkitError] = {}

    async def search(self, text: str, max_results: int = 10, *, thorough: bool = False) -> Searched:
        """The outcome, to be passed to `file_search`. A query that differs only in case or spacing is sent once."""
        self.run.progress(f"Searching: {one_line(text, 120)}")
        text = self._spellings.setdefault(" ".join(text.casefold().split()), text)

        async def search_in(corpus: Corpus) -> Answer | ScoutkitError:
            try:
                query = replace(self._filters, text=checked_text("query", text), max_results=max_results)
                return await corpus.find(replace(query, thorough=thorough), self.run)
            except ScoutkitError as error:
                return error

        outcome = self._outcomes.get(key := (text, max_results, thorough)) or await gather(
            map(search_in, self.searched)
        )
        if not any(isinstance(each, ScoutkitError) for each in outcome):
            self._outcomes[key] = outcome
        return outcome

    def file_search(self, text: str, outcome: Searched) -> list[Hit]:
        self.evidence.queries.append(text)
        rankings = [each.hits for each in outcome if isinstance(each, Answer)]
        for warning in (warning for each in outcome if isinstance(each, Answer) for warning in each.warnings):
            self.evidence.add_gap(warning)
        for error in (each for each in outcome if isinstance(each, ScoutkitError)):
            self.evidence.add_gap(f'The search "{one_line(text, 120)}" failed. {error}')
        hits = in_turn(rankings)
        if rankings and not hits:
            self.evidence.add_gap(f'The search "{one_line(text, 120)}" found nothing.')
        self.evidence.add_leads(hits)
        return hits

    async def search_all(self, texts: list[str]) -> list[list[Hit]]:
        return list(map(self.file_search, texts, await gather(map(self.search, texts))))

    async def fetch(self, url: str) -> Fetched | Source | ScoutkitError:
        """The outcome, to be passed to `file_page`."""
        address, identity = self.evidence.known_address(url), source_identity(url)
        lead = replace(self.evidence.lead_to(address) or Hit(address), url=address)
        corpus = next((each for each in self._readable if address and each.holds(lead)), None)
        if corpus is None:
            return RefusedError("That address came from no search, page or user. Search first, then read a result.")
        if (known := self.evidence.source_at(address)) and known.was_read:
            return known
        if identity in self._unreadable:
            return self._unreadable[identity]
        is_users_choice = identity in self.evidence.user_addresses
        if not (is_users_choice or self.evidence.lead_to(address)) and not self._filters.allows_site(address):
            return RefusedError("That site is left out of this research. Read another result.")
        try:
            obtained = await corpus.read(lead, self.run, is_users_choice=is_users_choice)
        except ScoutkitError as error:
            return error
        page = obtained.page
        return obtained if page.text.strip() else UpstreamError(" ".join(page.notices) or "The page has no text.")

    async def file_page(self, url: str, outcome: Fetched | Source | ScoutkitError) -> Source | ScoutkitError:
        address = self.evidence.known_address(url)
        if isinstance(outcome, Fetched):
            source = await compute(self.evidence.add_page, address, outcome)
            self.run.progress(f"Read [{source.number}] {source.title} - {source.url}")
            if rest := outcome.page.rest:  # Its silence on a subject must not pass for the whole document's.
                self.evidence.add_gap(f"Only the beginning of {source.url} was read. It goes on at #{rest[0]}.")
            self.show_findings()
            return source
        if isinstance(outcome, ScoutkitError) and address:
            self._unreadable[source_identity(address)] = outcome
            self.evidence.add_gap(f"A page could not be read. {one_line(str(outcome), 300)}")
        return outcome

    async def read_all(self, urls: Iterable[str]) -> list[Source]:
        """Read pages. One that cannot be read is kept by its search snippet, where it has one."""
        urls = list({source_identity(url): url for url in urls}.values())
        sources = []
        for url, outcome in zip(urls, await gather(map(self.fetch, urls)), strict=True):
            filed, lead = await self.file_page(url, outcome), self.evidence.lead_to(url)
            if isinstance(filed, Source):
                sources.append(filed)
            elif lead and lead.snippet:
                sources.append(self.evidence.add_snippet(lead))
        return sources

    def unread(self, hits: Iterable[Hit]) -> list[Hit]:
        return [
            h for h in hits if not self.evidence.source_at(h.url) and source_identity(h.url) not in self._unreadable
        ]

    def show_findings(self) -> None:
        sources = [f"[{each.number}] {as_text(each.title)} - {each.url}" for each in self.evidence.sources[-30:]]
        quotes = [f'- "{as_text(one_line(note.quote, 300))}" [{note.source}]' for note in self.evidence.notes[-30:]]
        self.run.show_findings("\n".join([*quotes, *sources]))


def in_turn(rankings: Iterable[list[Hit]]) -> list[Hit]:
    """Every ranking's best hit comes before any ranking's second, and each source comes once."""
    hits: dict[str, Hit] = {}
    for hit in filter(None, chain.from_iterable(zip_longest(*rankings))):
        hits.setdefault(source_identity(hit.url), hit)
    return list(hits.values())


async def find_in(corpora: Mapping[str, Corpus], query: Query, run: Run) -> Answer:
    """One search in several places. One that fails is named beside the hits of the others."""
    query = replace(query, max_results=clamp(query.max_results, 1, MAX_RESULTS))
    outcome = await Gatherer(Evidence(), list(corpora.values()), (), query, run).search(query.text, query.max_results)
    answers = [each for each in outcome if isinstance(each, Answer)]
    if not answers and isinstance(outcome[0], ScoutkitError):
        raise outcome[0]
    warnings = [text for each in outcome for text in (each.warnings if isinstance(each, Answer) else [str(each)])]
    hits = in_turn(answer.hits for answer in answers)[: query.max_results]
    counts = " ".join(answer.text for answer in answers if answer.backend == "documents")
    return Answer(hits, counts, backend=", ".join(corpora), warnings=list(dict.fromkeys(warnings)))


def settle_for_snippets(evidence: Evidence) -> None:
    """When time has run out before any page was read."""
    for hit in [] if evidence.sources else list(evidence.leads.values())[:_SNIPPETS_KEPT]:
        evidence.add_snippet(hit)
