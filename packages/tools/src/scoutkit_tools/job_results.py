"""Runs a call as a job and waits a while. A quick call looks like any other; a slow one returns the way to go on."""

from typing import TYPE_CHECKING

from scoutkit.errors import unpack_error
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_tools.call_ids import jobs_of_call
from scoutkit_tools.paging import next_call, page_of, to_json
from scoutkit_tools.tool import Call, JobKind, Reply

if TYPE_CHECKING:
    from scoutkit_jobs import Job, JobRunner

RECENT_JOBS = 30
_PROGRESS_SHOWN = 6


async def run_as_job(call: Call, kind: JobKind, arguments: Json) -> Reply:
    jobs = call.services.jobs
    job = await jobs.submit(kind.name, arguments, kind.lane)
    jobs_of_call.get([]).append(job.id)
    return await render_job(jobs, await jobs.wait(job.id, call.keeps_waiting, call.send_progress))


async def render_job(jobs: "JobRunner", job: "Job", start: int = 0) -> Reply:
    if job.error:
        raise unpack_error(job.error)
    if job.result is None:
        progress = [one_line(message, 300) for message in job.progress[-_PROGRESS_SHOWN:]]
        # Taken first: the job may end during the next wait, and `done` must never come without the result.
        status = job_summary(job) | {"progress": progress, "findings": job.findings[:20_000]}
        await jobs.flag(job, "listed")
        return Reply(to_json(status))
    page, next_start = page_of(job.result, job.id, start, job.warning)
    if next_start:
        await jobs.flag(job, "listed")
    await jobs.flag(job, "delivered")
    next_page = {"job_id": job.id, "start": next_start} if next_start else None
    return Reply(page if isinstance(page, str) else to_json(page), next_page=next_page)


def job_summary(job: "Job") -> Json:
    summary = {
        "status": job.state,
        "job_id": job.id,
        "tool": job.kind,
        "subject": one_line(_subject(job), 120),
        "started": job.created[:19],
        "error": job.error and job.error["message"],
        "warning": job.warning,
        "next": next_call(job.id) if job.state in ("queued", "running", "done") else "",
    }
    return {key: value for key, value in summary.items() if value}


def typed_job_id(text: str) -> str:
    return text.strip("\"'` \n").lower()


def _subject(job: "Job") -> str:
    """A job's first argument in words says what it is about."""
    return next((value for value in job.arguments.values() if isinstance(value, str) and value.strip()), job.kind)
