"""The one passage selector: the passages of some sources that best answer some queries, within a budget."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoutkit.text.passages import PassageIndex
from scoutkit.text.ranking import telling_words
from scoutkit.text.splitting import Passage
from scoutkit.text.words import skeleton
from scoutkit_research.evidence.sources import Source


@dataclass(frozen=True)
class _Least:
    """The shares that a passage must reach."""

    found: float  # of the query's words, in any one passage at all
    covered: float  # of the most such words, in its own section
    relevant: float  # of the best passage's score


# Tuned on the tuning halves of `benchmarks.dossier` and `benchmarks.multihop`.
_FOR_A_QUERY, _FOR_A_TOPIC, _FOR_ANOTHER_SUBJECT = (
    _Least(0.35, 0.6, 0.45),
    _Least(0.15, 0.15, 0.2),
    _Least(0.85, 0.85, 0.6),
)
_SECTION_SHARE, _KEY_PASSAGE_SHARE = 0.25, 0.6
_REPEAT_SHARE = 0.93
_LATER_SOURCE_DISCOUNT = 0.02
_ANSWERED_SHARE = 0.85
_CANDIDATES = 60
_LABEL_CHARS = 20
# Pages rarely ask or say "I", so these words would count as rare ones and find every list of questions.
_ASKING = re.compile(
    r"\b(?:(?:how|why|what|when|where|which|who) )?(?:do|does|did|can|could|should|would) (?:I|we|you)\b"
    r"|(?<!\S)(?-i:I|my)\b(?!/)|\?(?!\S)|请问|怎么样|怎[么样]|如何|为什么|[是有]?什么|[是有]?哪些|[吗呢]?？",
    re.IGNORECASE,
)

_Section = tuple[int, str]  # a source's number and a heading


@dataclass(frozen=True)
class Choice:
    source: int
    passage: Passage

    @property
    def section(self) -> _Section:
        return self.source, self.passage.heading

    @property
    def cost(self) -> int:
        return len(self.passage.shown) + 2 * self.passage.shown.count("\n") + len(self.passage.heading) + _LABEL_CHARS


@dataclass(frozen=True)
class Selection:
    """`chosen` are the best first. `unanswered` are the queries that found nothing, and `repeated` has for each query
    the ids of the passages that would have led, had the caller not had them."""

    chosen: list[Choice]
    unanswered: list[str]
    repeated: dict[str, list[str]]

    def of(self, source: Source) -> list[Passage]:
        return [each.passage for each in self.chosen if each.source == source.number]


def select(
    sources: Sequence[Source], queries: Sequence[str], budget: int, only_new: bool = False, topic: str = ""
) -> Selection:
    """Each query gets an equal share of the budget, and what one leaves goes to the others. Nothing is filling.

    A `topic` is in a person's words, of which a source may have few. Beside queries, its chance words must not bring
    in another subject.
    """
    pool = _Pool(sources)
    rankings = {query: pool.ranked(subject_of(query), _FOR_A_QUERY) for query in queries}
    if topic and topic not in rankings:
        near = {each.section for found in rankings.values() for each in found}
        found = pool.ranked(subject_of(topic), _FOR_A_TOPIC)
        if near:
            sure = pool.ranked(subject_of(topic), _FOR_ANOTHER_SUBJECT)
            found = [each for each in found if each.section in near or each in sure]
        rankings |= {topic: found} if found or not near else {}
    unanswered, repeated = [query for query, found in rankings.items() if not found], {}
    for query, found in rankings.items() if only_new else ():
        had = [pool.sources[each.source].id_of(each.passage) for each in found]
        rankings[query] = [each for each, given in zip(found, had, strict=True) if not given]
        repeated[query] = list(filter(None, had[:2]))
    chosen: list[Choice] = []
    seen: set[str] = set()
    spent = Counter(dict.fromkeys(rankings, 0))
    while waiting := [query for query, found in rankings.items() if found]:
        query = min(waiting, key=spent.__getitem__)
        choice = rankings[query].pop(0)
        if (words := skeleton(choice.passage.text)) in seen:
            spent[query] += choice.cost // 2
        elif choice.cost <= budget:
            chosen.append(choice)
            seen.add(words)
            spent[query] += choice.cost
            budget -= choice.cost
    return Selection(chosen, unanswered, repeated)


def holds_the_words(sources: Sequence[Source], query: str) -> bool:
    """Whether one passage has nearly all the words of the query."""
    return max(_Pool(sources).index.ranker.shares(query), default=0) >= _ANSWERED_SHARE


def subject_of(question: str) -> str:
    """Without the words that only ask."""
    subject = " ".join(_ASKING.sub(" ", question).split())
    return subject if len(telling_words(subject)) > 1 else question


class _Pool:
    """All passages are ranked together, so that a word which every page shares counts for little."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = {source.number: source for source in sources}
        self._choices = [Choice(source.number, each) for source in sources for each in source.passages]
        self._order = {number: at for at, number in enumerate(self.sources)}
        self.index = PassageIndex(
            replace(each.passage, heading=self.sources[each.source].path_of(each.passage)) for each in self._choices
        )

    def ranked(self, query: str, least: _Least) -> list[Choice]:
        scores, shares = self.index.scores(query), self.index.ranker.shares(query)
        sections = [each.section for each in self._choices]
        best, covered = _best_by_section(sections, scores), _best_by_section(sections, shares)
        if max(shares, default=0) < least.found:
            return []
        least_covered, found = least.covered * max(shares), []
        for at, (choice, section) in enumerate(zip(self._choices, sections, strict=True)):
            # An answer often goes on past the words of the query, above all in a section's opening, table or example.
            is_key = choice.passage.shows_something or not at or sections[at - 1] != section
            share = (_KEY_PASSAGE_SHARE if is_key else _SECTION_SHARE) * bool(choice.passage.heading)
            score = scores[at] + share * (best[section] - scores[at])
            if score and (covered[section] if choice.passage.heading else shares[at]) >= least_covered:
                found.append(
                    (score / (1 + _LATER_SOURCE_DISCOUNT * min(10, self._order[choice.source])), choice, section)
                )
        found = sorted(found, key=lambda each: -each[0])[:_CANDIDATES]
        # Each further passage of one section counts for less, so that no section takes all the room.
        taken: Counter[_Section] = Counter()
        varied = []
        for score, choice, section in found:
            if score >= least.relevant * found[0][0]:
                varied.append((score * _REPEAT_SHARE ** taken[section], choice))
                taken[section] += bool(section[1])
        return [choice for _, choice in sorted(varied, key=lambda each: -each[0])]


def _best_by_section(sections: list[_Section], values: list[float]) -> dict[_Section, float]:
    best: defaultdict[_Section, float] = defaultdict(float)
    for section, value in zip(sections, values, strict=True):
        best[section] = max(best[section], value)
    return best
