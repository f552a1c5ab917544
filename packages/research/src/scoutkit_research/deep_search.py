"""A deep search: the pipeline, with its result in the form that `web_search_deep` gives."""

from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_research.deps import Deps
from scoutkit_research.gather import gather
from scoutkit_research.pipeline import report_on
from scoutkit_research.plan import plan_search
from scoutkit_research.reports.contents import top_lines
from scoutkit_research.reports.markdown import appendix
from scoutkit_research.reports.report import Report
from scoutkit_search.query import Query


async def deep_search(
    query: Query, deps: Deps, run: Run, *, enrich_mimo: bool, job_id: str = ""
) -> tuple[Json, Report]:
    plan = await plan_search(query, deps, run, enrich_mimo=enrich_mimo, job_id=job_id)
    evidence = await gather(plan, deps, run)
    report = await report_on(evidence, plan, deps, run)
    if report.incomplete:
        outcome = "Synthesis failed, so the answer is a digest." if report.is_extract else "The answer is incomplete."
        report.warnings.append(f"{outcome} {report.incomplete}")
    return {
        **query.echo(),
        "enrich_mimo": enrich_mimo,
        "answer": "\n\n".join([*top_lines(report), report.text, appendix(report)]),
        "sub_queries": [segment["sub_query"] for segment in evidence.segments],
        "segments": evidence.segments,
        "sources": [source.url for source in evidence.sources],
        "backend_chain": list(dict.fromkeys(each.name for each in deps.searcher.providers.choose(wants_answer=True))),
        "checks": report.checks,
        "usage": report.usage,
        "warnings": report.warnings,
        **({"report_id": job_id} if job_id else {}),
        "elapsed_s": run.elapsed_s,
    }, report
