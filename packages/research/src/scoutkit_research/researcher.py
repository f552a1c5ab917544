"""Research, deep search and citation checks, for scripts."""

from collections.abc import Callable
from functools import cached_property

from scoutkit.loose_json import Json
from scoutkit.parts import OwnsParts
from scoutkit.run import Run
from scoutkit_research.check_text import check_text
from scoutkit_research.checks.verdicts import Check
from scoutkit_research.deep import DeepSearch
from scoutkit_research.reports.report import Report
from scoutkit_research.request import DEFAULT_TURNS, Depth, Format, Request
from scoutkit_research.research import Research
from scoutkit_research.resources import Resources
from scoutkit_search.query import Location, Query
from scoutkit_search.searcher import Searcher


class Researcher(OwnsParts):
    """Use it as `async with Researcher(settings) as researcher`."""

    @cached_property
    def _resources(self) -> Resources:
        return Resources(self._parts, Searcher(self._parts))

    async def research(
        self,
        topic: str,
        *,
        max_turns: int = DEFAULT_TURNS,
        format: Format = "markdown",
        skill: str = "",
        instructions: str = "",
        language: str = "",
        save: bool = False,
        depth: Depth = "standard",
        sources: str = "",
        follow_up: Report | None = None,
        sites: str = "",
        exclude_sites: str = "",
        recency: str = "any",
        after: str = "",
        before: str = "",
        on_progress: Callable[[str], None] | None = None,
    ) -> Report:
        """The arguments are those of the `research` tool, but `follow_up` is the earlier report itself."""
        filters = {"sites": sites, "exclude_sites": exclude_sites, "recency": recency, "after": after, "before": before}
        request = Request(topic, max_turns, format, skill, instructions, language, save, depth, sources, **filters)
        return await Research(request, self._resources, Run(on_progress), earlier=follow_up).report()

    async def deep_search(self, query: str, *, location: Location = None, enrich_mimo: bool = False) -> Json:
        """The object that the `web_search_deep` tool returns."""
        return (await DeepSearch(Query.parse(query, location), enrich_mimo, self._resources, Run()).result())[0]

    async def check_citations(self, text: str) -> list[Check]:
        return (await check_text(text, self._resources, Run())).checks
