"""The one passage ranker: BM25 over the passages of a page."""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.sections import placed_blocks
from scoutkit.text.sentences import split_sentences
from scoutkit.text.splitting import Passage, split_passages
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
# A setting's name is looked up whole: its parts are shared by its neighbours.
_IDENTIFIER = re.compile(r"\b[a-z][a-z0-9]*+(?:_[a-z0-9]++)++")
_DEFINING_WEIGHT = 4
# Only for ranking, where an address would count as words and a miss costs nothing.
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)")


class PassageIndex:
    """A page's passages, for any number of queries.

    `overhead` is what the caller will add to a passage, such as a label; it counts against `max_chars`.
    """

    def __init__(
        self, text: str, max_chars: int, *, start: int = 0, overhead: Callable[[Passage], int] = lambda _: 0
    ) -> None:
        self.passages = list(split_passages(text, placed_blocks(text), max_chars, start, overhead))
        self._max_chars, self._overhead = max_chars, overhead
        texts = [f"{each.heading}\n{_LINK_TARGET.sub(']', each.shown)}" for each in self.passages]
        self._sentences = list(map(_terms_by_sentence, texts))
        self._texts = list(map(fold, texts))

    def ranked(self, query: str) -> list[Passage]:
        """Every passage with its score, the best first. 0 means that it has no word of the query."""
        own = self._match_scores(query)
        scores = [
            score and score + _NEIGHBOUR_SHARE * max([0, *own[max(0, at - 2) : at], *own[at + 1 : at + 3]])
            for at, score in enumerate(own)
        ]
        scored = (replace(passage, score=score) for passage, score in zip(self.passages, scores, strict=True))
        return sorted(scored, key=lambda passage: -passage.score)

    def best(self, query: str) -> list[Passage]:
        """The best passages that fit together, in page order. If none matches, the first ones, scored 0."""
        ranked, chosen, room = self.ranked(query), [], self._max_chars
        for passage in ranked:
            cost = len(passage.shown) + self._overhead(passage)
            if cost <= room and (passage.score or not ranked[0].score):
                chosen.append(passage)
                room -= cost
            elif not passage.score:
                break
        return sorted(chosen, key=lambda passage: passage.start)

    def _match_scores(self, query: str) -> list[float]:
        """A passage must share a term with the query, or hold a long word of it in a compound."""
        stop_if_cancelled()
        texts, folded = self._texts, fold(query)
        words = sorted(dict.fromkeys(long_words(folded)), key=len, reverse=True)[:_MAX_QUERY_WORDS]
        trigrams = {word[at : at + 3] for word in words for at in range(min(len(word), 30) - 2)}
        parts = [word for word in words if len(word) >= _MIN_PART_LETTERS]
        counts = [{trigram: n for trigram in trigrams if (n := text.count(trigram))} for text in texts]
        names = set(_IDENTIFIER.findall(folded))
        defined = [names.intersection(_IDENTIFIER.findall(text.partition("\n")[0])) if names else () for text in texts]
        scores = zip(
            texts, _term_scores(query, self._sentences), _bm25(counts, list(map(len, texts))), defined, strict=True
        )
        return [
            by_terms + _TRIGRAM_SHARE * by_trigrams + _DEFINING_WEIGHT * len(own_names)
            if by_terms or any(part in text for part in parts)
            else 0
            for text, by_terms, by_trigrams, own_names in scores
        ]


def best_passages(
    text: str, query: str, max_chars: int, *, start: int = 0, overhead: Callable[[Passage], int] = lambda _: 0
) -> list[Passage]:
    return PassageIndex(text, max_chars, start=start, overhead=overhead).best(query) if max_chars > 0 else []


def bm25_scores(query: str, texts: Sequence[str]) -> list[float]:
    """How well each text matches the query, among these texts. 0 means no shared term."""
    wanted = set(search_terms(query))
    lengths, matches = [], []
    for text in texts:
        found = search_terms(text)
        lengths.append(len(found))
        matches.append(Counter(filter(wanted.__contains__, found)))
    return _bm25(matches, lengths)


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
