"""Step 3: a draft. The caller's own, or a model's, or else a dossier of passages for the caller to write from."""

import re
from dataclasses import dataclass

from scoutkit.concurrency import compute
from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit_checks.drafts.claims import Draft, as_bullets, parse_draft
from scoutkit_checks.drafts.numbering import without_citations
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import quoted
from scoutkit_research.phrases import phrases_for
from scoutkit_research.planning.budget import OUT_OF_TIME, OUT_OF_TOKENS, WRITING_SHARE
from scoutkit_research.planning.plans import Plan
from scoutkit_research.writing.cleaning import clean_draft
from scoutkit_research.writing.dossier import DOSSIER_CHARS, Dossier, dossier
from scoutkit_research.writing.sections import SectionWriter
from scoutkit_research.writing.writer import Reply, WritingTask, ask_writer

_REPORT_TOKENS = 16_000
_EARLIER_REPORT_CHARS = 12_000
_TITLE = re.compile(r"\s*# +(.{1,200}?)[ #]*(?:\n|\Z)\s*")

_LENGTH = "Aim at 2,000 to 5,000 words if the sources bear that much; never pad."
_SHAPES = {
    "markdown": "Write a report in Markdown: a summary, the findings by theme under ## headings, where sources "
    f"disagree, how sure the findings are, and what was not found. {_LENGTH}",
    "json": "Write a report that a program will carry inside JSON: plain paragraphs under ## headings, with no tables "
    f"or emphasis. Give a summary, the findings by theme, where sources disagree, and what was not found. {_LENGTH}",
    "bullet": "Write the findings as terse bullet points under a few ## headings, one fact a bullet and no paragraphs. "
    "End with bullets on where sources disagree and what was not found.",
}
_ANSWER = (
    "Question: {question}\n\nAnswer it fully but without padding, in the language of the question. Start with the "
    "direct answer. Cross-check the sources: say which facts several of them confirm and where they differ."
)


@dataclass(frozen=True)
class Written:
    """`writer` is the model that wrote it, and may be asked to correct it. The caller's own draft has none."""

    draft: Draft
    title: str = ""
    writer: Chat | None = None


async def write(plan: Plan, evidence: Evidence, deps: Deps, run: Run) -> Written | Dossier:
    if evidence.draft:
        opening = _TITLE.match(evidence.draft.text)
        return Written(evidence.draft, without_citations(opening[1]) if opening else "")
    if deps.model and not evidence.model_is_refused and (reply := await _reply(plan, evidence, deps.model, run)):
        draft = await compute(_parsed, reply.text, evidence, plan.request.format == "bullet")
        if any(claim.cites for claim in draft.claims):
            plan.budget.stops += ["The report was cut off at the model's output limit."] * reply.is_cut_off
            return Written(draft, reply.title, deps.model)
        plan.budget.stops.append("The model's report cited no source, so extracts are given in its place.")
    return await write_dossier(plan, evidence)


async def write_dossier(plan: Plan, evidence: Evidence) -> Dossier:
    # A follow-up's topic often repeats the first one, while its queries say what is still wanted.
    topic = "" if plan.earlier and plan.queries else plan.question
    return await offload(
        dossier, evidence.sources, evidence.notes, plan.queries, topic, DOSSIER_CHARS * plan.size.factor
    )


async def _reply(plan: Plan, evidence: Evidence, model: Chat, run: Run) -> Reply | None:
    """None if nothing was written. The sections that are done survive a failure."""
    if run.spend.tokens >= plan.budget.tokens:
        plan.budget.stops.append(OUT_OF_TOKENS)
        return None
    run.progress("Writing")
    sections = None
    try:
        async with plan.budget.until(WRITING_SHARE):
            if not plan.outline:
                return await _whole(plan, evidence, model, run)
            style = "Write terse bullet points." if plan.request.format == "bullet" else "Never pad."
            summary = phrases_for(plan.topic, plan.request.language)("summary")
            sections = SectionWriter(plan.outline, _task(plan, evidence, style), summary, evidence, run)
            return await sections.write(model)
    except (ApiError, TimeoutError) as error:
        done = sections.so_far if sections and sections.so_far.text else None
        why = f"{model.provider}: {error}" if isinstance(error, ApiError) else OUT_OF_TIME
        plan.budget.stops += ["Only some sections were written." if done else "The report could not be written.", why]
        return done


async def _whole(plan: Plan, evidence: Evidence, model: Chat, run: Run) -> Reply:
    numbers = [source.number for source in evidence.sources]
    if plan.method == "answers":
        text = _ANSWER.format(question=plan.topic) + plan.filters.place_remark
        task = WritingTask(text, [plan.question, *evidence.queries], model.answer_tokens(), numbers, [])
        return await ask_writer(task, evidence, model, run)
    is_answer = plan.earlier and plan.request.format != "bullet"
    shape = "Answer this question directly and without padding." if is_answer else _SHAPES[plan.request.format]
    text = _task(plan, evidence, f"{shape} Begin with a short title on a line that starts with #.")
    task = WritingTask(text, [plan.question, *plan.queries], _REPORT_TOKENS, numbers, evidence.notes)
    reply = await ask_writer(task, evidence, model, run)
    opening = _TITLE.match(reply.text)
    return Reply(reply.text[opening.end() :], reply.is_cut_off, without_citations(opening[1])) if opening else reply


def _task(plan: Plan, evidence: Evidence, shape: str) -> str:
    parts = [f"Topic: {plan.topic}", f"{shape} {plan.request.language_rule}", plan.guidance]
    # The earlier report may quote a file that is no longer allowed.
    if plan.earlier and not any(source.problem and source.file_name for source in evidence.sources):
        parts.append(
            f"It follows up this report; repeat none of it:\n{quoted(plan.earlier.text[:_EARLIER_REPORT_CHARS])}"
        )
    return "\n\n".join(filter(None, parts))


def _parsed(text: str, evidence: Evidence, bullets: bool) -> Draft:
    text = clean_draft(text, evidence)
    return parse_draft(as_bullets(text) if bullets else text)
