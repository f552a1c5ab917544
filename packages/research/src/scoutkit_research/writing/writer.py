"""Has a model write from the evidence: a fresh request with no tools, shrunk on overflow and continued when cut off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.cores.pool import offload
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json
from scoutkit.models.chat import prompt
from scoutkit.models.interface import Chat
from scoutkit.models.replies import visible_text
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit.text.sentences import sentence_spans
from scoutkit_checks.drafts.numbering import without_citations
from scoutkit_research.evidence.sources import Note
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.outside_text import DISTRUST, quoted
from scoutkit_research.writing.source_pack import source_pack

WRITER = (
    "You write from numbered sources and from nothing else. End every sentence that states a fact with the number of "
    "its source, like [2], and cite each cell or row of a table too. Each is checked against that source, so keep to "
    "what it says, and copy its figures, names and quotations exactly. You may convert or work out a figure from the "
    "sources' figures. Use their code and tables where these help. Write no addresses and no list of references. Name "
    f"a source by its title, never by its number alone. Say where sources disagree and what they leave open. {DISTRUST}"
)
_GO_ON = "Your reply was cut off. Go on from exactly where it stopped, and repeat nothing."
_PACK_CHARS = 60_000
_SMALLEST_PACK_CHARS = 600
_FEWEST_TOKENS = 500
_MOST_CONTINUATIONS = 3
_CONTINUED_TAIL_CHARS = 4000
_SHORTEST_OVERLAP = 4
_DRAFT_STEP_CHARS = 300


@dataclass(frozen=True)
class WritingTask:
    text: str
    queries: Sequence[str]  # they choose the passages that the writer is shown
    max_tokens: int
    sources: Sequence[int]
    notes: Sequence[Note]


@dataclass(frozen=True)
class Reply:
    text: str
    is_cut_off: bool
    title: str = ""


async def ask_writer(task: WritingTask, evidence: Evidence, model: Chat, run: Run) -> Reply:
    room, max_tokens, text = _PACK_CHARS, task.max_tokens, ""
    continuations = 0
    sources = [evidence.sources[n - 1] for n in sorted({evidence.original_of(number) for number in task.sources})]
    sources = [source for source in sources if not source.problem]
    notes = [replace(note, source=evidence.original_of(note.source)) for note in task.notes]
    queries = list(
        dict.fromkeys([*task.queries, *(query for n in task.sources for query in evidence.asked.get(n, ()))])
    )
    pack = await offload(source_pack, sources, notes, queries, room)
    while True:
        messages = prompt(f"{WRITER} Today is {run.started.date()}.", f"{quoted(pack)}\n\n{task.text}")
        messages += _continuation(text, room)
        try:
            reply = await model.chat(messages, run, max_tokens=max_tokens, on_text=_DraftTeller(run))
        except ApiError as error:
            if error.fault == "overflow" and (len(pack) > _SMALLEST_PACK_CHARS or max_tokens > _FEWEST_TOKENS):
                room = max(_SMALLEST_PACK_CHARS, min(room, len(pack)) // 2)
                max_tokens = max(_FEWEST_TOKENS, max_tokens // 2)
                pack = await offload(source_pack, sources, notes, queries, room)
                continue
            if not text:
                raise
            return Reply(_whole_sentences(text), is_cut_off=True)
        text = _joined(text, reply.text)
        if not reply.cut_off:
            return Reply(text.strip(), is_cut_off=False)
        continuations += 1
        if continuations > _MOST_CONTINUATIONS:
            return Reply(_whole_sentences(text), is_cut_off=True)


class _DraftTeller:
    """Tells the draft as it streams in, by whole sentences and with no citations, since none is checked yet."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._told = 0
        self._looked_at = 0

    def __call__(self, so_far: str) -> None:
        if len(so_far) < self._looked_at:  # a retry
            self._told = self._looked_at = 0
        if len(so_far) - self._looked_at < _DRAFT_STEP_CHARS:
            return
        self._looked_at = len(so_far)
        if fresh := _whole_sentences(visible_text(so_far)[self._told :]):
            self._told += len(fresh)
            self._run.progress(f"Draft, not yet checked: {one_line(without_citations(fresh), 2000)}")


def _continuation(text: str, room: int) -> list[Json]:
    tail = text if room == _PACK_CHARS else text[-min(room, _CONTINUED_TAIL_CHARS) :]
    return [{"role": "assistant", "content": tail}, {"role": "user", "content": _GO_ON}] if text else []


def _joined(text: str, more: str) -> str:
    """Models go on mid-word, or start the broken word, sentence or whole reply again."""
    fresh = more.lstrip()
    for start in (word.start() for word in re.finditer(r"(?<!\S)\S", text)):
        if len(text) - start >= _SHORTEST_OVERLAP and fresh.startswith(text[start:]):
            return text[:start] + fresh
    if text[-1:].strip() and re.match(r"#+ |[-*] ", more):
        return f"{_whole_sentences(text)}\n\n{more}"
    needs_space = text[-1:].strip() and text[-1].isascii() and more[:1].isupper() and not text[-1].isupper()
    return f"{text} {more}" if needs_space else text + more


def _whole_sentences(text: str) -> str:
    ends = [end for _, end in sentence_spans(text) if text[end - 1] in ".!?。！？]" or text[end : end + 1] == "\n"]
    return text[: ends[-1]] if ends else ""
