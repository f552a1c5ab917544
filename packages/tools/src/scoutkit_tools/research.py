"""`research`: a checked report on a topic."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.limits import MAX_TURNS
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_research.request import DEFAULT_TURNS, MAX_QUERIES, Depth, Format, Request
from scoutkit_tools.job_results import run_as_job, typed_job_id
from scoutkit_tools.search_arguments import After, Before, ExcludeSites, Recency, Sites
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import keep_report, stored_report
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job, Result

Queries = Annotated[
    list[str],
    Field(
        description=f"Up to {MAX_QUERIES} searches, in the words a source would use (its terms and names, not the "
        "user's): one for each side or likely answer. Always give some."
    ),
]
MaxTurns = Annotated[int, Field(alias="maxTurns", description=f"Most model turns, 1-{MAX_TURNS}.")]
Shape = Annotated[Format, Field(description="A full report, one JSON object, or terse bullets.")]
Skill = Annotated[str, Field(description="fact-check, comparison, literature-review, news-briefing or the user's own.")]
Instructions = Annotated[str, Field(description="What to focus on, avoid or produce.")]
Language = Annotated[str, Field(description="Of the report; by default the topic's.")]
Save = Annotated[bool, Field(description="Also keep the report as files.")]


async def research(
    call: Call,
    topic: Annotated[str, Field(description="The subject or question, with any addresses to start from.")],
    queries: Queries = [],  # noqa: B006 - never changed, and the schema needs a default
    max_turns: MaxTurns = DEFAULT_TURNS,
    format: Shape = "markdown",
    skill: Skill = "",
    instructions: Instructions = "",
    language: Language = "",
    save: Save = False,
    depth: Annotated[Depth, Field(description="About 5-10, 20-40 or 60-100 pages.")] = "standard",
    sources: Annotated[
        str, Field(description="With commas: web, papers, documents. Default: web, or those of the followUp report.")
    ] = "",
    follow_up: Annotated[
        str, Field(alias="followUp", description="A finished report's id: keeps its sources, gives only new passages.")
    ] = "",
    sites: Sites = "",
    exclude_sites: Annotated[ExcludeSites, Field(alias="excludeSites")] = "",
    recency: Recency = "any",
    after: After = "",
    before: Before = "",
) -> Reply:
    """Research a topic: runs your queries and reads the pages. With no model set up it returns the best passages; you
    write from them, and check_citations makes your draft a checked report for Word. With a model it writes one."""
    from scoutkit_research.plan import filters_of

    options = (max_turns, format, skill, instructions, language, save, depth, sources, typed_job_id(follow_up))
    request = Request(topic, *options, sites, exclude_sites, recency, after, before, queries)
    filters_of(request)  # so that a bad filter does not wait in the queue before it is refused
    return await run_as_job(call, JOB, request.to_record())


async def _work(services: Services, job: "Job", run: Run) -> "Result":
    from scoutkit_research.pipeline import carry_out
    from scoutkit_research.plan import plan_research

    request = from_record(Request, job.arguments)
    earlier = await stored_report(services, request.follow_up) if request.follow_up else None
    if earlier and not request.sources:
        request = replace(request, sources=(await services.jobs.get(request.follow_up)).arguments.get("sources", ""))
    report = await carry_out(
        await plan_research(request, services.parts, run, earlier=earlier, job_id=job.id), services.parts, run
    )
    await keep_report(job, report)
    return report.to_json() if report.format == "json" else report.to_markdown()


JOB = JobKind("research", _work, "long")
TOOL = Tool(research, "reads_the_web_and_writes", failure_label=lambda _: "Research failed: ", view="report")
