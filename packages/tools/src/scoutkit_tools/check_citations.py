"""`check_citations`: a verdict for each cited statement of a draft."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_tools.job_results import run_as_job, typed_job_id
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import stored_report
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_LONGEST_CLAIM = 2000
_NO_JUDGE = (
    "No language model judged these claims. `matched` only compares words, so a false claim can get it, and "
    "`doubtful` may be a fair paraphrase. Read each claim against its `quote` and `passage`, and judge it yourself."
)


async def check_citations(
    call: Call,
    text: Annotated[str, Field(description="Text with links, numbered or author-year references, or footnotes.")] = "",
    path: Annotated[str, Field(description="In place of text: a draft in an allowed folder of documents.")] = "",
    job_id: Annotated[str, Field(description="A finished report's id: [n] then means its source n.")] = "",
) -> Reply:
    """Check a draft before you send it: reads each cited source and gives every cited statement a verdict and the
    source's own words. `supported` was judged by a model; `matched` only means its words and numbers are there."""
    if bool(text.strip()) == bool(path):
        raise InputError(
            "Give `text` or `path`, and not both." if path else "`text` is missing. Give the draft, or its `path`."
        )
    arguments = {"text": text}
    if path:
        # Read now, so that a draft that has been edited since is a new job.
        draft = await call.services.parts.reader.read_file(path)
        arguments = {"path": draft.url, "text": draft.text} | (
            {"notice": " ".join(draft.notices)} if draft.notices else {}
        )
    return await run_as_job(call, JOB, arguments | ({"job_id": typed_job_id(job_id)} if job_id else {}))


async def _work(services: Services, job: "Job", run: Run) -> Json:
    from scoutkit_research.check_text import check_text
    from scoutkit_research.checks.verdicts import count_verdicts

    given, resources = job.arguments, services.research
    known = (await stored_report(services, given["job_id"])).sources if "job_id" in given else []
    found = await check_text(given["text"], resources, run, known=known, folder=given.get("path", ""))
    return {
        "counts": count_verdicts(found.checks),
        **({} if resources.model else {"note": _NO_JUDGE}),
        "warnings": [*filter(None, [given.get("notice")]), *found.warnings],
        "claims": [replace(check, claim=one_line(check.claim, _LONGEST_CLAIM)).to_json() for check in found.checks],
        "uncited": [one_line(sentence, _LONGEST_CLAIM) for sentence in found.uncited],
        "elapsed_s": run.elapsed_s,
    }


JOB = JobKind("check_citations", _work)
TOOL = Tool(check_citations, "reads_the_web")
