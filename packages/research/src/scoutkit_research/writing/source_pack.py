"""What a writer is shown: each source's notes, and the passages around them with their code and tables."""

from collections.abc import Sequence

from scoutkit.text.passages import PassageIndex, labelled
from scoutkit.text.splitting import Passage
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.select import select

_SHORT_SOURCE_CHARS = 2000
_LABEL_CHARS = 10


def source_pack(sources: Sequence[Source], notes: Sequence[Note], queries: Sequence[str], room: int) -> str:
    heads = [_head(source, [note for note in notes if note.source == source.number]) for source in sources]
    left = room - sum(map(len, heads)) - 2 * len(heads)
    if left < 0:
        return "\n\n".join(head[: max(0, room // len(heads) - 2)] for head in heads)[:room]
    short = [each for each in sources if len(each.text) <= min(_SHORT_SOURCE_CHARS, left // len(sources))]
    left -= sum(len(each.text) for each in short)
    long = [each for each in sources if each not in short]
    found = select(long, [*(note.quote for note in notes), *queries], left)
    shown = {each.number: found.of(each) for each in long}
    if long and queries and not found.chosen:
        # A question may share few words with its answer, and the writer can judge that better than a ranking.
        share = min(_SHORT_SOURCE_CHARS, left // len(long))
        shown = {each.number: _nearest(each, " ".join(queries), share) for each in long}
    texts = (labelled(shown.get(source.number, source.passages)) for source in sources)
    return "\n\n".join(f"{head}\n{text}".rstrip() for head, text in zip(heads, texts, strict=True))


def _nearest(source: Source, query: str, room: int) -> list[Passage]:
    """The opening, if no passage has a word of the query."""
    return PassageIndex(source.passages).best(query, room, lambda passage: len(passage.heading) + _LABEL_CHARS)


def _head(source: Source, notes: list[Note]) -> str:
    remarks = [
        "" if source.was_read else " (abstract only)" if source.work else " (search snippet only)",
        f" ({Phrases()(source.caution)})" if source.caution else "",
    ]
    lines = [f'Note ({note.confidence} confidence): {note.finding}\nQuote: "{note.quote}"' for note in notes]
    return "\n".join([f"[{source.number}] {source.title} {source.date}".rstrip() + "".join(remarks), *lines])
