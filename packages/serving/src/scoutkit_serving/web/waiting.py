"""Runs a call as a job and waits a while. A quick call looks like any other; a slow one returns the way to go on."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from fastmcp import Context

from scoutkit.errors import unpack_error
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_serving.stdio import input_closed
from scoutkit_serving.web.services import WebServices

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job, Lane

_PROGRESS_SHOWN = 6


async def run_as_job(
    services: WebServices, context: Context, kind: str, arguments: Json, lane: "Lane" = "quick"
) -> str:
    is_patient = patience(services)
    job = await services.jobs.submit(kind, arguments, lane)
    return await hand_over(services, await services.jobs.wait(job.id, is_patient, progress_to(services, context)))


def patience(services: WebServices) -> Callable[[], bool]:
    deadline, closed = time.monotonic() + services.settings.scoutkit_wait_s, input_closed.get()
    # Once standard input has closed nobody can poll, so the call runs to its end.
    return lambda: time.monotonic() < deadline or bool(closed and closed.is_set())


def progress_to(services: WebServices, context: Context) -> Callable[[int, str], Awaitable[None]]:
    # Without a token FastMCP sends nothing either, but first spends 0.4 s importing Docket if that is installed.
    is_wanted = "progressToken" in ((context.request_context and context.request_context.meta) or {})

    async def send(number: int, message: str) -> None:
        if not is_wanted:
            return
        with suppress(Exception):  # a client that has gone must not fail the others who wait
            await context.report_progress(number, None, services.settings.redact(message))

    return send


async def hand_over(services: WebServices, job: "Job", start: int = 0) -> str:
    from scoutkit_serving.web.paging import page_of, to_json

    if job.error:
        raise unpack_error(job.error)
    if job.result is None:
        progress = [one_line(message, 300) for message in job.progress[-_PROGRESS_SHOWN:]]
        # Taken first: the job may end during the next wait, and `done` must never come without the result.
        status = job_summary(job) | {"progress": progress, "findings": job.findings[:20_000]}
        await services.jobs.flag(job, "listed")
        return to_json(status)
    page, has_more = page_of(job.result, job.id, start)
    if has_more:
        await services.jobs.flag(job, "listed")
    await services.jobs.flag(job, "delivered")
    if isinstance(page, str):
        return f"{page}\n\nWarning: {job.warning}" if job.warning else page
    return to_json(page | ({"warnings": [*page.get("warnings", ()), job.warning]} if job.warning else {}))


def job_summary(job: "Job") -> Json:
    from scoutkit_serving.web.paging import next_call

    subject = next(job.arguments[name] for name in ("topic", "query", "text") if name in job.arguments)
    summary = {
        "status": job.state,
        "job_id": job.id,
        "tool": job.kind,
        "subject": one_line(subject, 120),
        "started": job.created[:19],
        "error": job.error and job.error["message"],
        "warning": job.warning,
        "next": next_call(job.id) if job.state in ("queued", "running", "done") else "",
    }
    return {key: value for key, value in summary.items() if value}
