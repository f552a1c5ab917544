"""Deep search: several searches at once, their pages read, and one answer checked against those pages."""

import re
from dataclasses import replace

from scoutkit.api.vendors import retired_model_warnings
from scoutkit.concurrency import gather
from scoutkit.errors import ApiError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.links import URL
from scoutkit_research.citations.drafts import without_citations
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.gatherer import Gatherer, in_turn
from scoutkit_research.gathering.sub_queries import MAX_SUB_QUERIES, follow_ups, plan, stock_queries
from scoutkit_research.pipeline import Pipeline
from scoutkit_research.reports.markdown import appendix
from scoutkit_research.reports.report import Report, report_of
from scoutkit_research.resources import Resources
from scoutkit_research.writing.checked_text import CheckedText
from scoutkit_research.writing.dossier import DOSSIER_CHARS
from scoutkit_research.writing.writer import WritingTask, write
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query
from scoutkit_search.searcher import public_query

_PAGES_A_SUB_QUERY = 2
_FEWEST_PAGES_A_ROUND = 6
_SEGMENT_ANSWER_CHARS = 1500
_SEGMENT_SOURCES = 10
_TASK = (
    "Question: {question}\n\nAnswer it fully but without padding, in the language of the question. Start with the "
    "direct answer. Cross-check the sources: say which facts several of them confirm and where they differ."
)


class DeepSearch:
    def __init__(self, query: Query, enrich_mimo: bool, resources: Resources, run: Run) -> None:
        self._asked = query
        # The model that plans the searches must not see what they may not hold.
        self._query, withheld = public_query(query, resources.settings)
        self._enrich_mimo = enrich_mimo
        self._resources = resources
        self._run = run
        self._evidence = Evidence(URL.findall(query.text))
        self._work = Gatherer(self._evidence, [], [resources.corpora["web"]], query, run)
        self._pipeline = Pipeline(query.text, self._evidence, resources, run)
        self._segments: list[Json] = []
        self._warnings = self._pipeline.warnings
        self._warnings += withheld

    async def result(self) -> tuple[Json, Report]:
        evidence, pipeline = self._evidence, self._pipeline
        backend_chain = list(
            dict.fromkeys(each.name for each in self._resources.searcher.providers.choose(wants_answer=True))
        )
        if self._enrich_mimo and not self._resources.settings.mimo_api_key:
            self._warnings.append("`enrich_mimo` was ignored because MIMO_API_KEY is not set.")
        await pipeline.gather(self._gather)
        written = await self._written()
        result = written or await pipeline.extracts(self._query.text, DOSSIER_CHARS)
        if pipeline.stops:
            outcome = "The answer is incomplete." if written else "Synthesis failed, so the answer is a digest."
            self._warnings.append(" ".join([outcome, *pipeline.stops]))
        report = report_of(self._asked.text, result, evidence, pipeline.phrases, self._run)
        report.warnings, report.is_extract = list(dict.fromkeys(self._warnings + report.warnings)), not written
        return {
            **self._asked.echo(),
            "enrich_mimo": self._enrich_mimo,
            "answer": f"{result.text}\n\n{appendix(report)}",
            "sub_queries": [segment["sub_query"] for segment in self._segments],
            "segments": self._segments,
            "sources": [source.url for source in evidence.sources],
            "backend_chain": backend_chain,
            "checks": report.checks,
            "usage": report.usage,
            "warnings": report.warnings,
            "elapsed_s": self._run.elapsed_s,
        }, report

    async def _gather(self) -> None:
        model, planned = self._resources.model, await self._plan()
        await self._round(planned or stock_queries(self._query.text, self._run.started.year))
        if model and 0 < len(planned) < MAX_SUB_QUERIES and self._evidence.sources:
            await self._round(await follow_ups(self._query, self._segments, model, self._run))

    async def _plan(self) -> list[str]:
        if not self._resources.model:
            self._warnings.append(f"No model is configured. {HOW_TO_GET_A_MODEL} for a planned, written answer.")
            return []
        self._run.progress("Planning")
        try:
            return await plan(self._query, self._resources.model, self._run)
        except ApiError as error:
            self._warnings.append(
                f"Planning failed, so stock sub-queries were used. {self._resources.model.provider}: {error}"
            )
            return []

    async def _round(self, sub_queries: list[str]) -> None:
        branches = await gather(map(self._branch, sub_queries))
        rankings: list[list[Hit]] = []
        for text, (answer, extra) in zip(sub_queries, branches, strict=True):
            rankings.append(
                self._work.file_search(text, [Answer(answer.hits) if isinstance(answer, Answer) else answer])
            )
            segment: Json = {"sub_query": text, "answer": "", "sources": [], "backend": None, "error": None}
            if isinstance(answer, Answer):
                segment |= _summary(answer) | {"backend": answer.backend}
                self._warnings += [w for w in retired_model_warnings(self._resources.settings) if w in answer.warnings]
            else:
                segment["error"] = str(answer)
            if isinstance(extra, Answer):
                segment["mimo_extra"] = _summary(extra)
                self._evidence.add_leads(extra.hits)
                rankings.append(extra.hits)
            elif extra:
                self._warnings.append(f"MiMo added nothing to a sub-query. {extra}")
            self._segments.append(segment)
        urls = [hit.url for hit in self._work.unread(in_turn(rankings))]
        wanted = max(_FEWEST_PAGES_A_ROUND, _PAGES_A_SUB_QUERY * len(sub_queries), len(rankings))
        await self._work.read_all([*self._evidence.user_addresses.values(), *urls[:wanted]])

    async def _branch(self, text: str) -> tuple[Answer | ScoutkitError, Answer | ScoutkitError | None]:
        self._run.progress(f"Searching: {one_line(text, 120)}")
        answer = await self._ask(text)
        answered_by_mimo = isinstance(answer, Answer) and answer.backend == "mimo"
        enrich = self._enrich_mimo and self._resources.settings.mimo_api_key and not answered_by_mimo
        return answer, await self._ask(text, only="mimo") if enrich else None

    async def _ask(self, text: str, only: str = "") -> Answer | ScoutkitError:
        try:
            # Fast, because the pages are read here anyway.
            return await self._resources.searcher.ask(replace(self._query, text=text, fast=True), self._run, only=only)
        except ScoutkitError as error:
            return error

    async def _written(self) -> CheckedText | None:
        model, evidence = self._resources.model, self._evidence
        if model is None:
            return None
        text = _TASK.format(question=self._query.text) + self._query.place_remark
        task = WritingTask.from_all(
            text, " ".join([self._query.text, *evidence.queries]), model.answer_tokens(), evidence
        )
        return await self._pipeline.written(model, lambda: write(task, evidence, model, self._run))


def _summary(answer: Answer) -> Json:
    """A branch's own answer is not checked, so it goes out with no citations."""
    text = re.sub(r"(?m)^\[\d+\] .*\n?", "", answer.text) if answer.is_extract else answer.text
    return {
        "answer": one_line(without_citations(text), _SEGMENT_ANSWER_CHARS),
        "sources": [hit.url for hit in answer.hits[:_SEGMENT_SOURCES]],
    }
