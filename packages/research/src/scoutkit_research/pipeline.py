"""The one way from a question to a checked text: gather, write, check, mend. Whatever fails late, what was gathered
is returned."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError, UpstreamError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.gatherer import OUT_OF_TIME, OUT_OF_TOKENS, settle_for_snippets
from scoutkit_research.phrases import Phrases, phrases_for
from scoutkit_research.resources import Resources
from scoutkit_research.writing.checked_text import CheckedText
from scoutkit_research.writing.dossier import dossier
from scoutkit_research.writing.review import Review
from scoutkit_research.writing.writer import Draft

log = logging.getLogger(__name__)

# Shares of the deadline and the token budget; the rest is kept for writing and checking.
GATHERING_SHARE = 0.7
_WRITING_SHARE = 0.92


class Pipeline:
    """`stops` says why the work was cut short. `factor` widens a deadline and a budget that the user has not set."""

    def __init__(
        self, topic: str, evidence: Evidence, resources: Resources, run: Run, *, language: str = "", factor: int = 1
    ) -> None:
        settings, given = resources.settings, resources.settings.model_fields_set
        self.stops: list[str] = []
        self.warnings = list(resources.model.warnings) if resources.model else []
        self.phrases: Phrases = phrases_for(topic, language)
        self.tokens = settings.research_max_tokens * (1 if "research_max_tokens" in given else factor)
        self._seconds = settings.research_timeout_s * (1 if "research_timeout_s" in given else factor)
        self._topic = topic
        self._evidence = evidence
        self._resources = resources
        self._run = run
        self._began = asyncio.get_running_loop().time()

    async def gather(self, work: Callable[[], Awaitable[None]]) -> None:
        with self._keeping_the_evidence():
            try:
                async with self._until(GATHERING_SHARE):
                    await work()
            except TimeoutError:
                self.stops.append(OUT_OF_TIME)
                settle_for_snippets(self._evidence)
        if not self._evidence.sources:
            why = " ".join(self._evidence.gaps[:3]) or "The searches gave nothing that could be read."
            advice = "Reword the topic, or check the set-up."
            raise UpstreamError(" ".join(["No source was found, so nothing was written.", why, advice, *self.stops]))

    async def written(
        self,
        model: Chat,
        write: Callable[[], Awaitable[Draft]],
        *,
        so_far: Callable[[], Draft] | None = None,
        bullets: bool = False,
    ) -> CheckedText | None:
        """None if nothing usable was written. `so_far` gives the part that is done when writing fails midway."""
        with self._keeping_the_evidence():
            draft = await self._draft(model, write) or (so_far() if so_far else None)
            if not draft or not draft.text:
                return None
            result = await self._checked(draft, model, bullets)
            if not result.citations:
                self.stops.append("The model's report cited no source, so extracts are given in its place.")
                return None
            if draft.is_cut_off:
                self.stops.append("The report was cut off at the model's output limit.")
            return result
        return None

    async def extracts(self, question: str, room: int, *, bullets: bool = False) -> CheckedText:
        review = Review(self._topic, self._evidence, self.phrases, self._run)
        await review.take("")
        notes = (await review.result()).notes
        return await offload(partial(dossier, bullets=bullets), self._evidence, question, notes, room)

    async def _draft(self, model: Chat, write: Callable[[], Awaitable[Draft]]) -> Draft | None:
        if self._run.spend.tokens >= self.tokens:
            self.stops.append(OUT_OF_TOKENS)
            return None
        self._run.progress("Writing")
        try:
            async with self._until(_WRITING_SHARE):
                return await write()
        except (ApiError, TimeoutError) as error:
            why = f"{model.provider}: {error}" if isinstance(error, ApiError) else OUT_OF_TIME
            self.stops += ["The report could not be written.", why]
            return None

    async def _checked(self, draft: Draft, model: Chat, bullets: bool) -> CheckedText:
        self.phrases = phrases_for(draft.text)
        review, judge = Review(self._topic, self._evidence, self.phrases, self._run), self._resources.judge
        await review.take(draft.text, bullets=bullets)
        try:
            async with self._until(1):
                await review.judge(judge)
                await review.mend(model, judge)
        except TimeoutError:
            self.warnings.append("Time ran out, so some claims were checked by code alone, or not corrected.")
        result = await review.result()
        result.title = draft.title
        return result

    @contextmanager
    def _keeping_the_evidence(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            if not self._evidence.sources:
                raise
            log.exception("research hit an unexpected fault")
            self.stops.append("Scoutkit hit a fault of its own; its log has the details.")

    def _until(self, share: float) -> asyncio.Timeout:
        return asyncio.timeout_at(self._began + share * self._seconds)
