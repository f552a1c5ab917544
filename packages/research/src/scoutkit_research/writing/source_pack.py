"""What a writer is shown: each source's notes, and the passages around them with their code and tables."""

from collections.abc import Sequence
from itertools import zip_longest

from scoutkit.text.passages import labelled
from scoutkit.text.splitting import Passage
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence

_CHARS_A_SOURCE = 14_000
_SHORT_SOURCE_CHARS = 2000
_READ_CHARS = 10_000  # as much as a researcher is shown of a page
_RELEVANT_SHARE = 0.4


def source_pack(evidence: Evidence, numbers: Sequence[int], notes: Sequence[Note], query: str, room: int) -> str:
    sources = [evidence.sources[n - 1] for n in sorted({evidence.original_of(number) for number in numbers})]
    own_notes = [[note for note in notes if evidence.original_of(note.source) == each.number] for each in sources]
    heads = list(map(_head, sources, own_notes))
    left = room - sum(map(len, heads)) - 2 * len(heads)
    if left < 0:
        return "\n\n".join(head[: max(0, room // len(heads) - 2)] for head in heads)[:room]
    wishes = [
        _wanted(each, own, evidence.asked.get(each.number) or [query])
        for each, own in zip(sources, own_notes, strict=True)
    ]
    chosen: list[list[Passage]] = [[] for _ in sources]
    # Every source gets its best passage before any gets its second.
    for _, at, passage in sorted((rank, at, each) for at, wish in enumerate(wishes) for rank, each in enumerate(wish)):
        cost = len(passage.shown) + len(passage.heading) + 8
        if cost <= left and sum(len(each.shown) for each in chosen[at]) < _CHARS_A_SOURCE:
            chosen[at].append(passage)
            left -= cost
    return "\n\n".join(f"{head}\n{labelled(passages)}".rstrip() for head, passages in zip(heads, chosen, strict=True))


def _head(source: Source, notes: list[Note]) -> str:
    remarks = [
        "" if source.was_read else " (abstract only)" if source.work else " (search snippet only)",
        " (retracted)" if source.work and source.work.is_retracted else "",
    ]
    lines = [f'Note ({note.confidence} confidence): {note.finding}\nQuote: "{note.quote}"' for note in notes]
    return "\n".join([f"[{source.number}] {source.title} {source.date}".rstrip() + "".join(remarks), *lines])


def _wanted(source: Source, notes: list[Note], queries: list[str]) -> list[Passage]:
    index = source.passages
    if len(source.text) <= _SHORT_SOURCE_CHARS:
        return index.passages
    noted = [passage for note in notes for passage in index.ranked(note.quote)[:1]]
    rankings = [
        sorted(index.best(query, _READ_CHARS), key=lambda each: -each.score) for query in dict.fromkeys(queries)
    ]
    relevant = [[each for each in found if each.score > _RELEVANT_SHARE * found[0].score] for found in rankings]
    near = [each for same_rank in zip_longest(*relevant) for each in same_rank if each]
    # A section's examples and tables seldom repeat the words that led to it.
    sections = {passage.heading for passage in (*noted, *near) if passage.heading}
    shown_by = [each for each in index.passages if each.heading in sections and each.shows_something]
    # Nor does its opening, which says what the rest speaks of.
    openings = {each.heading: each for each in reversed(index.passages)}
    opened_by = [openings[each.heading] for each in noted if each.heading]
    wanted = (*noted, *near, *map(index.opening_of, near), *opened_by, *shown_by)
    return list({passage.start: passage for passage in wanted}.values())
