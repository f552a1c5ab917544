"""The sources of an earlier report, as they may be used now."""

from dataclasses import replace

from scoutkit.concurrency import gather
from scoutkit.errors import RefusedError, ScoutkitError
from scoutkit.run import Run
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.corpora.documents.folders import check_still_allowed
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.sources import Source
from scoutkit_research.planning.plans import Plan
from scoutkit_search import Hit


async def earlier_sources(plan: Plan, deps: Deps, run: Run) -> list[Source]:
    """Each keeps its number. A file is read again, and loses its text if its folder is no longer allowed."""
    refusals: list[RefusedError] = []

    async def current(source: Source) -> Source:
        if not is_local(source.url) or source.problem:
            return replace(source)
        try:
            await check_still_allowed(source.url, deps.settings)
            fetched = await deps.corpora["documents"].read(Hit(source.url), run, is_users_choice=True)
        except RefusedError as error:
            refusals.append(error)
            return Source(source.number, source.url, source.file_name, "", was_read=False, problem=str(error))
        except ScoutkitError as error:
            plan.warnings.append(f"The stored text of source {source.number} was used. {error}")
            return replace(source)
        if source.was_read and fetched.page.text != source.text:
            plan.warnings.append(f"Source {source.number}, {source.file_name}, has changed and was read again.")
        return source.with_page(fetched.page)

    sources = await gather(map(current, plan.earlier.sources if plan.earlier else []))
    if refusals and len(refusals) == len(sources) and plan.method != "citations":
        raise refusals[0]
    plan.warnings += map(str, refusals)
    return sources
