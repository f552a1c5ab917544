"""Jobs as an onlooker sees them: looking does not count as handing a result to the client that asked for it."""

import time

from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit_jobs import JobRunner
from scoutkit_tools.job_results import job_summary
from scoutkit_tools.paging import to_json

_JOBS_LISTED = 50
_WATCH_S = 0.4


async def list_jobs(jobs: JobRunner) -> Json:
    return {"jobs": [job_summary(job) | {"started": job.created} for job in await jobs.recent(_JOBS_LISTED)]}


async def follow_job(jobs: JobRunner, job_id: str) -> Json:
    """Waiting, unlike reading, resumes a job whose process died and notices that no worker is there."""
    deadline = time.monotonic() + _WATCH_S

    async def ignore(_number: int, _message: str) -> None:
        """The job itself carries its progress."""

    job = await jobs.wait(job_id, lambda: time.monotonic() < deadline, ignore)
    return job_summary(job) | {
        "started": job.created,
        "progress": job.progress,
        "progress_count": job.progress_count,
        "findings": job.findings,
        "result": to_json(job.result) if isinstance(job.result, dict) else job.result,
        "has_report": bool(job.page),
    }


async def report_page(jobs: JobRunner, job_id: str) -> str:
    page = (await jobs.get(job_id)).page
    if not page:
        raise InputError("This job has no report. Only finished research and deep search jobs have one.")
    # Sources open in a tab of their own, since the frame may show nothing from another host.
    return page.replace("<title>", '<base target="_blank"><title>', 1)
