"""The work behind each kind of job, down to the finished result. Kinds and their arguments are stored, so they stay."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace

from scoutkit.errors import ConfigError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_jobs.job import Job, Result
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query
from scoutkit_search.web import NOTHING_FOUND, Web

_MOST_CITATIONS = 30
_SNIPPET_CHARS = 500


async def perform(web: Web, job: Job, run: Run) -> Result:
    if job.kind not in _TASKS:
        raise ConfigError(f"This Scoutkit does not know jobs of the kind {job.kind!r}. Upgrade it.")
    return await _TASKS[job.kind](web, run, job)


def _query(arguments: Json) -> Query:
    return Query.parse(arguments["query"], *(arguments.get(name, "") for name in ("location", "recency", "sites")))


async def _web_search(web: Web, run: Run, job: Job) -> Json:
    query = replace(_query(job.arguments), fast=job.arguments["fast"])
    run.progress("Searching")
    return _answer_json(query, await web.ask(query, run), run) | ({"mode": "fast"} if query.fast else {})


async def _mimo_search(web: Web, run: Run, job: Job) -> Json:
    query = replace(_query(job.arguments), **{name: job.arguments[name] for name in ("fast", "max_keyword", "limit")})
    run.progress("Searching")
    answer = await web.ask(query, run, only="mimo")
    return _answer_json(query, answer, run) | {"mode": "fast" if query.fast else "standard"}


def _answer_json(query: Query, answer: Answer, run: Run) -> Json:
    hits = answer.hits[:_MOST_CITATIONS]
    citations = [
        {
            "title": hit.title,
            "url": hit.url,
            "site_name": hit.site_name,
            "publish_time": hit.published,
            "summary": one_line(hit.snippet, _SNIPPET_CHARS),
        }
        for hit in hits
    ]
    return query.echo() | {
        "answer": answer.text,
        "sources": [hit.url for hit in hits],
        "citations": citations,
        "backend": answer.backend,
        "usage": answer.usage,
        "attempts": answer.attempts,
        "warnings": answer.warnings,
        "elapsed_s": run.elapsed_s,
    }


async def _quick_search(web: Web, run: Run, job: Job) -> str:
    found = await web.find(replace(_query(job.arguments), max_results=job.arguments["max_results"]), run)
    if not found.hits:
        return NOTHING_FOUND
    failures = [f"{each['provider']}: {each['error']}" for each in found.attempts if "error" in each]
    # Tavily is what this tool has always meant, so only a departure from it is told.
    remarks = [*([] if found.backend == "tavily" else [f"Searched with {found.backend}."]), *failures, *found.warnings]
    blocks = [f"Found {len(found.hits)} results:", *(_hit_block(n, hit) for n, hit in enumerate(found.hits, 1))]
    return "\n\n".join(filter(None, [*blocks, " ".join(remarks)]))


def _hit_block(number: int, hit: Hit) -> str:
    lines = [
        f"[{number}] {hit.title}",
        f"URL: {hit.url}",
        "" if hit.score is None else f"Relevance: {hit.score * 100:.0f}%",
        f"Snippet: {hit.snippet[:_SNIPPET_CHARS]}{'...' * (len(hit.snippet) > _SNIPPET_CHARS)}",
        f"Published: {hit.published[:10]}" if hit.published else "",
    ]
    return "\n    ".join(filter(None, lines))


async def _deep_search(web: Web, run: Run, job: Job) -> Json:
    from scoutkit_research.deep import DeepSearch

    result, report = await DeepSearch(_query(job.arguments), job.arguments["enrich_mimo"], web, run).result()
    job.page = report.to_html()
    return result


async def _research(web: Web, run: Run, job: Job) -> Result:
    from scoutkit_research.request import Request
    from scoutkit_research.research import Research

    report = await Research(Request(**job.arguments), web, run).report()
    job.page = report.to_html()
    return report.to_json() if report.format == "json" else report.to_markdown()


async def _check_citations(web: Web, run: Run, job: Job) -> Json:
    from scoutkit_research.checks.check_text import check_text
    from scoutkit_research.checks.verdicts import count_verdicts

    checks, warnings = await check_text(job.arguments["text"], web, run)
    claims = [asdict(replace(check, claim=one_line(check.claim, 2000))) for check in checks]
    return {"counts": count_verdicts(checks), "warnings": warnings, "claims": claims, "elapsed_s": run.elapsed_s}


_TASKS: dict[str, Callable[[Web, Run, Job], Awaitable[Result]]] = {
    "web_search": _web_search,
    "mimo_search": _mimo_search,
    "quick_search": _quick_search,
    "web_search_deep": _deep_search,
    "research": _research,
    "check_citations": _check_citations,
}
