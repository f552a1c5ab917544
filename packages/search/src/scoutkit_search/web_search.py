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
    ) -> Answer:
        """An answer with its sources. `recency` is day, week, month or year."""
        return await self._searcher.ask(replace(Query.parse(query, location, recency, sites), fast=fast), Run())

    async def find(
        self, query: str, *, max_results: int = 10, recency: str = "", sites: str | Iterable[str] = ()
    ) -> Answer:
        """Hits alone."""
        return await self._searcher.find(
            replace(Query.parse(query, None, recency, sites), max_results=max_results), Run()
        )
