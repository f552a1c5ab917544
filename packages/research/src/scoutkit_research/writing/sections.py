"""Writes a planned report: the sections in order, each from its own evidence, and the summary last."""

from scoutkit.errors import ApiError
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit.text.markdown import blocks
from scoutkit.text.words import fold
from scoutkit_checks.drafts.marks import cites_in
from scoutkit_checks.drafts.reference_lists import References
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import as_text, quoted
from scoutkit_research.planning.outline import Outline, Section
from scoutkit_research.writing.writer import Reply, WritingTask, ask_writer

_SECTION_TOKENS = 6000
_SUMMARY_TOKENS = 2000
_TAIL_CHARS = 3000


class SectionWriter:
    """`so_far` holds the sections that are done, so a failure or a deadline keeps them."""

    def __init__(self, outline: Outline, task: str, summary_title: str, evidence: Evidence, run: Run) -> None:
        self._outline = outline
        self._task = task
        self._summary_title = summary_title
        self._evidence = evidence
        self._run = run
        self._parts: list[Reply] = []

    @property
    def so_far(self) -> Reply:
        text = "\n\n".join(part.text for part in self._parts)
        return Reply(text, any(part.is_cut_off for part in self._parts), self._outline.title)

    async def write(self, model: Chat) -> Reply:
        sections = [section for section in self._outline.sections if section.notes]
        sections = sections or [section for section in self._outline.sections if section.sources]
        if not sections:
            raise ApiError("no section of the plan has any evidence.", "request")
        outline = "; ".join(section.title for section in sections)
        for number, section in enumerate(sections, 1):
            self._run.progress(f"Writing section {number} of {len(sections)}: {section.title}")
            self._parts.append(await self._section(section, outline, model))
        if len(sections) > 1:
            self._run.progress("Writing the summary")
            self._parts.insert(0, await self._summary(model))
        return self.so_far

    async def _section(self, section: Section, outline: str, model: Chat) -> Reply:
        questions = "\n".join(f"- {question.text}" for question in section.questions)
        so_far = f"\n\nThe text before it ends like this; repeat none of it:\n{quoted(self.so_far.text[-_TAIL_CHARS:])}"
        text = (
            f'{self._task}\n\nThe report has these sections: {outline}. Write only "{section.title}", without its '
            f"heading and with no introduction or conclusion. It answers:\n{questions}{so_far if self._parts else ''}"
        )
        queries = [question.text for question in section.questions]
        task = WritingTask(text, queries, _SECTION_TOKENS, section.sources, section.notes)
        return _under(section.title, await ask_writer(task, self._evidence, model, self._run))

    async def _summary(self, model: Chat) -> Reply:
        body = self.so_far.text
        text = (
            f"{self._task}\n\nHere is the report:\n{quoted(body)}\n\nWrite its summary, without a heading: the direct "
            "answer first, in 100 to 250 words. State only what the report states, with the same source numbers."
        )
        cited = [number for number in cites_in(body) if self._evidence.numbered(number)]
        task = WritingTask(text, [], _SUMMARY_TOKENS, cited, [])
        return _under(self._summary_title, await ask_writer(task, self._evidence, model, self._run))


def _under(title: str, draft: Reply) -> Reply:
    """Code owns the headings: the model's own move down a level, and its repeat of the title and its lists go."""
    text = "\n".join(References(draft.text).bodies).strip()
    for block in reversed([each for each in blocks(text) if each.kind == "heading" and each.level < 3]):
        is_title = not block.start or fold(block.text) == fold(title)
        text = text[: block.start] + ("" if is_title else f"### {block.text}") + text[block.end :]
    return Reply(f"## {as_text(title)}\n\n{text.strip()}", draft.is_cut_off)
