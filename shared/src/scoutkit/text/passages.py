"""The passages of a page that answer a query."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from scoutkit.text.ranking import Ranker
from scoutkit.text.sections import defined_names
from scoutkit.text.splitting import Passage, split_passages

# A question often names its subject with words that only the paragraphs nearby repeat.
_NEIGHBOUR_SHARE = 0.15
# A name from code is looked up whole in the term that a passage defines, since its neighbours share its parts.
_DEFINING_SHARE = 0.3
# Only for ranking, where an address would count as words and a miss costs nothing.
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)")


class PassageIndex:
    """Passages, of one page or of several, to be ranked for any number of queries."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self.ranker = Ranker(f"{each.heading}\n{_LINK_TARGET.sub(']', each.shown)}" for each in self.passages)
        self._defining: dict[str, list[int]] = {}
        for at, each in enumerate(self.passages):
            for name in defined_names(each.term):
                self._defining.setdefault(name, []).append(at)

    def scores(self, query: str) -> list[float]:
        """One for each passage. 0 means that it has no word of the query."""
        own = self.ranker.scores(query)
        best = max(own, default=0)
        for at in self.defining(query):
            own[at] += _DEFINING_SHARE * best
        return [
            score and score + _NEIGHBOUR_SHARE * max([0, *own[max(0, at - 2) : at], *own[at + 1 : at + 3]])
            for at, score in enumerate(own)
        ]

    def defining(self, query: str) -> list[int]:
        """The places of the passages in the entries that the query names."""
        return sorted({at for name in re.findall(r"\w+", query.lower()) for at in self._defining.get(name, ())})

    def ranked(self, query: str) -> list[Passage]:
        scored = (replace(each, score=score) for each, score in zip(self.passages, self.scores(query), strict=True))
        return sorted(scored, key=lambda passage: -passage.score)

    def best(self, query: str, max_chars: int, overhead: Callable[[Passage], int] = lambda _: 0) -> list[Passage]:
        """The best passages that fit together, in page order. If none matches, the first ones, scored 0."""
        ranked, chosen, room = self.ranked(query), [], max_chars
        for passage in ranked:
            cost = len(passage.shown) + overhead(passage)
            if cost <= room and (passage.score or not ranked[0].score):
                chosen.append(passage)
                room -= cost
            elif not passage.score:
                break
        return sorted(chosen, key=lambda passage: passage.start)


def best_passages(
    text: str, query: str, max_chars: int, *, start: int = 0, overhead: Callable[[Passage], int] = lambda _: 0
) -> list[Passage]:
    """`overhead` is what the caller will add to a passage, such as a label; it counts against `max_chars`."""
    passages = split_passages(text, max_chars, start, overhead) if max_chars > 0 else ()
    return PassageIndex(passages).best(query, max_chars, overhead)


def labelled(passages: Iterable[Passage]) -> str:
    """For a prompt or a dossier: in page order, each under its section's name, and with every gap shown."""
    parts, heading, end = [], "", 0
    for passage in sorted({each.start: each for each in passages}.values(), key=lambda each: each.start):
        if passage.heading != heading and passage.heading:
            parts.append(f"### {passage.heading}")
        elif parts and passage.start > end + 4:
            parts.append("[...]")
        parts.append(re.sub(r"\A#{1,6} .*\n+", "", passage.shown) if passage.heading else passage.shown)
        heading, end = passage.heading, passage.start + len(passage.text)
    return "\n\n".join(parts)
