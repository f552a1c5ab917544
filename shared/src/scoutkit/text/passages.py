"""The one passage ranker: BM25 over the paragraphs of a page."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

from scoutkit.text.words import fold, long_words, search_terms, terms

__all__ = ["Passage", "best_passages", "bm25_scores", "break_before", "plain_text", "terms"]

MAX_PASSAGE_CHARS = 2400
PIECE_CHARS = 800  # of a paragraph too long to be one passage
MIN_PASSAGE_CHARS = 120

_Term = TypeVar("_Term")

_K1, _B = 1.2, 0.75
# A question often names its subject with words that only the paragraphs nearby repeat.
_NEIGHBOUR_SHARE = 0.15
# Three letters in a row still match across compounds, prefixes and spellings, where stems do not.
_TRIGRAM_SHARE = 0.4
_PAIR_SHARE, _SENTENCE_SHARE = 0.25, 0.5
_MAX_QUERY_WORDS = 20  # that are looked for inside other words
_MIN_PART_LETTERS = 6
_BREAKS = (r"\n\n", r"\n", r"[.!?؟।]\s|[。！？]", r"\s|[，、；]")
_SENTENCE_END = re.compile(r"[.!?؟।]\s|[。！？\n]")
_BLOCK = re.compile(
    r"^(`{3,})[^`\n]*\n(?s:.*?)(?:^\1$|\Z)|^[^\S\n]*\S.*(?:\n(?!#{1,6} |```)[^\S\n]*\S.*)*", re.MULTILINE
)
_HEADING = re.compile(r"(#{1,6}) (.*)")
_TARGET = r"\((?:[^()\s]|\([^()\s]*\))*+(?: \"[^\"\n]*\")?\)"
_LABEL = r"(?:[^\[\]\\\n]|\\.|\[[^\[\]\n]*\](?:" + _TARGET + r")?)*+"
_LINK = re.compile(rf"(?<!\\)(?P<image>!)?\[(?P<label>{_LABEL})\]{_TARGET}")
_CODE_OR_MARK = re.compile(
    r"^(?P<fence>`{3,})[^`\n]*\n(?P<block>(?s:.*?))(?:\n(?P=fence)$|\Z)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?<!`)(?P<ticks>`{1,3})(?P<code>[^`\n]+)(?P=ticks)"
    rf"|{_LINK.pattern}"
    r"|(?P<stars>\*{1,3}|~~)(?=[^\s*])(?P<starred>(?:[^*~\\\n]|\\.|~(?!~))++)(?<!\s)(?P=stars)"
    r"|(?<!\w)(?P<bars>_{1,2})(?=[^\s_])(?P<barred>[^_\n]++)(?<![\s\\])(?P=bars)(?!\w)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Passage:
    """`text` is exactly the page's text from `start` on. `heading` is the nearest one above it."""

    text: str
    start: int
    heading: str
    score: float


def plain_text(markdown: str) -> str:
    """The words as a reader sees them: links as their text, and no images, escapes or emphasis marks."""
    return _CODE_OR_MARK.sub(_unmarked, markdown)


def bm25_scores(query: str, texts: Sequence[str]) -> list[float]:
    """How well each text matches the query, among these texts. 0 means no shared term."""
    wanted = set(search_terms(query))
    lengths, matches = [], []
    for text in texts:
        found = search_terms(text)
        lengths.append(len(found))
        matches.append(Counter(filter(wanted.__contains__, found)))
    return _bm25(matches, lengths)


def best_passages(
    text: str, query: str, max_chars: int, *, start: int = 0, overhead: Callable[[Passage], int] = lambda _: 0
) -> list[Passage]:
    """The best passages that fit in `max_chars` together, in page order. If none matches, the first ones, scored 0.

    `overhead` is what the caller will add to a passage, such as a label; it counts against `max_chars`.
    """
    if max_chars < 1:
        return []
    passages = list(_split(text, max_chars, start, overhead))
    own = _match_scores(query, [fold(f"{each.heading}\n{_without_targets(each.text)}") for each in passages])
    scores = [
        score and score + _NEIGHBOUR_SHARE * max([0, *own[max(0, at - 2) : at], *own[at + 1 : at + 3]])
        for at, score in enumerate(own)
    ]
    any_match = any(scores)
    chosen, room = [], max_chars
    for score, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0]):
        cost = len(passage.text) + overhead(passage)
        if cost <= room and (score or not any_match):
            chosen.append(replace(passage, score=score))
            room -= cost
        elif not score:
            break
    return sorted(chosen, key=lambda passage: passage.start)


def break_before(text: str, earliest: int, latest: int) -> int:
    """The best place to cut between two offsets: after a paragraph, a line, a sentence or a word."""
    for pattern in _BREAKS:
        if ends := [match.end() for match in re.compile(pattern).finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def _match_scores(query: str, texts: Sequence[str]) -> list[float]:
    """For folded texts. One must share a term with the query, or hold a long word of it in a compound."""
    words = sorted(dict.fromkeys(long_words(fold(query))), key=len, reverse=True)[:_MAX_QUERY_WORDS]
    trigrams = {word[at : at + 3] for word in words for at in range(min(len(word), 30) - 2)}
    parts = [word for word in words if len(word) >= _MIN_PART_LETTERS]
    counts = [{trigram: n for trigram in trigrams if (n := text.count(trigram))} for text in texts]
    scores = zip(texts, _term_scores(query, texts), _bm25(counts, list(map(len, texts))), strict=True)
    return [
        by_terms + _TRIGRAM_SHARE * by_trigrams if by_terms or any(part in text for part in parts) else 0
        for text, by_terms, by_trigrams in scores
    ]


def _term_scores(query: str, texts: Sequence[str]) -> list[float]:
    """BM25, and more for terms that stand in one sentence, or side by side as they do in the query."""
    asked = search_terms(query)
    wanted, wanted_pairs = set(asked), set(_pairs(asked))
    lengths, matches, pairs, by_sentence = [], [], [], []
    for text in texts:
        sentences = [search_terms(sentence) for sentence in _SENTENCE_END.split(text)]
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
    """Of neighbouring words, each of which gives two search terms."""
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


def _split(text: str, max_chars: int, since: int, overhead: Callable[[Passage], int]) -> Iterator[Passage]:
    """A paragraph stays whole if it can be returned whole."""
    for heading, begin, end in _paragraphs(text, min(PIECE_CHARS, max_chars // 2)):
        begin = max(begin, since)
        room = min(MAX_PASSAGE_CHARS, max_chars - overhead(Passage("", end, heading, 0)))
        limit = room if end - begin <= room else min(PIECE_CHARS, room)
        while begin < end and limit > 0:
            cut = end
            if end - begin > limit:
                # Even pieces, so that no scrap is left at the end.
                size = math.ceil((end - begin) / math.ceil((end - begin) / limit))
                cut = break_before(text, begin + size // 2, begin + min(limit, size * 5 // 4))
            if piece := text[begin:cut].rstrip():
                yield Passage(piece, begin, heading, 0)
            begin = cut


def _paragraphs(text: str, limit: int) -> Iterator[tuple[str, int, int]]:
    """Blocks under their headings. One too short to stand alone, or that introduces the next, is joined to it."""
    heading, begin, end = "", 0, 0
    for block in _BLOCK.finditer(text):
        title = _HEADING.match(block[0])
        leads_on = end - begin < MIN_PASSAGE_CHARS or text[end - 1] in ":："
        if title or not end or not leads_on or block.end() - begin > limit:
            # A heading that its text is too long to join is left to that text's label.
            if end and (title or not _HEADING.fullmatch(text, begin, end)):
                yield heading, begin, end
            begin = block.start()
        if title:
            heading = plain_text(title[2][:500]).strip()
        end = block.end()
    if end:
        yield heading, begin, end


def _without_targets(markdown: str) -> str:
    return _LINK.sub(r"\g<label>", markdown) if "](" in markdown else markdown


def _unmarked(match: re.Match[str]) -> str:
    if inner := match["starred"] or match["barred"] or match["label"]:
        return "" if match["image"] else plain_text(inner)
    return match["escaped"] or match["code"] or match["block"] or ""
