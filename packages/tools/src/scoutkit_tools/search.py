"""`search`: the web and the allowed documents, in the shape that ChatGPT requires."""

from typing import TYPE_CHECKING

from scoutkit.errors import UpstreamError, unpack_error
from scoutkit.loose_json import Json
from scoutkit.models.schemas import schema_of
from scoutkit.run import Run
from scoutkit_tools.job_results import submit_and_wait
from scoutkit_tools.paging import to_json
from scoutkit_tools.search_arguments import QueryText, query_of
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job


async def search(call: Call, query: QueryText) -> Reply:
    """Search the web and the user's documents. fetch reads a result by its id."""
    job = await submit_and_wait(call, JOB.name, {"query": query}, JOB.lane, call.send_progress)
    if job.error:
        raise unpack_error(job.error)
    if job.result is None:
        # The shape has no place for a job's id, and the same request joins the job.
        doing = "".join(f" ({message})" for message in job.progress[-1:])
        raise UpstreamError(f"The search is not finished{doing}. Call search again with the same query.")
    return Reply(to_json(job.result), on_sent=lambda: call.services.jobs.flag(job, "delivered"))


def citable(address: str) -> str:
    """ChatGPT makes a citation of any `url`, so a file has none."""
    return address if address.lower().startswith(("http://", "https://")) else ""


async def _work(services: Services, job: "Job", run: Run) -> Json:
    from scoutkit_research.gathering.gatherer import find_in

    names = ["web", "documents"] if services.settings.document_roots else ["web"]
    found = await find_in({name: services.parts.corpora[name] for name in names}, query_of(job.arguments), run)
    results = [{"id": hit.url, "title": hit.title or hit.url, "url": citable(hit.url)} for hit in found.hits]
    return {"results": results} | ({"warnings": found.warnings} if found.warnings else {})


JOB = JobKind("search", _work)
_SHAPE = schema_of({"results": [{"id": str, "title": str, "url": str}], "warnings": [str]}) | {"required": ["results"]}
TOOL = Tool(search, "reads_the_web", output_schema=_SHAPE)
