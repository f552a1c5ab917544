"""What a judge is shown of a source: all of it where it fits, and otherwise the passages nearest to its claims."""

from collections.abc import Mapping, Sequence

from scoutkit.text.markdown import without_links
from scoutkit.text.passages import PassageIndex, index_of, labelled
from scoutkit.text.splitting import Passage
from scoutkit_research.checks.cases import Case, Cited
from scoutkit_research.checks.source_text import GAP

_PASSAGES_A_CLAIM = 4
_PASSAGE_CHARS = 1500


def shown_text(source: Cited, cases: Sequence[Case], room: int, search_words: Mapping[str, str]) -> tuple[str, bool]:
    """The text, and whether it is the whole source."""
    text = without_links(source.text)
    if len(text) <= room and any(case.needs_sources for case in cases):
        return text, True
    index = index_of(text, min(_PASSAGE_CHARS, room))
    wishes = [_wanted(case, index, search_words.get(case.claim, "")) for case in cases]
    chosen: dict[int, Passage] = {}
    # Every claim gets its best passage before any gets its second.
    for _, passage in sorted((pair for wish in wishes for pair in enumerate(wish)), key=lambda pair: pair[0]):
        if passage.start not in chosen and len(passage.shown) <= room:
            chosen[passage.start] = passage
            room -= len(passage.shown)
    return labelled(chosen.values()), len(chosen) == len(index.passages)


def _wanted(case: Case, index: PassageIndex, search_words: str) -> list[Passage]:
    quotes = [*filter(None, case.match.quote.split(GAP)), *case.known_quotes]
    holding = [passage for quote in quotes for passage in index.ranked(quote)[:1] if passage.score]
    query = f"{case.claim} {case.statement.subject} {search_words}"
    nearest = [each for each in index.ranked(query) if each.score][: _PASSAGES_A_CLAIM if case.needs_sources else 2]
    wanted = (*nearest[:1], *holding, *nearest[1:], *map(index.opening_of, nearest[:2]))
    return list({passage.start: passage for passage in wanted}.values())
