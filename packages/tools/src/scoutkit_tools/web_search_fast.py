"""`web_search_fast`: the job of `web_search`, in its fast mode."""

from scoutkit_tools import web_search
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.search_arguments import After, Before, ExcludeSites, Location, QueryText, Recency, Sites, filters
from scoutkit_tools.tool import Call, Reply, Tool


async def web_search_fast(
    call: Call,
    query: QueryText,
    location: Location = "",
    recency: Recency = "any",
    sites: Sites = "",
    exclude_sites: ExcludeSites = "",
    after: After = "",
    before: Before = "",
) -> Reply:
    """A quicker, shorter web_search that reads at most three pages. For one simple fact."""
    arguments = {"query": query, "location": location, "recency": recency, "sites": sites, "fast": True}
    return await run_as_job(call, web_search.JOB, arguments | filters(exclude_sites, after, before))


TOOL = Tool(web_search_fast, "reads_the_web")
