"""The one passage ranker: BM25 over the passages of a page."""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.remembering import remembered
from scoutkit.text.sentences import split_sentences
from scoutkit.text.splitting import MAX_PASSAGE_CHARS, Passage, split_passages
from scoutkit.text.words import fold, long_words, search_terms

_Term = TypeVar("_Term")

_K1, _B = 1.2, 0.75
# A question often names its subject with words that only the paragraphs nearby repeat.
_NEIGHBOUR_SHARE = 0.15
# Three letters in a row still match across compounds, prefixes and spellings, where stems do not.
_TRIGRAM_SHARE = 0.4
_PAIR_SHARE, _SENTENCE_SHARE = 0.25, 0.5
_MAX_QUERY_WORDS = 20  # that are looked for inside other words
_MIN_PART_LETTERS = 6
# A name from code is looked up whole in the term that a passage defines, since its neighbours share its parts.
_DEFINING_WEIGHT = 4
# Only for ranking, where an address would count as words and a miss costs nothing.
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)")


class PassageIndex:
    """Passages, of one page or of several, to be ranked for any number of queries."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        texts = [f"{each.heading}\n{_LINK_TARGET.sub(']', each.shown)}" for each in self.passages]
        self._sentences = list(map(_terms_by_sentence, texts))
        self._names = [_defined_name(each.heading) for each in self.passages]
        self._texts = list(map(fold, texts))

    def scores(self, query: str) -> list[float]:
        """One for each passage. 0 means that it has no word of the query."""
        own = self._match_scores(query)
        return [
            score and score + _NEIGHBOUR_SHARE * max([0, *own[max(0, at - 2) : at], *own[at + 1 : at + 3]])
            for at, score in enumerate(own)
        ]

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

    def opening_of(self, passage: Passage) -> Passage:
        """The passage that defines the entry in which this one stands; outside an entry, itself."""
        own = (each for each in self.passages if each.heading == passage.heading and " > " in each.heading)
        return next(own, passage)

    def _match_scores(self, query: str) -> list[float]:
        """A passage must share a term with the query, or hold a long word of it in a compound."""
        stop_if_cancelled()
        texts, folded = self._texts, fold(query)
        words = sorted(dict.fromkeys(long_words(folded)), key=len, reverse=True)[:_MAX_QUERY_WORDS]
        trigrams = {word[at : at + 3] for word in words for at in range(min(len(word), 30) - 2)}
        parts = [word for word in words if len(word) >= _MIN_PART_LETTERS]
        counts = [{trigram: n for trigram in trigrams if (n := text.count(trigram))} for text in texts]
        names = set(re.findall(r"\w+", query.lower()))
        defined = [name in names for name in self._names]
        scores = zip(
            texts, _term_scores(query, self._sentences), _bm25(counts, list(map(len, texts))), defined, strict=True
        )
        return [
            by_terms + _TRIGRAM_SHARE * by_trigrams + _DEFINING_WEIGHT * is_defined
            if by_terms or any(part in text for part in parts)
            else 0
            for text, by_terms, by_trigrams, is_defined in scores
        ]


@remembered(bytes_a_char=12)
def index_of(text: str, max_chars: int = MAX_PASSAGE_CHARS) -> PassageIndex:
    return PassageIndex(split_passages(text, max_chars))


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


def bm25_scores(query: str, texts: Sequence[str]) -> list[float]:
    """How well each text matches the query, among these texts. 0 means no shared term."""
    wanted = set(search_terms(query))
    lengths, matches = [], []
    for text in texts:
        found = search_terms(text)
        lengths.append(len(found))
        matches.append(Counter(filter(wanted.__contains__, found)))
    return _bm25(matches, lengths)


def _defined_name(heading: str) -> str:
    """Of an entry such as "asyncio.timeout(delay)" or "wal_level (enum)"; otherwise ""."""
    term = heading.rpartition(" > ")[2]
    found = re.search(r"(\w+) ?(?:\(|$)", term) if " > " in heading and re.search(r"[_.(]", term) else None
    return found[1].lower() if found else ""


def _terms_by_sentence(text: str) -> list[list[str]]:
    stop_if_cancelled()
    return [list(map(sys.intern, search_terms(sentence))) for sentence in split_sentences(text)] or [[]]


def _term_scores(query: str, texts: Sequence[list[list[str]]]) -> list[float]:
    """BM25, and more for terms that stand in one sentence, or side by side as they do in the query."""
    asked = search_terms(query)
    wanted, wanted_pairs = set(asked), set(_pairs(asked))
    lengths, matches, pairs, by_sentence = [], [], [], []
    for sentences in texts:
        found = list(chain.from_iterable(sentences))
        lengths.append(len(found))
        matches.append(Counter(filter(wanted.__contains__, found)))
        pairs.append(Counter(filter(wanted_pairs.__contains__, _pairs(found))))
        by_sentence.append({tuple(wanted.intersection(sentence)) for sentence in sentences})
    rarity = _rarity(matches)
    best = [max(math.fsum(map(rarity.__getitem__, shared)) for shared in each) for each in by_sentence]
    return [
        alone + _PAIR_SHARE * paired + _SENTENCE_SHARE * together
        for alone, paired, together in zip(_bm25(matches, lengths), _bm25(pairs, lengths), best, strict=True)
    ]


def _pairs(found: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The terms of neighbouring words. They stand two places apart, because each word gives two terms."""
    return zip(found, found[2:], strict=False)


def _bm25(matches: Sequence[Mapping[_Term, int]], lengths: Sequence[int]) -> list[float]:
    rarity = _rarity(matches)
    mean_length = sum(lengths) / len(lengths) if any(lengths) else 1
    return [
        math.fsum(
            rarity[term] * n * (_K1 + 1) / (n + _K1 * (1 - _B + _B * length / mean_length))
            for term, n in counts.items()
        )
        for length, counts in zip(lengths, matches, strict=True)
    ]


def _rarity(matches: Sequence[Mapping[_Term, int]]) -> dict[_Term, float]:
    spread = Counter(term for counts in matches for term in counts)
    return {term: math.log(1 + (len(matches) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
