"""A report that no model writes: whole passages, each with an id, for the caller to write from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.text.markdown import escaped, plain_words
from scoutkit.text.splitting import Passage
from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.select import Choice, select

DOSSIER_CHARS = 10_000
_FRAME_CHARS = 1200


@dataclass(frozen=True)
class Dossier:
    """`extracts` are the best first. `unanswered` are the queries that got no passage, and `had` the ids of the earlier
    passages that suit the queries best."""

    extracts: list[Choice]
    unanswered: list[str]
    had: list[str]
    queries: list[str]
    room: int


def dossier(sources: Sequence[Source], notes: Sequence[Note], queries: list[str], topic: str, room: int) -> Dossier:
    """The quotes of a model's `notes` come first. Without `queries`, the caller may get the best passage again."""
    extracts = [Choice(note.source, Passage(note.quote, 0, "")) for note in notes]
    room += sum(each.cost for each in extracts)
    left = [each for each in sources if not each.copy_of and all(note.source != each.number for note in notes)]
    found = select(left, queries, room - _FRAME_CHARS - sum(each.cost for each in extracts), only_new=True, topic=topic)
    if not queries and any(found.repeated.values()):
        extracts += [
            each for each in select(left, queries, room // 2, topic=topic).chosen[:1] if each not in found.chosen
        ]
    had = list(dict.fromkeys(each for ids in found.repeated.values() for each in ids)) if queries else []
    return Dossier(extracts + found.chosen, [] if notes else found.unanswered, had, [*queries, topic], room)


def body_of(passage: Passage, source: Source) -> str:
    """As Markdown, without the heading that its path repeats."""
    text = re.sub(r"\A(?:#{1,6} .*\n+)+", "", passage.shown) if passage.heading else passage.shown
    return escaped(text) if source.is_plain and plain_words(text) != text else text


def short_path(passage: Passage, source: Source) -> str:
    """An entry's parameters stand in its first passage."""
    heading = passage.heading.removesuffix(passage.term) + re.sub(r"(?<=\w)\(.*?\)(?= >|;|$)", "()", passage.term)
    return source.path_of(replace(passage, heading=heading))
