"""A page as sentences, each with what it stands under, indexed for finding quotes and the words nearest to a claim."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.text.language import Language, language_of
from scoutkit.text.markdown import Block, cells, plain_text, plain_words
from scoutkit.text.sections import Placed, placed_blocks
from scoutkit.text.sentences import split_sentences
from scoutkit.text.words import terms
from scoutkit_research.checks.numbers import Number, figures_in, months_in, values_in
from scoutkit_research.checks.wording import NEGATION, WORD, content_terms, skeleton, word_pairs

GAP = " [...] "
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_WRAPPED_LINE = re.compile(r"\n[ \t]*(?=[a-zа-я])|(?<=[^\n]{50}[a-zа-я,])\n[ \t]*")
_SHORTEST_QUOTE_TERMS = 3
_LONGEST_CODE = 300


@dataclass(frozen=True, slots=True)
class Sentence:
    """`block` is shared by the sentences of one paragraph. A table's row is one sentence, and has `cells`."""

    text: str
    block: int
    section: str = ""
    lead_in: str = ""
    cells: tuple[tuple[str, str], ...] = ()  # each with its column's head
    is_prose: bool = True


def row_text(row: tuple[tuple[str, str], ...]) -> str:
    rest = "; ".join(f"{head}: {cell}" if head else cell for head, cell in row[1:] if cell)
    return " — ".join(filter(None, (row[0][1], rest)))


class SourceText:
    def __init__(self, markdown: str, *facts: str, url: str = "", is_partial: bool = False) -> None:
        """`facts` are its title, author and date. They and its site's name may be mentioned in a claim too."""
        self.is_partial = is_partial
        self.about = " ".join([*facts, url.partition("//")[2].partition("/")[0]])
        self.sentences = [each for n, placed in enumerate(placed_blocks(markdown)) for each in _sentences(n, placed)]
        self.sentences += [Sentence(fact, -n, is_prose=False) for n, fact in enumerate(facts, 1) if fact]

    @cached_property
    def plain(self) -> str:
        return "\n".join(sentence.text for sentence in self.sentences)

    @cached_property
    def sentence_terms(self) -> list[tuple[str, ...]]:
        return [tuple(content_terms(sentence.text)) for sentence in self._each_sentence()]

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """For each term, the sentences that hold it."""
        found = defaultdict(list)
        for at, own in enumerate(self.sentence_terms):
            for term in set(own):
                found[term].append(at)
        return dict(found)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset([*self.holders, *content_terms(self.about)])

    @cached_property
    def section_words(self) -> frozenset[str]:
        return frozenset(WORD.findall(" ".join({sentence.section for sentence in self.sentences})))

    @cached_property
    def word_pairs(self) -> frozenset[int]:
        return frozenset(pair for each in self._each_sentence() for pair in word_pairs(each.text))

    @cached_property
    def figures(self) -> list[tuple[int, list[Number], frozenset[float]]]:
        """The sentences that give figures: each one's place, its figures, and every value that it can back."""
        found = ((at, each.text, values_in(each.text)) for at, each in enumerate(self._each_sentence()))
        return [(at, figures_in(text), values) for at, text, values in found if values]

    @cached_property
    def values(self) -> frozenset[float]:
        return frozenset(value for _, _, values in self.figures for value in values)

    @cached_property
    def months(self) -> set[int]:
        return months_in(self.plain)

    @cached_property
    def language(self) -> Language:
        return language_of(" ".join(each.text for each in self.sentences[:400] if each.is_prose) or self.plain)

    @cached_property
    def _skeleton(self) -> tuple[str, list[int]]:
        pieces = [_quotable(sentence) for sentence in self._each_sentence()]
        return "".join(pieces), list(accumulate(map(len, pieces)))

    def rarity(self, term: str) -> float:
        return math.log(1 + (len(self.sentences) + 10) / (1 + len(self.holders.get(term, ()))))

    def holds(self, quotation: str) -> bool:
        return all(skeleton(piece) in self._skeleton[0] for piece in _ELLIPSIS.split(quotation))

    def find_quote(self, quote: str) -> str:
        """The page's own whole sentences around a quote, or "". Whole, so that a quote cannot shed a "not"."""
        quote = plain_text(quote, footnotes=False)
        if len(terms(quote)) < _SHORTEST_QUOTE_TERMS:
            return ""
        whole, ends = self._skeleton
        found: set[int] = set()
        position = 0
        for piece in filter(None, map(skeleton, _ELLIPSIS.split(quote))):
            # Pieces are looked for in order, but a writer may give them in any.
            start = whole.find(piece, position) if piece in whole[position:] else whole.find(piece)
            if start < 0:
                return self._shortened_to(quote)
            position = start + len(piece)
            found.update(range(bisect_right(ends, start), bisect_right(ends, position - 1) + 1))
        runs = [(GAP if at - 1 not in found else " ") + self.sentences[at].text for at in sorted(found)]
        return "".join(runs).removeprefix(GAP)

    def section_of(self, quote: str) -> str:
        return next((each.section for each in self.sentences if each.is_prose and quote.startswith(each.text)), "")

    def _shortened_to(self, quote: str) -> str:
        """The sentence of which the quote leaves out a few words without saying so, but no "not"."""
        wanted = terms(quote)
        holding = [set(self.holders.get(term, ())) for term in content_terms(quote)]
        for at in sorted(set.intersection(*holding)) if holding and len(wanted) > _SHORTEST_QUOTE_TERMS else ():
            text = self.sentences[at].text
            rest = iter(terms(text))
            if all(term in rest for term in wanted) and len(NEGATION.findall(text)) == len(NEGATION.findall(quote)):
                return text
        return ""

    def _each_sentence(self) -> Iterator[Sentence]:
        for sentence in self.sentences:
            stop_if_cancelled()
            yield sentence


def _quotable(sentence: Sentence) -> str:
    return skeleton(" ".join(cell for _, cell in sentence.cells) if sentence.cells else sentence.text)


def _sentences(number: int, placed: Placed) -> Iterator[Sentence]:
    stop_if_cancelled()
    block = placed.block
    lead_in = "".join(split_sentences(_words(placed.lead_in.text))[-1:]) if placed.lead_in else ""
    if block.kind == "row" and placed.head:
        heads = _cells(placed.head)
        row = tuple(("".join(heads[at : at + 1]), cell) for at, cell in enumerate(_cells(block)))
        yield from [Sentence(row_text(row), number, placed.section, lead_in, row)] if row else []
        return
    if block.kind == "code":
        texts = [block.text] if len(block.text) <= _LONGEST_CODE else block.text.split("\n")
    else:
        texts = split_sentences(_WRAPPED_LINE.sub(" ", _words(block.text)))
    is_prose = block.kind == "paragraph" and not placed.is_title
    yield from (Sentence(text.strip(), number, placed.section, lead_in, (), is_prose) for text in texts if text.strip())


def _cells(row: Block) -> list[str]:
    return [_words(row.text[start:end]) for start, end in cells(row.text)]


def _words(markdown: str) -> str:
    return plain_words(markdown, footnotes=False)
