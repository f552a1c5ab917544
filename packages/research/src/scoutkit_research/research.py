"""One research run, from topic to checked report. Whatever fails late, what was gathered is returned."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from scoutkit.errors import ApiError, UpstreamError
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit_research.agent import Agent
from scoutkit_research.checks.review import Review, review
from scoutkit_research.digest import digest_of
from scoutkit_research.explorer import explore
from scoutkit_research.fieldwork import OUT_OF_TIME, OUT_OF_TOKENS, Fieldwork
from scoutkit_research.report import Report, report_of
from scoutkit_research.request import Request
from scoutkit_research.resources import Resources
from scoutkit_research.saving import save_report
from scoutkit_research.skills import load_skill
from scoutkit_research.writer import Commission, write

log = logging.getLogger(__name__)

# Shares of the deadline and the token budget; the rest is kept for writing and checking.
_GATHERING_SHARE = 0.7
_WRITING_SHARE = 0.92
_REPORT_TOKENS = 16_000
_LEADS_READ_FOR_THE_MODEL = 5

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
    def __init__(self, request: Request, web: Resources, run: Run) -> None:
        self._request = request
        self._web = web
        self._run = run
        self._work = Fieldwork(web, f"{request.topic}\n{request.instructions}", run)
        self._evidence = self._work.evidence
        self._began = asyncio.get_running_loop().time()
        self._stops: list[str] = []
        self._warnings = list(web.model.warnings) if web.model else []
        self._turns_used = 0
        self._can_write = True
        skill = load_skill(request.skill, web.settings.scoutkit_home).text if request.skill.strip() else ""
        self._guidance = f"{skill}\n\n{request.instructions}".strip()

    async def report(self) -> Report:
        request, evidence, model = self._request, self._evidence, self._web.model
        if not evidence.user_addresses:
            self._web.searcher.providers.choose(
                wants_answer=False
            )  # fail for want of a search key before paying a model
        with self._keeping_the_notes():
            await self._gather(model)
        if not evidence.sources:
            raise UpstreamError(" ".join([str(self._work.no_sources()), *self._stops]))
        written = None
        with self._keeping_the_notes():
            written = await self._write(model) if model and self._can_write else None
        if not model:
            self._warnings.append(f"No model is configured. {HOW_TO_GET_A_MODEL} for a written report.")
        result = written or await self._digest()
        report = replace(
            report_of(request.topic, result, evidence, self._run),
            format=request.format,
            turns_used=self._turns_used,
            is_extract=written is None,
            incomplete=" ".join(dict.fromkeys(self._stops)),
            warnings=self._warnings + result.warnings,
        )
        if request.save:
            await save_report(report, self._web.settings.scoutkit_home, self._run)
        return report

    @contextmanager
    def _keeping_the_notes(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            if not self._evidence.sources:
                raise
            log.exception("research hit an unexpected fault")
            self._stops.append("Scoutkit hit a fault of its own; its log has the details.")

    def _until(self, share: float) -> asyncio.Timeout:
        return asyncio.timeout_at(self._began + share * self._web.settings.research_timeout_s)

    async def _gather(self, model: Chat | None) -> None:
        try:
            async with self._until(_GATHERING_SHARE):
                if model:
                    await self._let_model_gather(model)
                if not self._evidence.sources and self._evidence.leads:
                    leads = self._work.unread(self._evidence.leads.values()) or list(self._evidence.leads.values())
                    await self._work.read_all(hit.url for hit in leads[:_LEADS_READ_FOR_THE_MODEL])
                elif not self._evidence.sources and not self._work.queries:
                    await explore(self._request.topic, self._work)
        except TimeoutError:
            self._stops.append(OUT_OF_TIME)
            self._work.settle_for_snippets()

    async def _let_model_gather(self, model: Chat) -> None:
        budget = int(self._web.settings.research_max_tokens * _GATHERING_SHARE)
        agent = Agent(model, self._work, self._request, self._guidance, budget)
        try:
            if stop := await agent.gather():
                self._stops.append(stop)
        except ApiError as error:
            if agent.turns_used:
                self._stops.append(f"The model failed in turn {agent.turns_used + 1}. {model.provider}: {error}")
                self._can_write = error.fault not in ("key", "credit")
            elif error.refuses_tools:
                self._warnings.append(f"The model cannot use tools. {model.provider}: {error}")
            else:
                raise UpstreamError(f"The model {model.model} did not answer. {model.provider}: {error}") from None
        finally:
            self._turns_used = agent.turns_used
        if not self._work.queries and not self._evidence.sources:
            self._warnings.append("The model made no search, so Scoutkit chose the searches and pages itself.")

    async def _write(self, model: Chat) -> Review | None:
        request = self._request
        if self._run.spend.tokens >= self._web.settings.research_max_tokens:
            self._stops.append(OUT_OF_TOKENS)
            return None
        task = f"Topic: {request.topic}\n\n{_SHAPES[request.format]} {request.language_rule}\n\n{self._guidance}"
        commission = Commission(task.strip(), self._query(), _REPORT_TOKENS)
        try:
            async with self._until(_WRITING_SHARE):
                draft = await write(commission, self._evidence, model, self._run)
        except (ApiError, TimeoutError) as error:
            why = f"{model.provider}: {error}" if isinstance(error, ApiError) else OUT_OF_TIME
            self._stops += ["The report could not be written.", why]
            return None
        result = await self._review(draft.text, model)
        if not result.citations:
            self._stops.append("The model's report cited no source, so extracts are given in its place.")
            return None
        if draft.is_cut_off:
            self._stops.append("The report was cut off at the model's output limit.")
        return result

    async def _review(self, text: str, judge: Chat | None) -> Review:
        bullets = self._request.format == "bullet"
        with suppress(TimeoutError):
            async with self._until(1):
                return await review(text, self._request.topic, self._evidence, judge, self._run, bullets=bullets)
        self._warnings.append("Time ran out, so the claims were checked by code alone.")
        return await review(text, self._request.topic, self._evidence, None, self._run, bullets=bullets)

    async def _digest(self) -> Review:
        notes = (
            (await review("", self._request.topic, self._evidence, None, self._run)).notes
            if self._evidence.notes
            else []
        )
        bullets = self._request.format == "bullet"
        return await asyncio.to_thread(digest_of, self._evidence, self._query(), notes, bullets=bullets)

    def _query(self) -> str:
        return " ".join([self._request.topic, *self._work.queries])
