"""Gathering in depth: a plan, one researcher a section, and further rounds after what is thin or disputed."""

import re
from dataclasses import dataclass, replace

from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.passages import bm25_scores
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.evidence.conflicts import find_disagreements
from scoutkit_research.evidence.sources import Note
from scoutkit_research.gathering.agent import Brief
from scoutkit_research.gathering.plans import Plan, Question, Section, make_plan
from scoutkit_research.gathering.team import Assignment, Team

_ENOUGH_SOURCES = 2
_FIRST_ROUND_SHARE = 0.7
_TURNS_A_LATER_ROUND = 5
_LABEL = re.compile(r"\W*(Q\d+)\b[\s:.-]*", re.IGNORECASE)
_FILING = "Give each note the label of its question as its `topic`, such as Q1."


@dataclass(frozen=True)
class Depth:
    sections: range
    pages: int
    later_rounds: int
    time_factor: int  # by which the default deadline and token budget grow


DEPTHS = {"deep": Depth(range(3, 5), 40, 1, 2), "exhaustive": Depth(range(5, 7), 100, 2, 4)}


class BySection:
    def __init__(self, team: Team, brief: Brief, depth: Depth, run: Run) -> None:
        self.plan = Plan("", [])
        self._team = team
        self._brief = brief
        self._depth = depth
        self._run = run

    async def gather(self, model: Chat, tokens: int) -> None:
        team, depth = self._team, self._depth
        earlier = list(team.evidence.sources)
        self.plan = await self._planned(model)
        most_pages, most_tokens = len(earlier) + depth.pages, self._run.spend.tokens + tokens
        wanted = [(section, section.questions) for section in self.plan.sections]
        for number in range(depth.later_rounds + 1):
            share = _FIRST_ROUND_SHARE if not number else 1 / (depth.later_rounds + 1 - number)
            pages = int((most_pages - len(team.evidence.sources)) * share) // len(wanted) // len(team.fields)
            noted = len(team.evidence.notes)
            assignments = [self._assignment(number, section, questions, max(1, pages)) for section, questions in wanted]
            self._show()
            try:
                left = most_tokens - self._run.spend.tokens
                await team.research(assignments, int(left * share), team.evidence.sources[:] if number else earlier)
            finally:
                for (section, questions), assignment in zip(wanted, assignments, strict=True):
                    section.sources = list(dict.fromkeys(section.sources + assignment.sources))
                    _file_notes(assignment.notes, questions)
            wanted = await self._still_open()
            if (
                not wanted
                or len(team.evidence.notes) == noted
                or team.stops
                or len(team.evidence.sources) >= most_pages
            ):
                break
        self._show()

    def finish(self) -> None:
        """Names what stayed unanswered, and gives the notes their sections' titles in place of labels."""
        evidence = self._team.evidence
        evidence.unanswered = [question.text for question in self.plan.questions if not question.notes]
        titles = {(note.source, note.finding): each.title for each in self.plan.sections for note in each.notes}
        evidence.notes = [
            replace(note, topic=titles.get((note.source, note.finding), note.topic)) for note in evidence.notes
        ]

    async def _planned(self, model: Chat) -> Plan:
        brief = self._brief
        self._run.progress("Planning")
        # The plan's questions become searches, so the planner sees private documents only if nothing else is searched.
        scout = self._team.gatherer(
            min(self._team.fields, key=lambda place: place.is_private), self._run.child("scout")
        )
        [hits] = await scout.search_all([one_line(brief.topic, 300)])
        scouted = "\n\n".join(f"{hit.title}\n{one_line(hit.snippet, 300)}" for hit in hits)
        task = f"Topic: {brief.topic}\n\n{brief.language_rule}\n\n{brief.guidance}\n\n{brief.details}".strip()
        try:
            plan = await make_plan(task, scouted, self._depth.sections, model, self._run)
        except ApiError as error:
            self._team.warnings.append(f"Planning failed, so the topic was taken whole. {model.provider}: {error}")
            return Plan("", [Section(one_line(brief.topic, 80), [Question("Q1", one_line(brief.topic, 300))])])
        self._run.progress(f"Plan: {'; '.join(section.title for section in plan.sections)}")
        return plan

    def _assignment(self, number: int, section: Section, questions: list[Question], pages: int) -> Assignment:
        others = "; ".join(each.title for each in self.plan.sections if each is not section)
        lines = [
            f'Your part is "{section.title}".' + (f" Others cover: {others}." if others else ""),
            "Find further, independent sources for these, and settle where sources differ:"
            if number
            else "Answer these, and look once for the contrary view:",
            *(f"{question.label}: {question.text}" for question in questions),
            _FILING,
        ]
        brief = replace(
            self._brief,
            details="\n".join(filter(None, [self._brief.details, *lines])),
            most_pages=pages,
            searched_for=" ".join(question.text for question in questions),
            max_turns=min(self._brief.max_turns, _TURNS_A_LATER_ROUND) if number else self._brief.max_turns,
            tells_of_turn_limit=not number,
        )
        return Assignment(f"{number}/{self.plan.sections.index(section)}", one_line(section.title, 40), brief)

    async def _still_open(self) -> list[tuple[Section, list[Question]]]:
        async def is_open(question: Question) -> bool:
            said = [(note.source, note.quote) for note in question.notes]
            # One of the user's own documents settles a question about that document.
            is_settled = self._independent(question) >= _ENOUGH_SOURCES or any(
                is_local(n.source_url) for n in question.notes
            )
            return not is_settled or bool(await offload(find_disagreements, said, self._team.evidence))

        found = [(each, [asked for asked in each.questions if await is_open(asked)]) for each in self.plan.sections]
        return [(section, questions) for section, questions in found if questions]

    def _independent(self, question: Question) -> int:
        return len({self._team.evidence.original_of(note.source) for note in question.notes})

    def _show(self) -> None:
        lines = [f"Plan: {self.plan.title}"]
        for section in self.plan.sections:
            lines.append(f"- {section.title}")
            lines += [f"  - {each.text} (sources so far: {self._independent(each)})" for each in section.questions]
        self._run.show_findings("\n".join(lines))


def _file_notes(notes: list[Note], questions: list[Question]) -> None:
    """Under the question whose label a note bears, or else the one whose words are nearest."""
    for note in notes:
        label = _LABEL.match(note.topic)
        named = [question for question in questions if label and question.label == label[1].upper()]
        scores = bm25_scores(f"{note.topic} {note.finding}", [question.text for question in questions])
        (named or [questions[scores.index(max(scores))]])[0].notes.append(note)
