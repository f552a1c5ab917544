"""`research_batch`: one job for each topic. A topic that fails is reported beside the others."""

from dataclasses import replace
from itertools import count
from typing import Annotated

from pydantic import Field

from scoutkit.concurrency import gather
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import MAX_BATCH_TOPICS
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_research.request import DEFAULT_TURNS, Request
from scoutkit_tools.job_results import job_summary, submit_and_wait
from scoutkit_tools.paging import to_json
from scoutkit_tools.research import JOB as RESEARCH
from scoutkit_tools.research import Instructions, Language, MaxTurns, Save, Shape, Skill
from scoutkit_tools.tool import Call, Tool


async def research_batch(
    call: Call,
    topics: Annotated[list[str], Field(description=f"Up to {MAX_BATCH_TOPICS} topics.")],
    max_turns: MaxTurns = DEFAULT_TURNS,
    format: Shape = "markdown",
    skill: Skill = "",
    instructions: Instructions = "",
    language: Language = "",
    save: Save = False,
) -> str:
    """Run research on several topics at once. Returns one job per topic; get_result gives each report."""
    options = Request("-", max_turns, format, skill, instructions, language, save)
    topics = list(dict.fromkeys(filter(None, map(str.strip, topics))))
    if not 0 < len(topics) <= MAX_BATCH_TOPICS:
        raise InputError(f"`topics` holds {len(topics)} topics. Give 1 to {MAX_BATCH_TOPICS} in one batch.")
    jobs, numbers = call.services.jobs, count(1)

    async def run_topic(topic: str) -> Json:
        async def send_progress(_: int, message: str) -> None:
            await call.send_progress(next(numbers), f"{one_line(topic, 40)}: {message}")

        try:
            request = replace(options, topic=topic).to_record()
            job = await submit_and_wait(call, RESEARCH.name, request, "batch", send_progress)
            summary = job_summary(job)
            await jobs.flag(job, "listed")
            return summary
        except ScoutkitError as error:
            return {"status": "failed", "subject": one_line(topic, 120), "error": str(error)}

    return to_json({"jobs": await gather(map(run_topic, topics))})


TOOL = Tool(research_batch, "reads_the_web_and_writes")
