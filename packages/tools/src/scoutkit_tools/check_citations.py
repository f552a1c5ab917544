"""`check_citations`: a verdict for each cited statement of a draft."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job


async def check_citations(
    call: Call, text: Annotated[str, Field(description="Text with Markdown links, numbered references or footnotes.")]
) -> Reply:
    """Check a draft before you send it: reads each cited page and gives every cited sentence a verdict and the
    page's own words. `supported` was judged by a model; `matched` only means its words and numbers are there."""
    return await run_as_job(call, JOB, {"text": text})


async def _work(services: Services, job: "Job", run: Run) -> Json:
    from scoutkit_research.checks.check_text import check_text
    from scoutkit_research.checks.verdicts import count_verdicts

    checks, warnings = await check_text(job.arguments["text"], services.research, run)
    claims = [asdict(replace(check, claim=one_line(check.claim, 2000))) for check in checks]
    return {"counts": count_verdicts(checks), "warnings": warnings, "claims": claims, "elapsed_s": run.elapsed_s}


JOB = JobKind("check_citations", _work)
TOOL = Tool(check_citations, "reads_the_web")
