"""A page's text, indexed for finding quotes and the sentences nearest to a claim."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, pairwise

from scoutkit.text.markdown import plain_text
from scoutkit.text.sentences import split_sentences
from scoutkit.text.words import terms
from scoutkit_research.checks.numbers import months_in, values_in
from scoutkit_research.checks.wording import Language, content_terms, language_of, skeleton

_FOOTNOTE_MARK = re.compile(r"(?:<sup>)?\[+\^?\d{1,3}\]+(?:</sup>)?")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SHORTEST_QUOTE_TERMS = 3


def readable(markdown: str) -> str:
    """Plain words, without the page's own footnote marks, which would pass for our citations."""
    return _FOOTNOTE_MARK.sub("", plain_text(markdown))


class SourceText:
    def __init__(self, markdown: str, *facts: str, url: str = "") -> None:
        """`facts` are its title, author and date. They and its site's name may be mentioned in a claim too."""
        self.plain = "\n\n".join(filter(None, (readable(markdown), *facts)))
        self._site = url.partition("//")[2].partition("/")[0]
        self.sentences = split_sentences(self.plain)

    @cached_property
    def sentence_terms(self) -> list[frozenset[str]]:
        return [frozenset(content_terms(sentence)) for sentence in self.sentences]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(content_terms(self._site)).union(*self.sentence_terms)

    @cached_property
    def word_pairs(self) -> frozenset[int]:
        return frozenset(map(hash, pairwise(terms(self.plain))))

    @cached_property
    def values(self) -> frozenset[float]:
        return values_in(self.plain)

    @cached_property
    def months(self) -> set[int]:
        return months_in(self.plain)

    @cached_property
    def language(self) -> Language:
        return language_of(self.plain[:3000])

    @cached_property
    def _skeleton(self) -> tuple[str, list[int]]:
        pieces = [skeleton(sentence) for sentence in self.sentences]
        return "".join(pieces), list(accumulate(map(len, pieces)))

    def holds(self, quotation: str) -> bool:
        return all(skeleton(piece) in self._skeleton[0] for piece in _ELLIPSIS.split(quotation))

    def find_quote(self, quote: str) -> str:
        """The page's own whole sentences around a quote, or "". Whole, so that a quote cannot shed a "not"."""
        quote = readable(quote)
        if len(terms(quote)) < _SHORTEST_QUOTE_TERMS:
            return ""
        whole, ends = self._skeleton
        found: set[int] = set()
        position = 0
        for piece in filter(None, map(skeleton, _ELLIPSIS.split(quote))):
            start = whole.find(piece, position)
            if start < 0:
                return ""
            position = start + len(piece)
            found.update(range(bisect_right(ends, start), bisect_right(ends, position - 1) + 1))
        return self.join(sorted(found))

    def join(self, indices: list[int]) -> str:
        parts = []
        for previous, index in pairwise([indices[0] - 1, *indices] if indices else []):
            parts += ["[...]"] * (index != previous + 1) + [self.sentences[index].lstrip("#>-* ")]
        return " ".join(parts)
