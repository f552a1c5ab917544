"""The one ranker: BM25 over any texts, with more for words that stand together."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.language import FILLER
from scoutkit.text.sentences import split_sentences
from scoutkit.text.words import long_words, search_terms, spaced

_K1, _B = 1.2, 0.75
_PAIR_SHARE, _SENTENCE_SHARE = 0.3, 0.5
# Three letters in a row still match across compounds, prefixes and spellings, where stems do not.
_TRIGRAM_SHARE = 0.4
_SHORTEST_PART = 6  # of a word that is also looked for inside other words
_LOOKED_AT_CLOSELY = 40
_MOST_WORDS = 120
_MOST_TRIGRAM_WORDS = 20


class Ranker:
    """It builds no index: a term is counted when a query first asks for it, so one query of a long page is cheap."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._spaced = list(map(spaced, self._texts))
        mean = sum(map(len, self._spaced)) / max(1, len(self._spaced))
        self._damping = [_K1 * (1 - _B + _B * len(text) / mean) for text in self._spaced]
        self._counts: dict[str, dict[int, int]] = {}

    def scores(self, query: str) -> list[float]:
        """One for each text. 0 means that it has no word of the query."""
        stop_if_cancelled()
        words = spaced(query).split()
        telling = telling_words(query)[:_MOST_WORDS]
        terms = [term for word in telling for term in search_terms(word)]
        parts = [word for word in long_words(telling) if len(word) >= _SHORTEST_PART]
        pairs = [f" {one} {other[:4]}" for one, other in pairwise(words[:_MOST_WORDS])]
        scores = [0.0] * len(self._texts)
        for term, share in [*((term, 1.0) for term in terms), *((part, _PAIR_SHARE) for part in parts)]:
            self._add(scores, self.holders(term), share * self.rarity(term))
        for pair in dict.fromkeys(pairs):
            self._add(
                scores, {at: n for at, n in self.holders(pair).items() if scores[at]}, _PAIR_SHARE * self.rarity(pair)
            )
        best = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
        self._look_closely(scores, best[:_LOOKED_AT_CLOSELY], terms, long_words(telling))
        return scores

    def shares(self, query: str, *, known_only: bool = False) -> list[float]:
        """For each text, how much of the query it holds, from 0 to 1. A rare word counts for more.

        With `known_only`, a word that no text has does not count, as long as most words are known.
        """
        terms = [search_terms(word)[0] for word in telling_words(query)[:_MOST_WORDS]]
        known = list(filter(self.holders, terms))
        terms = known if known_only and 2 * len(known) >= len(terms) else terms
        whole = math.fsum(map(self.rarity, terms))
        shares = [0.0] * len(self._texts)
        for term in terms:
            for at in self.holders(term):
                shares[at] += self.rarity(term) / whole
        return shares

    def holders(self, term: str) -> dict[int, int]:
        """How often each text that has the term has it."""
        if term not in self._counts:
            self._counts[term] = {at: text.count(term) for at, text in enumerate(self._spaced) if term in text}
        return self._counts[term]

    def rarity(self, term: str) -> float:
        return _rarity(len(self.holders(term)), len(self._texts))

    def _add(self, scores: list[float], counts: dict[int, int], weight: float) -> None:
        for at, count in counts.items():
            scores[at] += weight * count * (_K1 + 1) / (count + self._damping[at])

    def _look_closely(self, scores: list[float], best: list[int], terms: list[str], words: list[str]) -> None:
        """What is too dear for every text: terms that share a sentence, and parts of words."""
        weights = {term: self.rarity(term) for term in terms}
        for at in best:
            sentences = map(spaced, split_sentences(self._texts[at]))
            held = (math.fsum(weight for term, weight in weights.items() if term in each) for each in sentences)
            scores[at] += _SENTENCE_SHARE * max(held, default=0)
        longest = sorted(words, key=len, reverse=True)[:_MOST_TRIGRAM_WORDS]
        for trigram in sorted({word[at : at + 3] for word in longest for at in range(min(len(word), 30) - 2)}):
            counts = {at: count for at in best if (count := self._spaced[at].count(trigram))}
            self._add(scores, counts, _TRIGRAM_SHARE * _rarity(len(counts), len(best)))


def bm25_scores(query: str, texts: Sequence[str]) -> list[float]:
    return Ranker(texts).scores(query)


def telling_words(text: str) -> list[str]:
    """Its words without the filler, each once. Where a script has no spaces, pairs of characters stand for words."""
    words = spaced(text, in_pieces=True).split()
    return list(dict.fromkeys([word for word in words if word not in FILLER] or words))


def _rarity(holders: int, texts: int) -> float:
    return math.log(1 + (texts - holders + 0.5) / (holders + 0.5))
