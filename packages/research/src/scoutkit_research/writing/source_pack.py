"""What a writer is shown: each source's notes, and the passages around them with their code and tables."""

from collections.abc import Sequence

from scoutkit.text.passages import labelled
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.select import select

_SHORT_SOURCE_CHARS = 2000


def source_pack(sources: Sequence[Source], notes: Sequence[Note], queries: Sequence[str], room: int) -> str:
    heads = [_head(source, [note for note in notes if note.source == source.number]) for source in sources]
    left = room - sum(map(len, heads)) - 2 * len(heads)
    if left < 0:
        return "\n\n".join(head[: max(0, room // len(heads) - 2)] for head in heads)[:room]
    short = [each for each in sources if len(each.text) <= min(_SHORT_SOURCE_CHARS, left // len(sources))]
    left -= sum(len(each.text) for each in short)
    found = select([each for each in sources if each not in short], [*(note.quote for note in notes), *queries], left)
    texts = (labelled(source.passages if source in short else found.of(source)) for source in sources)
    return "\n\n".join(f"{head}\n{text}".rstrip() for head, text in zip(heads, texts, strict=True))


def _head(source: Source, notes: list[Note]) -> str:
    remarks = [
        "" if source.was_read else " (abstract only)" if source.work else " (search snippet only)",
        f" ({Phrases()(source.caution)})" if source.caution else "",
    ]
    lines = [f'Note ({note.confidence} confidence): {note.finding}\nQuote: "{note.quote}"' for note in notes]
    return "\n".join([f"[{source.number}] {source.title} {source.date}".rstrip() + "".join(remarks), *lines])
