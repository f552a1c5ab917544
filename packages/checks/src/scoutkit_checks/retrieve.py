"""Finds the words of a source that decide a claim. It is the only step that guesses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from scoutkit.text.quotes import GAP, MAX_QUOTE_CHARS
from scoutkit.text.ranking import bm25_scores, telling_words
from scoutkit.text.words import search_terms, skeleton, spaced
from scoutkit_checks.documents import Contents, Sentence
from scoutkit_checks.surroundings import limits_of

# Tuned on the tuning half of the claims in `benchmarks.claims`.
PASSAGE_CHARS = 1400
_BLOCKS, _CITED_BLOCKS = 10, 30
_RELEVANT_SHARE, _BESIDE_A_CITED_SHARE = 0.4, 0.65
_NEIGHBOUR_SHARE = 0.75
_QUOTED_SENTENCES, _TELLING = 3, 2
_LONGEST_SENTENCE = 2000


@dataclass(frozen=True)
class Retrieved:
    """`sentences` are the best first. `cited` are those of the passage that the claim cites, and `named` those in the
    entries of a manual that it names, such as a function's or a setting's. `rows` are the table rows that it names."""

    sentences: list[Sentence]
    scores: dict[Sentence, float]
    cited: list[Sentence]
    named: list[Sentence]
    rows: list[Sentence]

    def to_quote(self, nearest: Sentence, contents: Contents) -> Sentence:
        """A neighbouring entry may have the claim's very words, and as its quote would seem to bear the claim out."""
        placed = contents.placed(nearest.block)
        rows = [each for each in self.rows if contents.placed(each.block).head == placed.head]
        own = [each for each in rows if each in self.cited or not self.cited]
        own = own or self.cited or (self.named if placed.term else [])
        return nearest if nearest in own or not own else own[0]


def retrieve(claim: str, contents: Contents, cited: str = "", blocks: int = _BLOCKS) -> Retrieved:
    """The sentences nearest to the claim. Those of the passage that it has `cited` come before the rest."""
    scores = contents.index.scores(claim)
    preferred, highest = _blocks_of(cited, contents), max(scores, default=0)
    for block in preferred:
        scores[block] += highest
    best = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])[:blocks]
    found = [sentence for block in best for sentence in contents.sentences(block)]
    own = dict(zip(found, bm25_scores(claim, [each.text for each in found]), strict=True))
    most, ranks = max(own.values(), default=0) or 1, {}
    for sentence in found:
        # A sentence's neighbours hold its subject, its condition or its exception.
        beside = contents.sentences(sentence.block)[max(0, sentence.place - 1) : sentence.place + 2]
        share = max(own[sentence], *(_NEIGHBOUR_SHARE * own[each] for each in beside)) / most
        ranks[sentence] = (scores[sentence.block] / scores[best[0]] + share) / (
            1 + sentence.is_title + 3 * _is_a_label(sentence)
        )
    found.sort(key=lambda each: -ranks[each])
    places = (preferred, set(contents.index.defining(claim)))
    in_cited, named = ([s for s in found if s.block in each and not s.is_title] for each in places)
    if in_cited:
        # The rest of the source is shown only for words of the claim that the cited passage lacks.
        terms = _terms_of(claim)
        lacking = terms.difference(*(_held(each, terms) for each in in_cited))
        ranks |= {each: 0 for each in found if each.block not in preferred and len(_held(each, lacking)) < _TELLING}
    words = spaced(claim)
    rows = [each for each in found if skeleton(each.row_name) and spaced(each.row_name) in words]
    return Retrieved(found, ranks, in_cited, named, rows)


def passage_of(
    found: Retrieved, contents: Contents, room: int = PASSAGE_CHARS, first: Sentence | None = None
) -> frozenset[Sentence]:
    """The best sentences that fit, each with those that limit it."""
    share = _BESIDE_A_CITED_SHARE if found.cited else _RELEVANT_SHARE
    least = share * max(found.scores.values(), default=0) * min(1, PASSAGE_CHARS / room)
    chosen = frozenset[Sentence]()
    for sentence in filter(None, (first, *(each for each in found.sentences if found.scores[each] >= least))):
        wanted = chosen.union(map(_cut, (sentence, *limits_of(sentence, contents))))
        if not chosen or len(shown(wanted)) <= room:
            chosen = wanted
    return chosen


def quote_of(claim: str, first: Sentence, passage: frozenset[Sentence]) -> str:
    """The nearest sentence, and those of the passage that hold a good part of the claim which it lacks."""
    lacking = _terms_of(claim)
    enough, much, chosen = max(_TELLING, len(lacking) / 5), len(lacking) / 3, [first]
    while len(chosen) < _QUOTED_SENTENCES:
        lacking -= _held(chosen[-1], lacking)
        room = MAX_QUOTE_CHARS - sum(len(each.text) + len(GAP) for each in chosen)
        others = [each for each in sorted(passage) if each.section == first.section and len(each.text) <= room]
        best = max(others, key=lambda each: len(_held(each, lacking)), default=first)
        if len(_held(best, lacking)) < enough:
            # Words do not tell what bears on a free paraphrase, so the quote runs on.
            following = [each for each in others if (each.block, each.place) == (first.block, first.place + 1)]
            chosen += following if len(lacking) > much and len(chosen) == 1 else []
            break
        chosen.append(best)
    ordered = sorted(chosen)
    gaps = (
        " " if (one.block, one.place + 1) == (other.block, other.place) else GAP for one, other in pairwise(ordered)
    )
    return "".join(gap + each.text for gap, each in zip(["", *gaps], ordered, strict=True))


def shown(sentences: Iterable[Sentence]) -> str:
    """Each section under its name in brackets, each paragraph on a line, and every gap inside one marked."""
    text, last = "", Sentence(-1, 0, "")
    for sentence in sorted(sentences):
        if sentence.block == last.block:
            text += " " if sentence.place == last.place + 1 else GAP
        else:
            text += "" if last.is_last else GAP.rstrip()
            text += f"\n[{sentence.section}]" if sentence.section not in ("", last.section) else ""
            text += f"\n{sentence.lead_in}" if sentence.lead_in not in ("", last.lead_in, last.text) else ""
            text += "\n" + (GAP.lstrip() if sentence.place else "")
        text += f"~~{sentence.text.strip('~')}~~" if sentence.is_struck else sentence.text
        last = sentence
    return (text + ("" if last.is_last else GAP)).strip()


def is_about(claim: str, passage: Iterable[Sentence]) -> bool:
    """Whether one of its sentences is. One word in common is chance, unless the claim has no more."""
    terms = _terms_of(claim)
    return any(len(_held(each, terms)) >= min(_TELLING, len(terms)) for each in passage)


def _terms_of(claim: str) -> set[str]:
    return {search_terms(word)[0] for word in telling_words(claim)}


def _held(sentence: Sentence, terms: set[str]) -> set[str]:
    text = spaced(f"{sentence.section} {sentence.text}")
    return {term for term in terms if term in text}


def _cut(sentence: Sentence) -> Sentence:
    gap = GAP.rstrip() * (len(sentence.text) > _LONGEST_SENTENCE)
    return replace(sentence, text=sentence.text[:_LONGEST_SENTENCE] + gap)


def _is_a_label(sentence: Sentence) -> bool:
    """A lone name, as in a table of contents, states nothing."""
    return sentence.text.isascii() and " " not in sentence.text and not sentence.lead_in and not sentence.is_title


def _blocks_of(cited: str, contents: Contents) -> list[int]:
    nearest = [each.start for each in contents.index.ranked(cited)[:_CITED_BLOCKS]] if cited else []
    words = skeleton(re.sub(r"(?m)^#+ .*", "", cited))  # a heading's words also stand in every link to it
    return [block for block in nearest if contents.holds(block, words)]
