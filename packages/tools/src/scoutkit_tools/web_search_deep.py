"""`web_search_deep`: several searches, their pages read, and one checked answer."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.search_arguments import After, Before, ExcludeSites, Location, QueryText, filters, query_of
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import keep_report
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job


async def web_search_deep(
    call: Call,
    query: QueryText,
    location: Location = "",
    enrich_mimo: Annotated[bool, Field(description="Add MiMo's sources, which are strong on China.")] = False,
    exclude_sites: ExcludeSites = "",
    after: After = "",
    before: Before = "",
) -> Reply:
    """For a many-sided or disputed question: runs several searches, reads the pages and checks each cited
    sentence of its answer against them. Slower and dearer than web_search."""
    arguments = {"query": query, "location": location, "enrich_mimo": enrich_mimo} | filters(
        exclude_sites, after, before
    )
    # Parsed now, so that a bad argument does not wait in the queue before it is refused.
    return await run_as_job(call, JOB, arguments | {"query": query_of(arguments).text})


async def _work(services: Services, job: "Job", run: Run) -> Json:
    from scoutkit_research.deep_search import deep_search

    query, enrich = query_of(job.arguments), job.arguments["enrich_mimo"]
    result, report = await deep_search(query, services.parts, run, enrich_mimo=enrich, job_id=job.id)
    await keep_report(job, report)
    return result


JOB = JobKind("web_search_deep", _work, "long")
TOOL = Tool(web_search_deep, "reads_the_web", view="report")
