"""Runs researchers side by side. Each has evidence of its own, which is merged in a fixed order when they end.

That keeps source numbers the same on a replay, and keeps private documents from whoever searches the web.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scoutkit.concurrency import gather
from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError, UpstreamError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit.text.passages import labelled
from scoutkit_research.corpora.corpus import Corpus, is_local
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.agent import Agent, Brief
from scoutkit_research.gathering.gatherer import Gatherer
from scoutkit_research.gathering.keyless import explore
from scoutkit_research.outside_text import quoted
from scoutkit_search.query import Query

_LEADS_READ_FOR_THE_MODEL = 5
_KEYLESS_PAGES = 10
_KNOWN_CHARS = 12_000


@dataclass(frozen=True)
class Field:
    """Where one researcher works: in public places or in private ones, never both."""

    is_private: bool
    searched: Sequence[Corpus]
    readable: Sequence[Corpus]
    user_addresses: Sequence[str]


@dataclass
class Assignment:
    """`notes` and `sources` are filled in, with their numbers in the team's evidence."""

    name: str
    label: str
    brief: Brief
    notes: list[Note] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


class Team:
    def __init__(
        self, evidence: Evidence, fields: Sequence[Field], filters: Query, model: Chat | None, run: Run
    ) -> None:
        self.evidence = evidence
        self.fields = fields
        self.stops: list[str] = []
        self.warnings: list[str] = []
        self.turns_used = 0
        self.can_write = True
        self._filters = filters
        self._model = model
        self._run = run

    def gatherer(self, place: Field, run: Run, known: Sequence[Source] = ()) -> Gatherer:
        own = [source for source in known if is_local(source.url) == place.is_private]
        return Gatherer(Evidence(place.user_addresses, own), place.searched, place.readable, self._filters, run)

    async def research(self, assignments: Sequence[Assignment], tokens: int, known: Sequence[Source] = ()) -> None:
        """One researcher for each assignment and field, who may start from the `known` sources. They share `tokens`."""
        posts = [(each, place) for each in assignments for place in self.fields]
        is_alone = len(posts) == 1 and not posts[0][0].name
        gatherers = [
            self.gatherer(place, self._run if is_alone else self._own_run(each, place), known) for each, place in posts
        ]
        try:
            await gather(
                self._work(work, each.brief, tokens // len(posts))
                for (each, _), work in zip(posts, gatherers, strict=True)
            )
        finally:
            for (assignment, _), work in zip(posts, gatherers, strict=True):
                numbers, found = self.evidence.merge(work.evidence), work.evidence
                assignment.notes += [replace(note, source=numbers[note.source]) for note in found.notes]
                old = {source.url for source in known}
                used = (each.number for each in found.sources if each.url not in old or each.number in found.asked)
                assignment.sources += [numbers[number] for number in used]

    def _own_run(self, assignment: Assignment, place: Field) -> Run:
        label = " ".join(filter(None, (assignment.label, "(documents)" * place.is_private)))
        # A plan has its own account of what is known so far.
        return self._run.child(
            f"{assignment.name}/{place.is_private}", label, (lambda _: None) if assignment.name else None
        )

    async def _work(self, work: Gatherer, brief: Brief, tokens: int) -> None:
        evidence = work.evidence
        if self._model:
            await work.read_all(filter(is_local, evidence.user_addresses.values()))
        known = len(evidence.sources)
        if self._model and await self._let_model_gather(self._model, work, brief, tokens) and known:
            return
        if len(evidence.sources) == known and evidence.leads:
            leads = work.unread(evidence.leads.values()) or list(evidence.leads.values())
            await work.read_all(hit.url for hit in leads[:_LEADS_READ_FOR_THE_MODEL])
        elif len(evidence.sources) == known and not evidence.queries:
            if self._model:
                self.warnings.append("The model made no search, so Scoutkit chose the searches and pages itself.")
            await explore(brief.searched_for or brief.topic, work, brief.most_pages or _KEYLESS_PAGES)

    async def _let_model_gather(self, model: Chat, work: Gatherer, brief: Brief, tokens: int) -> bool:
        """Whether the model took a turn."""
        agent = Agent(model, work, await _with_what_is_known(brief, work.evidence), work.run.spend.tokens + tokens)
        try:
            if stop := await agent.gather():
                self.stops += [stop] if brief.tells_of_turn_limit or agent.turns_used < brief.max_turns else []
        except ApiError as error:
            if agent.turns_used or self.evidence.sources or (self.turns_used and not error.refuses_tools):
                self.stops.append(f"The model failed in turn {agent.turns_used + 1}. {model.provider}: {error}")
                self.can_write = error.fault not in ("key", "credit")
            elif error.refuses_tools:
                self.warnings.append(f"The model cannot use tools. {model.provider}: {error}")
            else:
                raise UpstreamError(f"The model {model.model} did not answer. {model.provider}: {error}") from None
        finally:
            self.turns_used += agent.turns_used
        return agent.turns_used > 0


async def _with_what_is_known(brief: Brief, evidence: Evidence) -> Brief:
    details = [brief.details]
    if evidence.sources:
        advice = "These pages are read already, and reading one again is free. Search only for what they lack."
        details.append(f"{advice}\n{quoted(await offload(_known, brief.searched_for or brief.topic, evidence))}")
    return replace(brief, details="\n\n".join(filter(None, details)))


def _known(query: str, evidence: Evidence) -> str:
    best = [(passage, source) for source in evidence.sources for passage in source.passages.ranked(query)[:2]]
    parts, room = [], _KNOWN_CHARS
    for passage, source in sorted(best, key=lambda pair: -pair[0].score):
        if (passage.score or source.url in evidence.user_addresses.values()) and (
            room := room - len(passage.shown)
        ) >= 0:
            parts.append(f"From {source.url}\n{labelled([passage])}")
    return "\n\n".join(
        [*parts, "Read already:\n" + "\n".join(f"{each.title} URL: {each.url}" for each in evidence.sources)]
    )
