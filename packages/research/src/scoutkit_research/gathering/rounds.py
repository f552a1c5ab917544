"""Gathering in depth: one researcher a section, and further rounds for the questions that too few sources answer."""

import re
from dataclasses import replace

from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.ranking import bm25_scores
from scoutkit_research.corpora.corpus import is_local
from scoutkit_research.evidence.sources import Note
from scoutkit_research.gathering.agent import Brief
from scoutkit_research.gathering.team import Assignment, Team
from scoutkit_research.planning.outline import Outline, Question, Section
from scoutkit_research.planning.plans import Size

_ENOUGH_SOURCES = 2
_FIRST_ROUND_SHARE = 0.7
_TURNS_A_LATER_ROUND = 5
_LABEL = re.compile(r"\W*(Q\d+)\b[\s:.-]*", re.IGNORECASE)
_FILING = "Give each note the label of its question as its `topic`, such as Q1."


class Rounds:
    def __init__(self, team: Team, brief: Brief, outline: Outline, size: Size, run: Run) -> None:
        self._team = team
        self._brief = brief
        self._outline = outline
        self._size = size
        self._run = run

    async def gather(self, tokens: int) -> None:
        try:
            await self._rounds(tokens)
        finally:
            self._finish()

    async def _rounds(self, tokens: int) -> None:
        team, size = self._team, self._size
        earlier = list(team.evidence.sources)
        most_pages, most_tokens = len(earlier) + size.pages, self._run.spend.tokens + tokens
        wanted = [(section, section.questions) for section in self._outline.sections]
        for number in range(size.later_rounds + 1):
            share = _FIRST_ROUND_SHARE if not number else 1 / (size.later_rounds + 1 - number)
            pages = int((most_pages - len(team.evidence.sources)) * share) // len(wanted) // len(team.plan.scopes)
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
            wanted = self._still_open()
            if (
                not wanted
                or len(team.evidence.notes) == noted
                or team.plan.budget.stops
                or len(team.evidence.sources) >= most_pages
            ):
                break
        self._show()

    def _finish(self) -> None:
        """Names what stayed unanswered, and gives the notes their sections' titles in place of labels."""
        evidence = self._team.evidence
        evidence.unanswered = [question.text for question in self._outline.questions if not question.notes]
        titles = {(note.source, note.finding): each.title for each in self._outline.sections for note in each.notes}
        evidence.notes = [
            replace(note, topic=titles.get((note.source, note.finding), note.topic)) for note in evidence.notes
        ]

    def _assignment(self, number: int, section: Section, questions: list[Question], pages: int) -> Assignment:
        others = "; ".join(each.title for each in self._outline.sections if each is not section)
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
            question=" ".join(question.text for question in questions),
            queries=[each for each in self._brief.queries if not number and self._section_for(each) is section],
            max_turns=min(self._brief.max_turns, _TURNS_A_LATER_ROUND) if number else self._brief.max_turns,
            tells_of_turn_limit=not number,
        )
        return Assignment(f"{number}/{self._outline.sections.index(section)}", one_line(section.title, 40), brief)

    def _still_open(self) -> list[tuple[Section, list[Question]]]:
        def is_open(question: Question) -> bool:
            # One of the user's own documents settles a question about that document.
            is_own = any(is_local(note.source_url) for note in question.notes)
            return not is_own and self._independent(question) < _ENOUGH_SOURCES

        found = [(each, list(filter(is_open, each.questions))) for each in self._outline.sections]
        return [(section, questions) for section, questions in found if questions]

    def _section_for(self, query: str) -> Section:
        sections = self._outline.sections
        scores = bm25_scores(query, [" ".join([each.title, *(q.text for q in each.questions)]) for each in sections])
        return sections[scores.index(max(scores))]

    def _independent(self, question: Question) -> int:
        return len({self._team.evidence.original_of(note.source) for note in question.notes})

    def _show(self) -> None:
        lines = [f"Plan: {self._outline.title}"]
        for section in self._outline.sections:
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
