"""The report that a finished job left, with the text of its sources."""

from typing import TYPE_CHECKING

from scoutkit.concurrency import compute
from scoutkit.errors import InputError
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_jobs import Job
    from scoutkit_research import Report

LINK_MINUTES = 15


async def keep_report(job: "Job", report: "Report") -> None:
    from scoutkit_research.reports.report import to_record

    job.attachments |= {"report": await compute(to_record, report), "saved": {"folder": str(report.saved_to or "")}}
    # Small enough to be read for every job of a list.
    job.attachments["outcome"] = {"extract": report.is_extract, "incomplete": report.incomplete}


async def stored_report(services: Services, job_id: str) -> "Report":
    from scoutkit_research.reports.report import FORMAT_VERSION, report_from_record

    job = await services.jobs.get(job_id)
    if not job.is_finished:
        raise InputError(f"Job {job_id} is still {job.state}. Wait for it with get_result, then call again.")
    stored = await services.jobs.attachment(job, "report")
    if stored is None:
        why = "was made by a Scoutkit that kept no pages" if job.page else "left no report"
        raise InputError(
            f"Job {job_id} {why}. Name a finished research, check or deep search, or run the research again."
        )
    if stored["version"] > FORMAT_VERSION:
        raise InputError(f"Job {job_id} was stored by a newer Scoutkit. Upgrade this one.")
    return report_from_record(stored)


async def exported(services: Services, job_id: str, form: str) -> tuple[str, bytes]:
    """The file's name and its content."""
    from scoutkit_research.render import render

    return await compute(render, await stored_report(services, job_id), form)
