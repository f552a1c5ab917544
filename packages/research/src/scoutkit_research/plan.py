"""Step 1: what to search for, where, and how much. A research, a deep search and a check are different plans."""

import re
from dataclasses import replace

from scoutkit.concurrency import compute
from scoutkit.errors import ApiError
from scoutkit.limits import MAX_CHECKED_CHARS, checked_text
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit.private_text import public_text
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.links import LOCATOR
from scoutkit.text.sentences import split_sentences
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.corpora.documents.naming import named_documents
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.gatherer import Gatherer
from scoutkit_research.planning.budget import GATHERING_SHARE, Budget
from scoutkit_research.planning.outline import Outline, Question, Section, make_outline
from scoutkit_research.planning.plans import SIZES, Plan
from scoutkit_research.planning.scopes import Scope, scopes_of
from scoutkit_research.planning.sub_queries import stock_queries, sub_queries
from scoutkit_research.reports.report import Report
from scoutkit_research.request import Request
from scoutkit_research.skills import load_skill
from scoutkit_search.query import Query, gist
from scoutkit_search.searcher import excluded_sites, public_query

_TITLE_CHARS = 150


async def plan_research(
    request: Request, deps: Deps, run: Run, *, earlier: Report | None = None, job_id: str = ""
) -> Plan:
    request = replace(request, sources=request.sources or _places_of(earlier))
    skill = load_skill(request.skill, deps.settings.scoutkit_home).text if request.skill.strip() else ""
    named = [
        await compute(named_documents, text, deps.settings)
        for text in (request.topic, request.instructions, *request.queries)
    ]
    topic, instructions, *queries = (each.text for each in named)
    addresses = [url for each in named for url in LOCATOR.findall(each.text) if not is_local(url)]
    files = [url for each in named for url in each.files]
    names_a_path = bool(files) or any(each.names_a_folder for each in named)
    # A caller that plans the searches means to write too.
    about_the_model = _model_warnings(deps, "a written report") if deps.model or not request.queries else []
    plan = Plan(
        "queries" if not deps.model else "agent" if request.depth == "standard" else "sections",
        request,
        topic,
        Budget(deps.settings, SIZES[request.depth].factor),
        filters_of(request).without("SEARCH_EXCLUDE_SITES", excluded_sites(deps.settings)),
        queries,
        scopes_of(request.sources, addresses, files, deps, names_a_path=names_a_path, has_evidence=bool(earlier)),
        "\n\n".join(filter(None, (skill, instructions))),
        earlier,
        job_id=job_id,
        warnings=[*about_the_model, *(text for each in named for text in each.warnings)],
    )
    if addresses and plan.scopes[0].is_private:
        plan.warnings.append("With documents alone no web address is read. Add web to `sources` for that.")
    # Researchers who search the web are never told the earlier report, nor a topic that stayed private.
    if earlier and (_places_of(earlier) != "documents" or request.sources == "documents"):
        plan.background = (
            f"It follows up earlier research on: {title_of(public_text(earlier.topic, deps.settings).text)}"
        )
    if plan.method == "sections":
        plan.outline = await _outline(plan, deps, run)
    return plan


async def plan_search(query: Query, deps: Deps, run: Run, *, enrich_mimo: bool = False, job_id: str = "") -> Plan:
    """For a deep search. The model that plans its searches must not see what they may not hold."""
    public, withheld = public_query(query, deps.settings)
    deps.searcher.providers.choose(wants_answer=True)
    web = [deps.corpora["web"]]
    plan = Plan("answers", Request(query.text), public.text, Budget(deps.settings), public, job_id=job_id)
    plan.scopes, plan.enrich_mimo = [Scope(False, [], web, LOCATOR.findall(public.text))], enrich_mimo
    plan.warnings = [*_model_warnings(deps, "a planned, written answer"), *withheld]
    if enrich_mimo and not deps.settings.mimo_api_key:
        plan.warnings.append("`enrich_mimo` was ignored because MIMO_API_KEY is not set.")
    if deps.model:
        run.progress("Planning")
        try:
            async with plan.budget.until(GATHERING_SHARE / 2):
                plan.queries = await sub_queries(public, deps.model, run)
        except (ApiError, TimeoutError) as error:
            plan.warnings.append(f"Planning failed, so stock sub-queries were used. {deps.model.provider}: {error}")
    plan.queries = plan.queries or stock_queries(plan.question, run.started.year)
    return plan


def plan_check(text: str, deps: Deps, *, earlier: Report | None = None, folder: str = "", job_id: str = "") -> Plan:
    """For a draft that the caller wrote. With an `earlier` report, `[n]` means its source n."""
    checked_text("text", text, MAX_CHECKED_CHARS)
    topic = (earlier.title or earlier.topic) if earlier else title_of(text[:2000].strip(" \n#*")) or "Draft"
    request = Request(topic)
    return Plan(
        "citations",
        request,
        topic,
        Budget(deps.settings),
        filters_of(request),
        earlier=earlier,
        draft=text,
        folder=folder,
        job_id=job_id,
    )


def filters_of(request: Request) -> Query:
    """Raises `InputError` for a filter that cannot be read."""
    return Query.parse("-", None, request.recency, request.sites, request.exclude_sites, request.after, request.before)


def title_of(topic: str) -> str:
    """Its question or its first sentence, without addresses and paths."""
    bare = re.sub(r"(?<!\S)(?:~?/|[A-Za-z]:\\)\S+", "", LOCATOR.sub("", topic))
    return one_line(next(iter(split_sentences(gist(bare, _TITLE_CHARS))), "") or topic, _TITLE_CHARS).rstrip(" ,;:(")


async def _outline(plan: Plan, deps: Deps, run: Run) -> Outline:
    assert deps.model
    run.progress("Planning")
    # The outline's questions become searches, so the planner sees private documents only if nothing else is searched.
    scope = plan.scopes[0]
    scout = Gatherer(Evidence(), scope.searched, scope.readable, plan.filters, run.child("scout"))
    wished = f"The user also wants these searched for: {'; '.join(plan.queries)}" if plan.queries else ""
    parts = (f"Topic: {plan.topic}", wished, plan.request.language_rule, plan.guidance, plan.background)
    try:
        async with plan.budget.until(GATHERING_SHARE / 2):
            [hits] = await scout.search_all([plan.question])
            scouted = "\n\n".join(f"{hit.title}\n{one_line(hit.snippet, 300)}" for hit in hits)
            outline = await make_outline("\n\n".join(filter(None, parts)), scouted, plan.size.sections, deps.model, run)
    except (ApiError, TimeoutError) as error:
        plan.warnings.append(f"Planning failed, so the topic was taken whole. {deps.model.provider}: {error}")
        return Outline("", [Section(one_line(plan.topic, 80), [Question("Q1", plan.question)])])
    run.progress(f"Plan: {'; '.join(section.title for section in outline.sections)}")
    return outline


def _model_warnings(deps: Deps, for_what: str) -> list[str]:
    return (
        list(deps.model.warnings) if deps.model else [f"No model is configured. {HOW_TO_GET_A_MODEL} for {for_what}."]
    )


def _places_of(report: Report | None) -> str:
    """Where its sources were found, as a `sources` argument."""
    sources = [each for each in report.sources if each.url] if report else []
    names = ("documents" if is_local(each.url) else "papers" if each.is_from_a_catalogue else "web" for each in sources)
    return ",".join(dict.fromkeys(names))
