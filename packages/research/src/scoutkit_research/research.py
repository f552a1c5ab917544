"""One research run, from topic to checked report."""

import re
from dataclasses import replace

from scoutkit.errors import RefusedError
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit.models.interface import Chat
from scoutkit.private_text import public_text
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.links import LOCATOR
from scoutkit.text.sentences import split_sentences
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.evidence.sources import Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.agent import Brief
from scoutkit_research.gathering.by_section import DEPTHS, BySection
from scoutkit_research.gathering.team import Assignment, Team
from scoutkit_research.outside_text import quoted
from scoutkit_research.pipeline import GATHERING_SHARE, Pipeline
from scoutkit_research.reports.report import Report, report_of
from scoutkit_research.reports.saving import save_report
from scoutkit_research.request import Request
from scoutkit_research.resources import Resources
from scoutkit_research.scope import Scope, scope_of
from scoutkit_research.skills import load_skill
from scoutkit_research.writing.by_section import SectionWriter
from scoutkit_research.writing.checked_text import CheckedText
from scoutkit_research.writing.dossier import DOSSIER_CHARS
from scoutkit_research.writing.writer import Draft, WritingTask, write

_REPORT_TOKENS = 16_000
_EARLIER_REPORT_CHARS = 12_000
_TITLE_CHARS = 150

_LENGTH = "Aim at 2,000 to 5,000 words if the sources bear that much; never pad."
_SHAPES = {
    "markdown": "Write a report in Markdown: a summary, the findings by theme under ## headings, where sources "
    f"disagree, how sure the findings are, and what was not found. {_LENGTH}",
    "json": "Write a report that a program will carry inside JSON: plain paragraphs under ## headings, with no tables "
    f"or emphasis. Give a summary, the findings by theme, where sources disagree, and what was not found. {_LENGTH}",
    "bullet": "Write the findings as terse bullet points under a few ## headings, one fact a bullet and no paragraphs. "
    "End with bullets on where sources disagree and what was not found.",
}


class Research:
    """`earlier` is the report that this one follows up. `job_id` is what the caller may check a draft against."""

    def __init__(
        self, request: Request, resources: Resources, run: Run, *, earlier: Report | None = None, job_id: str = ""
    ) -> None:
        self._request = replace(request, sources=request.sources or _places_of(earlier))
        self._resources = resources
        self._run = run
        self._earlier = earlier
        self._job_id = job_id
        self._depth = DEPTHS.get(request.depth)
        self._evidence = Evidence()
        self._earlier_text = ""
        factor = self._depth.time_factor if self._depth else 1
        self._pipeline = Pipeline(
            request.topic, self._evidence, resources, run, language=request.language, factor=factor
        )
        self._sections: BySection | None = None
        self._skill = load_skill(request.skill, resources.settings.scoutkit_home).text if request.skill.strip() else ""

    async def report(self) -> Report:
        request, pipeline, resources = self._request, self._pipeline, self._resources
        if self._earlier:
            await self._take_over(self._earlier)
        scope = await scope_of(request, resources, has_evidence=bool(self._earlier))
        team = Team(self._evidence, scope.fields, scope.filters, resources.gathering_model, self._run)
        await pipeline.gather(lambda: self._gather(team, scope))
        written = None
        if resources.model and team.can_write:
            written = await self._write(resources.model, scope)
        elif not resources.model:
            pipeline.warnings.append(f"No model is configured. {HOW_TO_GET_A_MODEL} for a written report.")
        room = DOSSIER_CHARS * (self._depth.time_factor if self._depth else 1)
        result = written or await pipeline.extracts(scope.question, room, bullets=request.format == "bullet")
        report = replace(
            report_of(request.topic, result, self._evidence, pipeline.phrases, self._run),
            title=result.title or _title_of(scope.topic),
            format=request.format,
            turns_used=team.turns_used,
            is_extract=written is None,
            incomplete=" ".join(dict.fromkeys(team.stops + pipeline.stops)),
            warnings=list(dict.fromkeys(pipeline.warnings + scope.warnings + team.warnings + result.warnings)),
            job_id=self._job_id,
        )
        if request.save:
            await save_report(report, resources.settings, self._run)
        return report

    async def _take_over(self, earlier: Report) -> None:
        """A source that is no longer allowed keeps its number and loses its text, as does the report that quotes it."""
        sources, refusals = [], []
        for source in earlier.sources:
            try:
                await self._resources.check_allowed(source.url)
                sources.append(source)
            except RefusedError as error:
                refusals.append(error)
                sources.append(Source(source.number, source.url, source.file_name, "", was_read=False))
        if refusals and len(refusals) == len(sources):
            raise refusals[0]
        self._pipeline.warnings += map(str, refusals)
        self._evidence.merge(Evidence(known=sources))
        self._earlier_text = "" if refusals else earlier.text[:_EARLIER_REPORT_CHARS]

    def _earlier_topic(self) -> str:
        """Researchers who search the web are never told the earlier report, nor a topic that stayed private."""
        earlier = self._earlier
        if not earlier or (_places_of(earlier) == "documents" and self._request.sources != "documents"):
            return ""
        topic = public_text(earlier.topic, self._resources.settings).text
        return f"It follows up earlier research on: {_title_of(topic)}"

    async def _gather(self, team: Team, scope: Scope) -> None:
        request, model = self._request, self._resources.model
        tokens = int(self._pipeline.tokens * GATHERING_SHARE)
        brief = Brief(
            scope.topic, request.max_turns, request.language_rule, self._guidance(scope), self._earlier_topic()
        )
        if self._depth and model:
            self._sections = BySection(team, brief, self._depth, self._run)
            try:
                await self._sections.gather(model, tokens)
            finally:
                self._sections.finish()
        else:
            brief = replace(brief, most_pages=self._depth.pages * 2 // 3 // len(scope.fields) if self._depth else None)
            await team.research([Assignment("", "", brief)], tokens, self._evidence.sources[:])

    async def _write(self, model: Chat, scope: Scope) -> CheckedText | None:
        request, evidence, pipeline = self._request, self._evidence, self._pipeline
        bullets = request.format == "bullet"
        earlier = self._earlier_text and f"It follows up this report; repeat none of it:\n{quoted(self._earlier_text)}"
        if self._sections and self._sections.plan.sections:
            style = "Write terse bullet points." if bullets else "Never pad."
            task = _paragraphs(
                f"Topic: {scope.topic}", f"{style} {request.language_rule}", self._guidance(scope), earlier
            )
            writer = SectionWriter(self._sections.plan, task, pipeline.phrases("summary"), evidence, self._run)
            return await pipeline.written(
                model, lambda: writer.write(model), so_far=lambda: writer.draft, bullets=bullets
            )
        shape = (
            "Answer this question directly and without padding."
            if self._earlier and not bullets
            else _SHAPES[request.format]
        )
        rules = f"{shape} Begin with a short title on a line that starts with #. {request.language_rule}"
        text = _paragraphs(f"Topic: {scope.topic}", rules, self._guidance(scope), earlier)

        async def whole() -> Draft:
            task = WritingTask.from_all(text, scope.question, _REPORT_TOKENS, evidence)
            return (await write(task, evidence, model, self._run)).titled()

        return await pipeline.written(model, whole, bullets=bullets)

    def _guidance(self, scope: Scope) -> str:
        return _paragraphs(self._skill, scope.instructions)


def _places_of(report: Report | None) -> str:
    """Where its sources were found, as a `sources` argument."""
    sources = report.sources if report else []
    names = ("documents" if is_local(each.url) else "papers" if each.work else "web" for each in sources)
    return ",".join(dict.fromkeys(names))


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _title_of(topic: str) -> str:
    """Its first sentence, without addresses and paths."""
    bare = re.sub(r"(?<!\S)(?:~?/|[A-Za-z]:\\)\S+", "", LOCATOR.sub("", topic))
    return one_line(next(iter(split_sentences(bare)), "") or topic, _TITLE_CHARS).rstrip(" ,;:(")
