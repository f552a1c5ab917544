"""`research`: a checked report on a topic."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.limits import MAX_TURNS
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_research.request import DEFAULT_TURNS, Format, Request
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job, Result

MaxTurns = Annotated[int, Field(alias="maxTurns", description=f"Most model turns, 1-{MAX_TURNS}.")]
Shape = Annotated[Format, Field(description="A full report, one JSON object, or terse bullets.")]
Skill = Annotated[str, Field(description="fact-check, comparison, literature-review, news-briefing or the user's own.")]
Instructions = Annotated[str, Field(description="What to focus on, avoid or produce.")]
Language = Annotated[str, Field(description="Of the report; by default the topic's.")]
Save = Annotated[bool, Field(description="Also keep the report as files.")]


async def research(
    call: Call,
    topic: Annotated[str, Field(description="The subject or question, with any addresses to start from.")],
    max_turns: MaxTurns = DEFAULT_TURNS,
    format: Shape = "markdown",
    skill: Skill = "",
    instructions: Instructions = "",
    language: Language = "",
    save: Save = False,
) -> Reply:
    """Research a topic in depth: searches, reads 5-10 pages and writes a report whose every citation is checked
    against its page. Takes minutes. For a quick look use quick_search."""
    request = Request(topic, max_turns, format, skill, instructions, language, save)
    return await run_as_job(call, JOB, request.to_record())


async def _work(services: Services, job: "Job", run: Run) -> "Result":
    from scoutkit_research.research import Research

    report = await Research(from_record(Request, job.arguments), services.research, run).report()
    job.page = report.to_html()
    job.attachments["saved"] = {"folder": str(report.saved_to or "")}
    return report.to_json() if report.format == "json" else report.to_markdown()


JOB = JobKind("research", _work, "long")
TOOL = Tool(research, "reads_the_web_and_writes", failure_label=lambda _: "Research failed: ")
