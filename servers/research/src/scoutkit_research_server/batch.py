"""`research_batch`: one job for each topic. A topic that fails is reported beside the others."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from itertools import count

from fastmcp import Context

from scoutkit.concurrency import gather
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import MAX_BATCH_TOPICS
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_research.request import Request
from scoutkit_serving.web.paging import to_json
from scoutkit_serving.web.services import WebServices
from scoutkit_serving.web.waiting import job_summary, patience, progress_to


async def run_batch(services: WebServices, context: Context, topics: list[str], options: Request) -> str:
    topics = list(dict.fromkeys(filter(None, map(str.strip, topics))))
    if not 0 < len(topics) <= MAX_BATCH_TOPICS:
        raise InputError(f"`topics` holds {len(topics)} topics. Give 1 to {MAX_BATCH_TOPICS} in one batch.")
    is_patient, send, numbers = patience(services), progress_to(services, context), count(1)

    def teller(topic: str) -> Callable[[int, str], Awaitable[None]]:
        return lambda _, message: send(next(numbers), f"{one_line(topic, 40)}: {message}")

    async def see_to(topic: str) -> Json:
        try:
            job = await services.jobs.submit("research", asdict(replace(options, topic=topic)), "batch")
            return job_summary(await services.jobs.wait(job.id, is_patient, teller(topic)))
        except ScoutkitError as error:
            return {"status": "failed", "subject": one_line(topic, 120), "error": str(error)}

    return to_json({"jobs": await gather(map(see_to, topics))})
