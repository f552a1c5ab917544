"""`get_result`: waits for a job, pages through its result, cancels it, or lists the recent ones."""

from typing import Annotated, Literal

from pydantic import Field

from scoutkit.concurrency import compute
from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit_tools.job_results import RECENT_JOBS, job_summary, render_job, typed_job_id
from scoutkit_tools.paging import to_json
from scoutkit_tools.stored_reports import LINK_MINUTES, exported
from scoutkit_tools.tool import Call, Reply, Tool


async def get_result(
    call: Call,
    job_id: Annotated[str, Field(description="From an earlier result. Leave out to list recent jobs.")] = "",
    start: Annotated[int, Field(description="For the next page of a long result.")] = 0,
    cancel: Annotated[bool, Field(description="Stop the job.")] = False,
    export: Annotated[
        Literal["none", "docx", "html", "markdown", "bibtex"],
        Field(description="Save a report or checked draft, and give a path or link."),
    ] = "none",
) -> Reply:
    """Wait for a call that returned a job_id. Call again while its status is running or queued."""
    jobs, job_id = call.services.jobs, typed_job_id(job_id)
    if not job_id and (cancel or export != "none"):
        name = "cancel" if cancel else "export"
        raise InputError(f"`{name}` needs a `job_id`. Call get_result with no arguments to list the jobs.")
    if not job_id:
        return Reply(to_json({"jobs": [job_summary(job) for job in await jobs.recent(RECENT_JOBS)]}))
    job = await (jobs.cancel(job_id) if cancel else jobs.wait(job_id, call.keeps_waiting, call.send_progress))
    if export != "none" and job.result is not None:
        return Reply(to_json(await _export(call, job_id, export)))
    return await render_job(jobs, job, start)


async def _export(call: Call, job_id: str, form: str) -> Json:
    from scoutkit_research.render import save_export

    name, content = await exported(call.services, job_id, form)
    path = await compute(save_export, name, content, job_id, call.services.settings)
    link = {"url": call.link_to(job_id, form), "url_expires": f"in {LINK_MINUTES} minutes"} if call.link_to else {}
    return {"job_id": job_id, "path": str(path)} | link


TOOL = Tool(get_result, "reads_the_web_and_writes")
