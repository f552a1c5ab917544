"""What the console changes. Each start answers at once with the job's id, so that it holds no connection."""

from datetime import datetime
from typing import TYPE_CHECKING

from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import MAX_CHECKED_CHARS, checked_text
from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit_research.request import Request
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job, Lane

_RESEARCH_FIELDS = ("depth", "sources", "follow_up", "sites", "exclude_sites", "recency", "after", "before")


async def start_research(services: Services, fields: dict[str, str]) -> Json:
    from scoutkit_research.plan import filters_of

    if not fields.get("topic", "").strip():
        raise InputError("Type a topic or a question first.")
    request = from_record(Request, {name: fields[name] for name in ("topic", *_RESEARCH_FIELDS) if fields.get(name)})
    filters_of(request)  # so that a bad filter is refused while the form still shows it
    return await _start(services, "research", request.to_record(), "long")


async def start_check(services: Services, fields: dict[str, str]) -> Json:
    if not fields.get("text", "").strip():
        raise InputError("Paste a draft first.")
    checked_text("text", fields["text"], MAX_CHECKED_CHARS)
    arguments = {name: fields[name] for name in ("path", "text", "job_id") if fields.get(name)}
    return await _start(services, "check_citations", arguments, "quick")


async def run_again(services: Services, job: "Job", *, alone: bool) -> Json:
    """`alone` leaves out the report that it followed."""
    arguments = {name: value for name, value in job.arguments.items() if not (alone and name == "follow_up")}
    if await services.jobs.is_interrupted(job):
        await services.jobs.cancel(job.id)
    return await _start(services, job.kind, arguments, job.lane)


async def resume(services: Services, job: "Job") -> Json:
    """Once its id has been shown, a job is no longer paused. The page's next look sets it going."""
    await services.jobs.flag(job, "listed")
    return {}


async def cancel(services: Services, job: "Job") -> Json:
    return {"status": (await services.jobs.cancel(job.id)).state}


async def _start(services: Services, kind: str, arguments: Json, lane: "Lane") -> Json:
    from scoutkit_jobs.store import QueueFullError

    asked = datetime.now().astimezone()
    try:
        job = await services.jobs.submit(kind, arguments, lane, anew=True)
    except QueueFullError:
        raise ScoutkitError("Too many jobs are unfinished. Wait for one to end, or cancel one.") from None
    await services.jobs.flag(job, "listed")
    return {"job_id": job.id, "joined": datetime.fromisoformat(job.created) < asked}
