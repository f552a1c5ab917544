"""A job as the report view and the console see it. Looking does not hand the result to the client that asked."""

import time
from typing import TYPE_CHECKING

from scoutkit.concurrency import compute
from scoutkit.errors import ConfigError, InputError
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_tools.job_results import job_summary
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import stored_report

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_WATCH_S = 0.4
_PART_CHARS = 240_000  # under 1 MB in any script
_OTHER_SETTINGS = (
    "This job was interrupted, and cannot go on because the providers or the model have changed since. "
    "Run it again, or start the server with the settings that it had."
)


async def job_for_onlooker(services: Services, job_id: str) -> "Job":
    try:
        return await services.jobs.get(job_id)
    except InputError:
        raise InputError("There is no job at this address. It was deleted, or is over 30 days old.") from None


async def watch(services: Services, job: "Job") -> "Job":
    """Waiting, unlike reading, resumes a job whose process died and notices that no worker is there."""
    deadline = time.monotonic() + _WATCH_S

    async def ignore(_number: int, _message: str) -> None:
        """The job itself carries its progress."""

    try:
        # Someone stopped a paused job's call, so a look at it must not spend.
        if not await services.jobs.is_paused(job):
            return await services.jobs.wait(job.id, lambda: time.monotonic() < deadline, ignore)
    except ConfigError:
        job.warning = _OTHER_SETTINGS
    except InputError:
        return await job_for_onlooker(services, job.id)
    return job


async def state_of(services: Services, job: "Job") -> Json:
    """Its true status, which may be `paused` or `interrupted`. An outline will do."""
    facts = job_summary(job) | {"started": job.created}
    if job.kind == "check_citations":
        facts["subject"] = one_line(job.arguments["text"].lstrip("# \r\n").partition("\n")[0], 120)
    if await services.jobs.is_paused(job):
        facts["status"] = "paused"
    elif await services.jobs.is_interrupted(job):
        facts["status"] = "interrupted"
    return facts


def progress_of(job: "Job") -> Json:
    return {"progress": job.progress, "progress_count": job.progress_count, "findings": job.findings}


async def article_of(services: Services, job: "Job", start: int = 0) -> Json | None:
    """A part of the job's report as HTML, with the start of the `next` part or 0. None if it left no report."""
    from scoutkit_research.reports.page import count_flagged, render_article

    if job.state != "done":
        return None
    if not (drawn := services.drawn_reports.get(job.id)):
        try:
            report = await stored_report(services, job.id)
        except InputError:
            return None
        # Hidden before it is cut, since half a key would not be recognised.
        html = services.settings.redact(await compute(render_article, report))
        drawn = services.drawn_reports[job.id] = html, count_flagged(report)
    html, flagged = drawn
    end = start + _PART_CHARS
    return {"html": html[start:end], "next": end if end < len(html) else 0, "flagged": flagged}
