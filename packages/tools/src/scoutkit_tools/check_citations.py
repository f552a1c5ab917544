"""`check_citations`: a verdict for each cited statement of a draft."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.concurrency import compute
from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_tools.job_results import run_as_job, typed_job_id
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import keep_report, stored_report
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_LONGEST_SENTENCE = 2000
_NO_JUDGE = (
    "No language model judged these claims; `matched` ones are near copies of their source. For each `unchecked` or "
    "failing claim, compare it with its `passage` (or the entry of `passages` that `passage_id` names): same subject, "
    "same values, no condition dropped. Correct or remove what the passage does not bear out, then check again."
)


async def check_citations(
    call: Call,
    text: Annotated[str, Field(description="Text with links, numbered or author-year references, or footnotes.")] = "",
    path: Annotated[str, Field(description="In place of text: a draft in an allowed folder of documents.")] = "",
    job_id: Annotated[
        str, Field(description="A finished report's id: [3] then means its source 3, [3.2] a passage.")
    ] = "",
) -> Reply:
    """Check a draft before you send it. Reads each cited source and gives every cited statement a verdict, beside the
    source's deciding words for you to compare. Also makes the draft a report: export its report_id with get_result."""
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
    from scoutkit_checks.results import for_a_reader
    from scoutkit_checks.verdicts import count_verdicts
    from scoutkit_research.pipeline import carry_out
    from scoutkit_research.plan import plan_check

    given, deps = job.arguments, services.parts
    earlier = await stored_report(services, given["job_id"]) if "job_id" in given else None
    plan = plan_check(given["text"], deps, earlier=earlier, folder=given.get("path", ""), job_id=job.id)
    plan.warnings += filter(None, [given.get("notice")])
    report = await carry_out(plan, deps, run)
    await keep_report(job, report)
    claims, passages = await compute(for_a_reader, report.every_check)
    return {
        "counts": count_verdicts(report.every_check),
        **({} if deps.model else {"note": _NO_JUDGE}),
        "warnings": report.warnings,
        "passages": passages,
        "claims": claims,
        "uncited": [one_line(sentence, _LONGEST_SENTENCE) for sentence in report.not_checked],
        "report_id": job.id,
        "export": f'get_result(job_id="{job.id}", export="docx") saves it for Word; or html, markdown, bibtex.',
        "elapsed_s": run.elapsed_s,
    }


JOB = JobKind("check_citations", _work)
TOOL = Tool(check_citations, "reads_the_web", view="report")
