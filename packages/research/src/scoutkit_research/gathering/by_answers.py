"""Gathering for a deep search: each sub-query goes to a provider that answers it, and the pages are read too."""

import re
from dataclasses import replace

from scoutkit.api.vendors import retired_model_warnings
from scoutkit.concurrency import gather
from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_checks.drafts.numbering import without_citations
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.gatherer import Gatherer, in_turn
from scoutkit_research.planning.plans import Plan
from scoutkit_research.planning.sub_queries import MAX_SUB_QUERIES, follow_ups
from scoutkit_search import Answer, Hit

_PAGES_A_SUB_QUERY = 2
_FEWEST_PAGES_A_ROUND = 6
_SEGMENT_ANSWER_CHARS = 1500
_SEGMENT_SOURCES = 10


class ByAnswers:
    def __init__(self, plan: Plan, evidence: Evidence, deps: Deps, run: Run) -> None:
        [scope] = plan.scopes
        evidence.allow(scope.user_addresses)
        self._plan = plan
        self._evidence = evidence
        self._deps = deps
        self._run = run
        self._work = Gatherer(evidence, scope.searched, scope.readable, plan.filters, run)

    async def gather(self) -> None:
        plan, evidence, model = self._plan, self._evidence, self._deps.model
        await self._round(plan.queries)
        if model and len(plan.queries) < MAX_SUB_QUERIES and plan.question not in plan.queries and evidence.sources:
            await self._round(await follow_ups(plan.filters, evidence.segments, model, self._run))

    async def _round(self, sub_queries: list[str]) -> None:
        rankings: list[list[Hit]] = []
        for text, (answer, extra) in zip(sub_queries, await gather(map(self._branch, sub_queries)), strict=True):
            rankings.append(
                self._work.file_search(text, [Answer(answer.hits) if isinstance(answer, Answer) else answer])
            )
            segment: Json = {"sub_query": text, "answer": "", "sources": [], "backend": None, "error": None}
            if isinstance(answer, Answer):
                segment |= _summary(answer) | {"backend": answer.backend}
                self._plan.warnings += [w for w in retired_model_warnings(self._deps.settings) if w in answer.warnings]
            else:
                segment["error"] = str(answer)
            if isinstance(extra, Answer):
                segment["mimo_extra"] = _summary(extra)
                self._evidence.add_leads(extra.hits)
                rankings.append(extra.hits)
            elif extra:
                self._plan.warnings.append(f"MiMo added nothing to a sub-query. {extra}")
            self._evidence.segments.append(segment)
        urls = [hit.url for hit in self._work.unread(in_turn(rankings))]
        wanted = max(_FEWEST_PAGES_A_ROUND, _PAGES_A_SUB_QUERY * len(sub_queries), len(rankings))
        await self._work.read_all([*self._evidence.user_addresses.values(), *urls[:wanted]])

    async def _branch(self, text: str) -> tuple[Answer | ScoutkitError, Answer | ScoutkitError | None]:
        self._run.progress(f"Searching: {one_line(text, 120)}")
        answer = await self._ask(text)
        answered_by_mimo = isinstance(answer, Answer) and answer.backend == "mimo"
        enrich = self._plan.enrich_mimo and self._deps.settings.mimo_api_key and not answered_by_mimo
        return answer, await self._ask(text, only="mimo") if enrich else None

    async def _ask(self, text: str, only: str = "") -> Answer | ScoutkitError:
        try:
            # Fast, because the pages are read here anyway.
            return await self._deps.searcher.ask(
                replace(self._plan.filters, text=text, fast=True), self._run, only=only
            )
        except ScoutkitError as error:
            return error


def _summary(answer: Answer) -> Json:
    """A branch's own answer is not checked, so it goes out with no citations."""
    text = re.sub(r"(?m)^\[\d+\] .*\n?", "", answer.text) if answer.is_extract else answer.text
    return {
        "answer": one_line(without_citations(text), _SEGMENT_ANSWER_CHARS),
        "sources": [hit.url for hit in answer.hits[:_SEGMENT_SOURCES]],
    }
