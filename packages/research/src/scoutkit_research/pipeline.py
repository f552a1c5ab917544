"""The one way from a plan to a report: gather, write, review. Whatever fails late, what was gathered is returned."""

import logging

from scoutkit.run import Run
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gather import gather
from scoutkit_research.planning.budget import OWN_FAULT
from scoutkit_research.planning.plans import Plan
from scoutkit_research.reports.report import Report
from scoutkit_research.reports.saving import save_report
from scoutkit_research.review import review
from scoutkit_research.write import write, write_dossier

log = logging.getLogger(__name__)


async def carry_out(plan: Plan, deps: Deps, run: Run) -> Report:
    return await report_on(await gather(plan, deps, run), plan, deps, run)


async def report_on(evidence: Evidence, plan: Plan, deps: Deps, run: Run) -> Report:
    try:
        report = await review(await write(plan, evidence, deps, run), evidence, plan, deps, run)
    except Exception:
        if plan.method == "citations" or not deps.model:
            raise
        log.exception("research hit an unexpected fault")
        plan.budget.stops.append(OWN_FAULT)
        report = await review(await write_dossier(plan, evidence), evidence, plan, deps, run)
    if plan.request.save:
        await save_report(report, deps.settings, run)
    return report
