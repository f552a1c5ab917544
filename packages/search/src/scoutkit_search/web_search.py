"""Web search, for scripts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from scoutkit.parts import OwnsParts
from scoutkit.run import Run
from scoutkit_search.query import Location, Query
from scoutkit_search.results import Answer
from scoutkit_search.searcher import Searcher


class WebSearch(OwnsParts):
    """Use it as `async with WebSearch(settings) as search`."""

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._parts)

    async def ask(
        self,
        query: str,
        *,
        location: Location = None,
        recency: str = "",
        sites: str | Iterable[str] = (),
        fast: bool = False,
        exclude_sites: str | Iterable[str] = (),
        after: str = "",
        before: str = "",
    ) -> Answer:
        """An answer with its sources. `recency` is day, week, month or year; `after` and `before` are ISO days."""
        parsed = Query.parse(query, location, recency, sites, exclude_sites, after, before)
        return await self._searcher.ask(replace(parsed, fast=fast), Run())

    async def find(
        self,
        query: str,
        *,
        max_results: int = 10,
        recency: str = "",
        sites: str | Iterable[str] = (),
        exclude_sites: str | Iterable[str] = (),
        after: str = "",
        before: str = "",
    ) -> Answer:
        """Hits alone."""
        parsed = Query.parse(query, None, recency, sites, exclude_sites, after, before)
        return await self._searcher.find(replace(parsed, max_results=max_results), Run())
