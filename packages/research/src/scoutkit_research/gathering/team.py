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
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.gathering.agent import Agent, Brief
from scoutkit_research.gathering.agent_tools import PAGE_CHARS, listed
from scoutkit_research.gathering.by_queries import read_for
from scoutkit_research.gathering.gatherer import Gatherer, in_turn
from scoutkit_research.outside_text import quoted
from scoutkit_research.planning.plans import Plan
from scoutkit_research.planning.scopes import Scope
from scoutkit_research.select import select

_LEADS_READ_FOR_THE_MODEL = 5
_LEADS_SHOWN = 30
_KNOWN_CHARS = 12_000


@dataclass
class Assignment:
    """`notes` and `sources` are filled in, with their numbers in the team's evidence."""

    name: str
    label: str
    brief: Brief
    notes: list[Note] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


class Team:
    def __init__(self, evidence: Evidence, plan: Plan, model: Chat | None, run: Run) -> None:
        self.evidence = evidence
        self.plan = plan
        self._model = model
        self._run = run

    async def research(self, assignments: Sequence[Assignment], tokens: int, known: Sequence[Source] = ()) -> None:
        """One researcher for each assignment and scope, who may start from the `known` sources. They share `tokens`."""
        posts = [(each, scope) for each in assignments for scope in self.plan.scopes]
        is_alone = len(posts) == 1 and not posts[0][0].name
        gatherers = [
            self._gatherer(scope, self._run if is_alone else self._own_run(each, scope), known) for each, scope in posts
        ]
        try:
            failures = await gather(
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
        # Only now is it known whether the model failed one researcher or all of them.
        if (model := self._model) and (error := next(filter(None, failures), None)):
            if not self.evidence.turns_used and not self.evidence.sources:
                raise UpstreamError(f"The model {model.model} did not answer. {model.provider}: {error}")
            self._note_failure(model, 1, error)

    def _gatherer(self, scope: Scope, run: Run, known: Sequence[Source]) -> Gatherer:
        own = [source for source in known if is_local(source.url) == scope.is_private]
        return Gatherer(Evidence(scope.user_addresses, own), scope.searched, scope.readable, self.plan.filters, run)

    def _own_run(self, assignment: Assignment, scope: Scope) -> Run:
        label = " ".join(filter(None, (assignment.label, "(documents)" * scope.is_private)))
        # A plan has its own account of what is known so far.
        return self._run.child(
            f"{assignment.name}/{scope.is_private}", label, (lambda _: None) if assignment.name else None
        )

    async def _work(self, work: Gatherer, brief: Brief, tokens: int) -> ApiError | None:
        """Gives the model's error if it failed before anything was found."""
        evidence = work.evidence
        pages = brief.most_pages or self.plan.size.pages // len(self.plan.scopes)
        if not self._model:
            await read_for(brief.question, brief.queries, work, pages)
            return None
        await work.read_all(filter(is_local, evidence.user_addresses.values()))
        known = len(evidence.sources)
        try:
            if await self._let_model_gather(self._model, work, brief, tokens) and known:
                return None
        except ApiError as error:
            return error
        if len(evidence.sources) == known and evidence.leads:
            leads = work.unread(evidence.leads.values()) or list(evidence.leads.values())
            await work.read_all(hit.url for hit in leads[:_LEADS_READ_FOR_THE_MODEL])
        elif len(evidence.sources) == known and not evidence.queries:
            self.plan.warnings.append("The model made no search, so Scoutkit chose the searches and pages itself.")
            await read_for(brief.question, (), work, pages)
        return None

    async def _let_model_gather(self, model: Chat, work: Gatherer, brief: Brief, tokens: int) -> bool:
        """Whether the model took a turn."""
        agent = Agent(model, work, await _with_what_is_known(brief, work), work.run.spend.tokens + tokens)
        try:
            if stop := await agent.gather():
                self.plan.budget.stops += (
                    [stop] if brief.tells_of_turn_limit or agent.turns_used < brief.max_turns else []
                )
        except ApiError as error:
            if agent.turns_used or self.evidence.sources or (self.evidence.turns_used and not error.refuses_tools):
                self._note_failure(model, agent.turns_used + 1, error)
            elif error.refuses_tools:
                self.plan.warnings.append(f"The model cannot use tools. {model.provider}: {error}")
            else:
                raise
        finally:
            self.evidence.turns_used += agent.turns_used
        return agent.turns_used > 0

    def _note_failure(self, model: Chat, turn: int, error: ApiError) -> None:
        self.plan.budget.stops.append(f"The model failed in turn {turn}. {model.provider}: {error}")
        self.evidence.model_is_refused |= error.fault in ("key", "credit")


async def _with_what_is_known(brief: Brief, work: Gatherer) -> Brief:
    """The caller's queries are run first, so that the model's first turn can already read."""
    details, sources = [brief.details], work.evidence.sources
    if hits := in_turn(await work.search_all(list(brief.queries)))[:_LEADS_SHOWN]:
        details.append(f"These searches are done: {'; '.join(brief.queries)}. They found:\n{listed(hits, PAGE_CHARS)}")
    if sources:
        found = await offload(select, sources, [*brief.queries, brief.question], _KNOWN_CHARS)
        # A file that the user named is shown from its start, even if it has no word of the question.
        named = work.evidence.user_addresses.values()
        passages = [(each, found.of(each) or each.passages[: 2 * (each.url in named)]) for each in sources]
        parts = [f"From {source.url}\n{labelled(own)}" for source, own in passages if own]
        parts.append("Read already:\n" + "\n".join(f"{each.title} URL: {each.url}" for each in sources))
        advice = "These pages are read already, and reading one again is free. Search only for what they lack."
        details.append("\n".join([advice, quoted("\n\n".join(parts))]))
    return replace(brief, details="\n\n".join(filter(None, details)))
