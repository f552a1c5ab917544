"""Step 4: the only caller of the checker. Each cited sentence gets a verdict, and the whole becomes a report."""

from dataclasses import replace

from scoutkit.concurrency import compute
from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError
from scoutkit.run import Run
from scoutkit.text.quotes import GAP
from scoutkit_checks.verdicts import PASSING
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.phrases import phrases_for
from scoutkit_research.plan import title_of
from scoutkit_research.planning.plans import Plan
from scoutkit_research.reports.contents import Marked
from scoutkit_research.reports.markdown import framed
from scoutkit_research.reports.report import Report, report_of
from scoutkit_research.reviewing.checking import Checking
from scoutkit_research.reviewing.disagreements import disagreements_among, disagreements_with
from scoutkit_research.reviewing.extracts import marked_extracts
from scoutkit_research.reviewing.marking import flagged_notes, marked
from scoutkit_research.reviewing.mending import mended
from scoutkit_research.reviewing.repairing import check_uncited, cite_anew
from scoutkit_research.write import Written
from scoutkit_research.writing.dossier import Dossier


async def review(written: Written | Dossier, evidence: Evidence, plan: Plan, deps: Deps, run: Run) -> Report:
    if isinstance(written, Dossier):
        return await _of_a_dossier(written, evidence, plan, run)
    say = phrases_for(written.draft.text)
    checking = Checking(evidence, run, is_about_a_report=bool(plan.earlier))
    await checking.take(written.draft)
    if written.writer:
        counts = await _corrected(checking, written, plan, run)
    else:
        counts = {}
        plan.warnings += checking.unknown_passages()
        await checking.refresh(deps, every_open_claim=bool(deps.model))
        plan.warnings += await (checking.judge(deps.model) if deps.model else checking.doubt(deps))
    text = await compute(marked, checking, say)
    text.counts = counts
    if written.writer:
        text.notes = await flagged_notes(evidence, say)
        relied_on = [(c.sources[0], c.check.quote.partition(GAP)[0]) for c in text.citations if c.sources]
        relied_on += [(note.source, note.quote) for note in evidence.notes]
        text.disagreements = await offload(disagreements_with, relied_on, evidence.sources)
    return _report(text, written.title, say.language, evidence, plan, run)


async def _corrected(checking: Checking, written: Written, plan: Plan, run: Run) -> dict[str, int]:
    """A model's own draft is judged, and what fails goes back to it once. Returns how much was changed."""
    assert written.writer
    asked = f"{plan.topic}\n{run.started.date()}"
    repaired = await cite_anew(checking)
    await check_uncited(checking, asked)
    rewritten: list[str] = []
    try:
        async with plan.budget.until(1):
            plan.warnings += await checking.judge(written.writer)
            draft, rewritten = await mended(checking, written.writer, run)
            if rewritten:
                await checking.take(draft)
                await cite_anew(checking)
                await check_uncited(checking, asked)
                plan.warnings += await checking.judge(written.writer)
    except ApiError as error:
        plan.warnings.append(f"Failing sentences could not be corrected. {written.writer.provider}: {error}")
    except TimeoutError:
        plan.warnings.append("Time ran out, so some claims were checked by code alone, or not corrected.")
    passing = [each.source for each in checking.sentences() if each.checks and each.checks[0].verdict in PASSING]
    corrected = sum(any(sentence in new for sentence in passing) for new in rewritten)
    return {"repaired": repaired, "mended": corrected, "dropped": rewritten.count("")}


async def _of_a_dossier(dossier: Dossier, evidence: Evidence, plan: Plan, run: Run) -> Report:
    """The weakest passages go until the whole result, with its frame and its lists, fits the room."""
    say = phrases_for(plan.request.topic, plan.request.language)
    quoted = [(each.source, each.passage) for each in dossier.extracts]
    disagreements = await offload(disagreements_among, quoted)
    notes = await flagged_notes(evidence, say)
    evidence.unanswered = [*dict.fromkeys([*evidence.unanswered, *dossier.unanswered])]
    for count in reversed(range(len(dossier.extracts) + 1)):
        text, sources = marked_extracts(
            replace(dossier, extracts=dossier.extracts[:count]), evidence.sources, plan.request.format
        )
        text.notes, text.disagreements = notes + text.notes * (not notes), disagreements
        report = replace(_report(text, "", say.language, evidence, plan, run), sources=sources, is_extract=True)
        if count <= 1 or notes or len(framed(report)) <= dossier.room:
            break
    return report


def _report(text: Marked, title: str, language: str, evidence: Evidence, plan: Plan, run: Run) -> Report:
    return replace(
        report_of(plan.request.topic, text, evidence, language, run),
        title=title or title_of(plan.topic),
        is_named_by_its_text=plan.method == "citations" and not plan.earlier,
        format=plan.request.format,
        incomplete=" ".join(dict.fromkeys(plan.budget.stops)),
        warnings=list(dict.fromkeys(plan.warnings)),
        job_id=plan.job_id,
    )
