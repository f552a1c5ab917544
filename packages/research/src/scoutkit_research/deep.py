"""Deep search: several searches at once, their pages read, and one answer checked against those pages."""

import asyncio
import re
from dataclasses import replace
from itertools import chain, zip_longest

from scoutkit.api.vendors import retired_model_warnings
from scoutkit.concurrency import gather
from scoutkit.errors import ApiError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.links import page_identity
from scoutkit_research.checks.review import Review, review, without_citations
from scoutkit_research.digest import digest_of
from scoutkit_research.fieldwork import OUT_OF_TIME, Fieldwork
from scoutkit_research.planning import MAX_SUB_QUERIES, follow_ups, plan, stock_queries
from scoutkit_research.report import Report, appendix, report_of
from scoutkit_research.resources import Resources
from scoutkit_research.writer import Commission, write
from scoutkit_search import Answer, Hit
from scoutkit_search.query import Query

_PAGES_A_SUB_QUERY = 2
_FEWEST_PAGES_A_ROUND = 6
_SEGMENT_ANSWER_CHARS = 1500
_SEGMENT_SOURCES = 10
_TASK = (
    "Question: {question}\n\nAnswer it fully but without padding, in the language of the question. Start with the "
    "direct answer. Cross-check the sources: say which facts several of them confirm and where they differ."
)


class DeepSearch:
    def __init__(self, query: Query, enrich_mimo: bool, web: Resources, run: Run) -> None:
        self._query = query
        self._enrich_mimo = enrich_mimo
        self._web = web
        self._run = run
        self._work = Fieldwork(web, query.text, run)
        self._segments: list[Json] = []
        self._warnings = list(web.model.warnings) if web.model else []

    async def result(self) -> tuple[Json, Report]:
        web, evidence = self._web, self._work.evidence
        backend_chain = list(
            dict.fromkeys(provider.name for provider in web.searcher.providers.choose(wants_answer=True))
        )
        if self._enrich_mimo and not web.settings.mimo_api_key:
            self._warnings.append("`enrich_mimo` was ignored because MIMO_API_KEY is not set.")
        written = None
        try:
            async with asyncio.timeout(web.settings.research_timeout_s):
                await self._gather()
                written = await self._written() if evidence.sources else None
        except TimeoutError:
            evidence.add_gap(OUT_OF_TIME)
            self._warnings.append("The answer is incomplete: time ran out, so it is a digest.")
            self._work.settle_for_snippets()
        if not evidence.sources:
            raise self._work.no_sources()
        result = written or await asyncio.to_thread(digest_of, evidence, self._passage_query(), [])
        report = report_of(self._query.text, result, evidence, self._run)
        report.warnings = list(dict.fromkeys(self._warnings + report.warnings))
        return {
            **self._query.echo(),
            "enrich_mimo": self._enrich_mimo,
            "answer": f"{result.text}\n\n{appendix(evidence.sources, report.checks)}",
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
        model, planned = self._web.model, await self._plan()
        await self._round(planned or stock_queries(self._query.text, self._run.started.year))
        if model and 0 < len(planned) < MAX_SUB_QUERIES and self._work.evidence.sources:
            await self._round(await follow_ups(self._query, self._segments, model, self._run))

    async def _plan(self) -> list[str]:
        if not self._web.model:
            self._warnings.append(f"No model is configured. {HOW_TO_GET_A_MODEL} for a planned, written answer.")
            return []
        self._run.progress("Planning")
        try:
            return await plan(self._query, self._web.model, self._run)
        except ApiError as error:
            self._warnings.append(
                f"Planning failed, so stock sub-queries were used. {self._web.model.provider}: {error}"
            )
            return []

    async def _round(self, sub_queries: list[str]) -> None:
        branches = await gather(map(self._branch, sub_queries))
        rankings: list[list[Hit]] = []
        for text, (answer, extra) in zip(sub_queries, branches, strict=True):
            rankings.append(self._work.file_search(text, answer.hits if isinstance(answer, Answer) else answer))
            segment: Json = {"sub_query": text, "answer": "", "sources": [], "backend": None, "error": None}
            if isinstance(answer, Answer):
                segment |= _summary(answer) | {"backend": answer.backend}
                self._warnings += [w for w in retired_model_warnings(self._web.settings) if w in answer.warnings]
            else:
                segment["error"] = str(answer)
            if isinstance(extra, Answer):
                segment["mimo_extra"] = _summary(extra)
                self._work.evidence.add_leads(extra.hits)
                rankings.append(extra.hits)
            elif extra:
                self._warnings.append(f"MiMo added nothing to a sub-query. {extra}")
            self._segments.append(segment)
        # Every branch's best page comes before any branch's second.
        by_rank = self._work.unread(filter(None, chain.from_iterable(zip_longest(*rankings))))
        urls = list({page_identity(hit.url): hit.url for hit in by_rank}.values())
        wanted = max(_FEWEST_PAGES_A_ROUND, _PAGES_A_SUB_QUERY * len(sub_queries), len(rankings))
        await self._work.read_all([*self._work.evidence.user_addresses.values(), *urls[:wanted]])

    async def _branch(self, text: str) -> tuple[Answer | ScoutkitError, Answer | ScoutkitError | None]:
        self._run.progress(f"Searching: {one_line(text, 120)}")
        answer = await self._ask(text)
        answered_by_mimo = isinstance(answer, Answer) and answer.backend == "mimo"
        enrich = self._enrich_mimo and self._web.settings.mimo_api_key and not answered_by_mimo
        return answer, await self._ask(text, only="mimo") if enrich else None

    async def _ask(self, text: str, only: str = "") -> Answer | ScoutkitError:
        try:
            # Fast, because the pages are read here anyway.
            return await self._web.searcher.ask(replace(self._query, text=text, fast=True), self._run, only=only)
        except ScoutkitError as error:
            return error

    async def _written(self) -> Review | None:
        model, evidence = self._web.model, self._work.evidence
        if model is None:
            return None
        task = _TASK.format(question=self._query.text) + self._query.place_remark
        try:
            commission = Commission(task, self._passage_query(), model.answer_tokens())
            draft = await write(commission, evidence, model, self._run)
        except ApiError as error:
            self._warnings.append(f"Synthesis failed, so the answer is a digest. {model.provider}: {error}")
            return None
        result = await review(draft.text, self._query.text, evidence, model, self._run)
        if not result.citations:
            self._warnings.append("The model's answer cited no source, so a digest is given in its place.")
            return None
        if draft.is_cut_off:
            self._warnings.append("The answer is incomplete: it was cut off at the model's output limit.")
        return result

    def _passage_query(self) -> str:
        return " ".join([self._query.text, *self._work.queries])


def _summary(answer: Answer) -> Json:
    """A branch's own answer is not checked, so it goes out with no citations."""
    text = re.sub(r"(?m)^\[\d+\] .*\n?", "", answer.text) if answer.is_extract else answer.text
    return {
        "answer": one_line(without_citations(text), _SEGMENT_ANSWER_CHARS),
        "sources": [hit.url for hit in answer.hits[:_SEGMENT_SOURCES]],
    }
