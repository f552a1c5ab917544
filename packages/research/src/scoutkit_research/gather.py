"""Step 2: searches and reads, by the plan's method."""

import logging

from scoutkit.errors import UpstreamError
from scoutkit.run import Run
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.agent import Brief
from scoutkit_research.gathering.by_answers import ByAnswers
from scoutkit_research.gathering.cited import read_cited
from scoutkit_research.gathering.earlier import earlier_sources
from scoutkit_research.gathering.gatherer import settle_for_snippets
from scoutkit_research.gathering.rounds import Rounds
from scoutkit_research.gathering.team import Assignment, Team
from scoutkit_research.planning.budget import GATHERING_SHARE, OUT_OF_TIME, OWN_FAULT
from scoutkit_research.planning.plans import Plan

log = logging.getLogger(__name__)


async def gather(plan: Plan, deps: Deps, run: Run) -> Evidence:
    """Raises `UpstreamError` if nothing at all was found."""
    evidence = Evidence(known=await earlier_sources(plan, deps, run))
    if plan.method == "citations":
        await read_cited(plan, evidence, deps, run)
        return evidence
    try:
        async with plan.budget.until(GATHERING_SHARE):
            await _search_and_read(plan, evidence, deps, run)
    except TimeoutError:
        plan.budget.stops.append(OUT_OF_TIME)
        settle_for_snippets(evidence)
    except Exception:
        if not evidence.sources:
            raise
        log.exception("gathering hit an unexpected fault")
        plan.budget.stops.append(OWN_FAULT)
    if not evidence.sources:
        why = " ".join(evidence.gaps[:3]) or "The searches gave nothing that could be read."
        advice = "Reword the topic, or check the set-up."
        raise UpstreamError(" ".join(["No source was found, so nothing was written.", why, advice, *plan.budget.stops]))
    return evidence


async def _search_and_read(plan: Plan, evidence: Evidence, deps: Deps, run: Run) -> None:
    if plan.method == "answers":
        await ByAnswers(plan, evidence, deps, run).gather()
        return
    request, tokens = plan.request, int(plan.budget.tokens * GATHERING_SHARE)
    team = Team(evidence, plan, deps.fast_model, run)
    brief = Brief(
        plan.topic,
        request.max_turns,
        request.language_rule,
        plan.guidance,
        plan.background,
        plan.question,
        plan.queries,
    )
    if plan.outline:
        await Rounds(team, brief, plan.outline, plan.size, run).gather(tokens)
    else:
        await team.research([Assignment("", "", brief)], tokens, evidence.sources[:])
