"""Runs a call as a job and waits a while. A quick call looks like any other; a slow one returns the way to go on."""

import asyncio
from typing import TYPE_CHECKING

from scoutkit.errors import unpack_error
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_tools.call_ids import jobs_of_call
from scoutkit_tools.paging import next_call, page_of, to_json
from scoutkit_tools.tool import Call, JobKind, Reply, SendProgress

if TYPE_CHECKING:
    from scoutkit_jobs import Job, JobRunner
    from scoutkit_jobs.job import Lane

RECENT_JOBS = 30
_PROGRESS_SHOWN = 6
_KEY_HIDDEN = "A key or password from Scoutkit's settings stood in the request, and was replaced by [hidden]."


async def run_as_job(call: Call, kind: JobKind, arguments: Json) -> Reply:
    job = await submit_and_wait(call, kind.name, arguments, kind.lane, call.send_progress)
    given = to_json(arguments)
    remark = "" if call.services.settings.redact(given) == given else _KEY_HIDDEN
    return await render_job(call.services.jobs, job, remark=remark)


async def submit_and_wait(call: Call, kind: str, arguments: Json, lane: "Lane", send_progress: SendProgress) -> "Job":
    jobs = call.services.jobs
    # A call that is cancelled halfway through this must still learn which job it leaves behind.
    submitting = asyncio.create_task(jobs.submit(kind, arguments, lane))

    def abandon(_: object) -> None:
        if not submitting.cancelled() and not submitting.exception():
            jobs.abandon(submitting.result().id)

    try:
        job = await asyncio.shield(submitting)
        jobs_of_call.get([]).append(job.id)
        return await jobs.wait(job.id, call.keeps_waiting, send_progress)
    except asyncio.CancelledError:
        submitting.add_done_callback(abandon)
        raise


async def render_job(jobs: "JobRunner", job: "Job", start: int = 0, remark: str = "") -> Reply:
    warning = f"{job.warning} {remark}".strip()
    if job.error:
        raise unpack_error(job.error)
    if job.result is None:
        # Taken first: the job may end during the next wait, and `done` must never come without the result.
        status = job_status(job) | ({"warning": warning} if warning else {})
        await jobs.flag(job, "listed")
        return Reply(to_json(status))
    page, next_start = page_of(job.result, job.id, start, warning)
    if next_start:
        await jobs.flag(job, "listed")
    next_page = {"job_id": job.id, "start": next_start} if next_start else None
    return Reply(
        page if isinstance(page, str) else to_json(page),
        next_page=next_page,
        on_sent=lambda: jobs.flag(job, "delivered"),
    )


def job_status(job: "Job") -> Json:
    progress = [one_line(message, 300) for message in job.progress[-_PROGRESS_SHOWN:]]
    return job_summary(job) | {"progress": progress, "findings": job.findings[:20_000]}


def job_summary(job: "Job") -> Json:
    summary = {
        "status": job.state,
        "paused": job.is_paused,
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
