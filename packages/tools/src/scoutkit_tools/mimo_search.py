"""`mimo_search`: `web_search` through one provider."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.limits import clamp
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.search_arguments import After, Before, ExcludeSites, Location, QueryText, filters, query_of
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool
from scoutkit_tools.web_search import render_answer

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_MOST = 20


async def mimo_search(
    call: Call,
    query: QueryText,
    location: Location = "",
    fast: Annotated[bool, Field(description="Half the keywords and results.")] = False,
    max_keyword: Annotated[int, Field(description=f"Keywords to search, 1-{_MOST}; 0 is the default.")] = 0,
    limit: Annotated[int, Field(description=f"Results a keyword, 1-{_MOST}; 0 is the default.")] = 0,
    exclude_sites: ExcludeSites = "",
    after: After = "",
    before: Before = "",
) -> Reply:
    """web_search through Xiaomi MiMo only. For Chinese and local topics, or a second opinion."""
    counts = {"max_keyword": clamp(max_keyword, 0, _MOST), "limit": clamp(limit, 0, _MOST)}
    arguments = {"query": query, "location": location, "fast": fast} | counts
    return await run_as_job(call, JOB, arguments | filters(exclude_sites, after, before))


async def _work(services: Services, job: "Job", run: Run) -> Json:
    query = replace(query_of(job.arguments), **{name: job.arguments[name] for name in ("fast", "max_keyword", "limit")})
    run.progress("Searching")
    answer = await services.parts.searcher.ask(query, run, only="mimo")
    return render_answer(query, answer, run) | {"mode": "fast" if query.fast else "standard"}


JOB = JobKind("mimo_search", _work)
TOOL = Tool(mimo_search, "reads_the_web")
