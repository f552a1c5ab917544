"""`report_view`: what the report view shows. Hosts keep it from the model."""

import json

from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit_tools.onlooker import article_of, job_for_onlooker, progress_of, state_of, watch
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, Tool

_JOBS_LOOKED_AT = 60


async def report_view(call: Call, job_id: str = "", topic: str = "", start: int = 0) -> str:
    """Only for the report view."""
    services = call.services
    if not (job_id or topic):
        raise InputError("This tool serves the report view. To get a job's result, call get_result.")
    if not job_id:
        return json.dumps(await _under_way(services, topic), ensure_ascii=False)
    job = await watch(services, await job_for_onlooker(services, job_id))
    answer = await state_of(services, job) | progress_of(job) | {"report": await article_of(services, job, start)}
    if job.is_finished:
        # A quick check is otherwise forgotten within the hour, while its view stays in the conversation.
        await services.jobs.flag(job, "listed")
    return json.dumps(answer, ensure_ascii=False)


async def _under_way(services: Services, topic: str) -> Json:
    """Until its call has answered, a view knows only the call's arguments."""
    looked_at = 0
    async for job in services.jobs.outlines():
        asked = job.arguments.get("topic") or job.arguments.get("query", "")
        if not job.is_finished and asked.split() == topic.split():
            whole = await services.jobs.get(job.id)
            return await state_of(services, whole) | progress_of(whole)
        if (looked_at := looked_at + 1) == _JOBS_LOOKED_AT:
            break
    return {}


TOOL = Tool(report_view, "reads_files", is_for_views=True)
