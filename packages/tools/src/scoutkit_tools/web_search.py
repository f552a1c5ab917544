"""`web_search`: an answer from the live web, with its sources."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.search_arguments import (
    After,
    Before,
    ExcludeSites,
    Location,
    QueryText,
    Recency,
    Sites,
    filters,
    query_of,
)
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job
    from scoutkit_search import Answer
    from scoutkit_search.query import Query

_MOST_CITATIONS = 30
_SNIPPET_CHARS = 500


async def web_search(
    call: Call,
    query: QueryText,
    location: Location = "",
    recency: Recency = "any",
    sites: Sites = "",
    exclude_sites: ExcludeSites = "",
    after: After = "",
    before: Before = "",
) -> Reply:
    """Answer a question from the live web, with sources. The usual choice."""
    arguments = {"query": query, "location": location, "recency": recency, "sites": sites, "fast": False}
    return await run_as_job(call, JOB, arguments | filters(exclude_sites, after, before))


async def _work(services: Services, job: "Job", run: Run) -> Json:
    query = replace(query_of(job.arguments), fast=job.arguments["fast"])
    run.progress("Searching")
    return render_answer(query, await services.parts.searcher.ask(query, run), run) | (
        {"mode": "fast"} if query.fast else {}
    )


def render_answer(query: "Query", answer: "Answer", run: Run) -> Json:
    hits = answer.hits[:_MOST_CITATIONS]
    citations = [
        {
            "title": hit.title,
            "url": hit.url,
            "site_name": hit.site_name,
            "publish_time": hit.published,
            "summary": one_line(hit.snippet, _SNIPPET_CHARS),
        }
        for hit in hits
    ]
    return query.echo() | {
        "answer": answer.text,
        "sources": [hit.url for hit in hits],
        "citations": citations,
        "backend": answer.backend,
        "usage": answer.usage,
        "attempts": answer.attempts,
        "warnings": answer.warnings,
        "elapsed_s": run.elapsed_s,
    }


JOB = JobKind("web_search", _work)
TOOL = Tool(web_search, "reads_the_web")
