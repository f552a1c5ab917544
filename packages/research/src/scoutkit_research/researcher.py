"""Research, deep search and citation checks, for scripts."""

from collections.abc import Callable, Sequence

from scoutkit.config import Settings
from scoutkit.loose_json import Json
from scoutkit.parts import OwnsParts
from scoutkit.run import Run
from scoutkit_checks.verdicts import Check
from scoutkit_research.deep_search import deep_search
from scoutkit_research.deps import Deps
from scoutkit_research.pipeline import carry_out
from scoutkit_research.plan import plan_check, plan_research
from scoutkit_research.reports.report import Report
from scoutkit_research.request import DEFAULT_TURNS, Depth, Format, Request
from scoutkit_search.query import Location, Query


class Researcher(OwnsParts):
    """Use it as `async with Researcher(settings) as researcher`."""

    def __init__(self, settings: Settings) -> None:
        self._parts = self._deps = Deps(settings)

    async def research(
        self,
        topic: str,
        *,
        queries: Sequence[str] = (),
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
        options = (max_turns, format, skill, instructions, language, save, depth, sources, "")
        request, run = Request(topic, *options, sites, exclude_sites, recency, after, before, queries), Run(on_progress)
        return await carry_out(await plan_research(request, self._deps, run, earlier=follow_up), self._deps, run)

    async def deep_search(self, query: str, *, location: Location = None, enrich_mimo: bool = False) -> Json:
        """The object that the `web_search_deep` tool returns."""
        return (await deep_search(Query.parse(query, location), self._deps, Run(), enrich_mimo=enrich_mimo))[0]

    async def check_draft(self, text: str, *, sources_of: Report | None = None) -> Report:
        """The draft as a checked report. With `sources_of`, `[n]` means that report's source n."""
        return await carry_out(plan_check(text, self._deps, earlier=sources_of), self._deps, Run())

    async def check_citations(self, text: str) -> list[Check]:
        """One for each statement and each source that it cites, in the order of the draft."""
        return (await self.check_draft(text)).every_check
