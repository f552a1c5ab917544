"""The research server's tools."""

from dataclasses import asdict
from typing import Annotated

from fastmcp import Context
from pydantic import Field

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, ScoutkitError
from scoutkit.limits import MAX_BATCH_TOPICS, MAX_TURNS
from scoutkit_research.request import DEFAULT_TURNS, Format, Request
from scoutkit_research_server.prompts import SkillPrompts
from scoutkit_research_server.read_url import add_read_url
from scoutkit_serving.server import READS_THE_WEB, READS_THE_WEB_AND_SAVES, Server
from scoutkit_serving.web.server import QueryText, Recency, Sites, add_get_result, new_web_server
from scoutkit_serving.web.services import WebServices
from scoutkit_serving.web.waiting import run_as_job

MaxTurns = Annotated[int, Field(alias="maxTurns", description=f"Most model turns, 1-{MAX_TURNS}.")]
Shape = Annotated[Format, Field(description="A full report, one JSON object, or terse bullets.")]
Skill = Annotated[str, Field(description="fact-check, comparison, literature-review, news-briefing or the user's own.")]
Instructions = Annotated[str, Field(description="What to focus on, avoid or produce.")]
Language = Annotated[str, Field(description="Of the report; by default the topic's.")]
Save = Annotated[bool, Field(description="Also keep the report as files.")]

_FAILURE_LABELS = {
    "research": "Research failed: ",
    "quick_search": "Search failed: ",
    "read_url": "Failed to read URL: ",
}


def build_server(settings: Settings, services: WebServices | None = None) -> Server:
    services = services or WebServices(settings)
    instructions = "Researches topics on the web and checks citations against the pages they name."
    server = new_web_server("scoutkit-research", instructions, services, _failure_label)
    server.add_provider(SkillPrompts(settings.scoutkit_home))

    @server.tool(annotations=READS_THE_WEB_AND_SAVES, output_schema=None)
    async def research(
        context: Context,
        topic: Annotated[str, Field(description="The subject or question, with any addresses to start from.")],
        max_turns: MaxTurns = DEFAULT_TURNS,
        format: Shape = "markdown",
        skill: Skill = "",
        instructions: Instructions = "",
        language: Language = "",
        save: Save = False,
    ) -> str:
        """Research a topic in depth: searches, reads 5-10 pages and writes a report whose every citation is checked
        against its page. Takes minutes. For a quick look use quick_search."""
        request = Request(topic, max_turns, format, skill, instructions, language, save)
        return await run_as_job(services, context, "research", asdict(request), "long")

    @server.tool(annotations=READS_THE_WEB_AND_SAVES, output_schema=None)
    async def research_batch(
        context: Context,
        topics: Annotated[list[str], Field(description=f"Up to {MAX_BATCH_TOPICS} topics.")],
        max_turns: MaxTurns = DEFAULT_TURNS,
        format: Shape = "markdown",
        skill: Skill = "",
        instructions: Instructions = "",
        language: Language = "",
        save: Save = False,
    ) -> str:
        """Run research on several topics at once. Returns one job per topic; get_result gives each report."""
        from scoutkit_research_server.batch import run_batch

        return await run_batch(
            services, context, topics, Request("-", max_turns, format, skill, instructions, language, save)
        )

    @server.tool(annotations=READS_THE_WEB, output_schema=None)
    async def quick_search(
        context: Context,
        query: QueryText,
        max_results: Annotated[int, Field(alias="maxResults", description="How many, up to 20.")] = 10,
        recency: Recency = "any",
        sites: Sites = "",
    ) -> str:
        """One web search: titles, addresses and snippets in seconds, with no written answer."""
        arguments = {"query": query, "max_results": max_results or 10, "recency": recency, "sites": sites}
        return await run_as_job(services, context, "quick_search", arguments)

    add_read_url(server, services)

    @server.tool(annotations=READS_THE_WEB, output_schema=None)
    async def check_citations(
        context: Context,
        text: Annotated[str, Field(description="Text with Markdown links, numbered references or footnotes.")],
    ) -> str:
        """Check a draft before you send it: reads each cited page and gives every cited sentence a verdict and the
        page's own words. `supported` was judged by a model; `matched` only means its words and numbers are there."""
        return await run_as_job(services, context, "check_citations", {"text": text})

    add_get_result(server, services)
    return server


def _failure_label(tool: str, error: ScoutkitError) -> str:
    """The first words by which programs written for pi-research-agent know a failure."""
    return "Error: " if tool == "quick_search" and isinstance(error, ConfigError) else _FAILURE_LABELS.get(tool, "")
