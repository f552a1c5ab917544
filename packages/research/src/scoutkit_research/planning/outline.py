"""The outline of a deep report: its sections, and the questions that each must answer."""

from dataclasses import dataclass, field

from scoutkit.errors import ApiError
from scoutkit.loose_json import find_json, objects_at, text_at
from scoutkit.models.chat import prompt
from scoutkit.models.interface import Chat
from scoutkit.models.schemas import schema_of
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_checks.drafts.numbering import without_citations
from scoutkit_research.evidence.sources import Note
from scoutkit_research.outside_text import DISTRUST, quoted

_MOST_QUESTIONS = 4
_PLAN_TOKENS = 3000
_REPLY_FORM = (
    'Reply with JSON only, like {"title": "...", "sections": [{"title": "...", "questions": ["...?", "...?"]}]}.'
)
_SHAPE = schema_of({"title": str, "sections": [{"title": str, "questions": [str]}]})
PLANNER = (
    "You plan a research report. Give it a short title and {fewest} to {most} sections that do not overlap, or fewer "
    f"if the topic is narrow. Each section has 2 to {_MOST_QUESTIONS} questions that sources can answer, and each "
    "question must make sense by itself. Plan no summary, introduction or conclusion."
)


@dataclass
class Question:
    label: str  # such as "Q3", by which researchers file their notes
    text: str
    notes: list[Note] = field(default_factory=list)


@dataclass
class Section:
    title: str
    questions: list[Question]
    sources: list[int] = field(default_factory=list)

    @property
    def notes(self) -> list[Note]:
        return [note for question in self.questions for note in question.notes]


@dataclass
class Outline:
    title: str
    sections: list[Section]

    @property
    def questions(self) -> list[Question]:
        return [question for section in self.sections for question in section.questions]


async def make_outline(task: str, scouted: str, sections: range, model: Chat, run: Run) -> Outline:
    """`scouted` is what a first search found. Raises `ApiError`."""
    rules = PLANNER.format(fewest=sections[0], most=sections[-1])
    messages = prompt(
        f"{rules} {DISTRUST} Today is {run.started.date()}. {_REPLY_FORM}",
        f"A first search found:\n{quoted(scouted)}\n\n{task}" if scouted else task,
    )
    for _ in range(2):
        reply = await model.chat(messages, run, max_tokens=_PLAN_TOKENS, schema=_SHAPE)
        if (outline := _read_outline(reply.text, sections[-1])).sections:
            return outline
        messages = [*messages, {"role": "assistant", "content": reply.text}, {"role": "user", "content": _REPLY_FORM}]
    raise ApiError("its plan could not be read.", "transient")


def _read_outline(reply: str, most: int) -> Outline:
    found = find_json(reply)
    outline = Outline(_line(text_at(found, "title")), [])
    for each in (objects_at(found, "sections") or objects_at(found))[:most]:
        asked = each.get("questions")
        texts = [
            _line(text_at(item) or text_at(item, "question")) for item in (asked if isinstance(asked, list) else [])
        ]
        if title := _line(text_at(each, "title")):
            first = len(outline.questions) + 1
            numbered = enumerate([*filter(None, texts)][:_MOST_QUESTIONS] or [title], first)
            outline.sections.append(Section(title, [Question(f"Q{number}", text) for number, text in numbered]))
    return outline


def _line(text: str) -> str:
    return one_line(without_citations(text), 300).strip("# ")
