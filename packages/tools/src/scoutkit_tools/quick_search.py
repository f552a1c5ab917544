"""`quick_search`: one search, as a list of hits."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.errors import ConfigError, InputError
from scoutkit.run import Run
from scoutkit_research.corpora import corpus_names
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.search_arguments import (
    After,
    Before,
    ExcludeSites,
    QueryText,
    Recency,
    Sites,
    Sources,
    filters,
    query_of,
)
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job
    from scoutkit_search import Hit

_DEFAULT_RESULTS = 10
_SNIPPET_CHARS = 500


async def quick_search(
    call: Call,
    query: QueryText,
    max_results: Annotated[int, Field(alias="maxResults", description="How many, up to 20.")] = _DEFAULT_RESULTS,
    recency: Recency = "any",
    sites: Sites = "",
    exclude_sites: Annotated[ExcludeSites, Field(alias="excludeSites")] = "",
    after: After = "",
    before: Before = "",
    sources: Sources = "web",
) -> Reply:
    """One search: titles, addresses and snippets in seconds, with no answer. In documents, "quotes" are exact."""
    if max_results < 0:
        raise InputError(f"`maxResults` is {max_results}. Give a number from 1 to 20.")
    arguments = {"query": query, "max_results": max_results or _DEFAULT_RESULTS, "recency": recency, "sites": sites}
    places = {} if (names := corpus_names(sources)) == ["web"] else {"sources": names}
    return await run_as_job(call, JOB, arguments | filters(exclude_sites, after, before) | places)


async def _work(services: Services, job: "Job", run: Run) -> str:
    from scoutkit_search.searcher import NOTHING_FOUND

    query = replace(query_of(job.arguments), max_results=job.arguments["max_results"])
    names = job.arguments.get("sources")
    from scoutkit_research.gathering.gatherer import find_in

    deps = services.parts
    try:
        found = await (
            find_in({name: deps.corpora[name] for name in names}, query, run)
            if names
            else deps.searcher.find(query, run)
        )
    except ConfigError as error:
        if names or not services.settings.document_roots:
            raise
        raise ConfigError(f"To search the user's documents, give sources=documents. For the web: {error}") from None
    count = found.text if names else ""
    if not found.hits:
        return " ".join(filter(None, [NOTHING_FOUND, count, *found.warnings]))
    failures = [f"{each['provider']}: {each['error']}" for each in found.attempts if "error" in each]
    # Tavily is what this tool has always meant, so only a departure from it is told.
    remarks = [*([] if found.backend == "tavily" else [f"Searched with {found.backend}."]), *failures, *found.warnings]
    blocks = [f"Found {len(found.hits)} results:", count, *(_hit_block(n, hit) for n, hit in enumerate(found.hits, 1))]
    return "\n\n".join(filter(None, [*blocks, " ".join(remarks)]))


def _hit_block(number: int, hit: "Hit") -> str:
    lines = [
        f"[{number}] {hit.title}",
        f"URL: {hit.url}",
        "" if hit.score is None else f"Relevance: {hit.score * 100:.0f}%",
        f"Snippet: {hit.snippet[:_SNIPPET_CHARS]}{'...' * (len(hit.snippet) > _SNIPPET_CHARS)}",
        f"Published: {hit.published[:10]}" if hit.published else "",
    ]
    return "\n    ".join(filter(None, lines))


JOB = JobKind("quick_search", _work)
TOOL = Tool(
    quick_search,
    "reads_the_web",
    failure_label=lambda error: "Error: " if isinstance(error, ConfigError) else "Search failed: ",
)
