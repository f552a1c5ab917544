"""Finds independent sources that say the same thing with another figure, or one of them with a "not"."""

from collections.abc import Iterable, Sequence

from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import plain_text
from scoutkit.text.ranking import Ranker
from scoutkit.text.sentences import split_sentences
from scoutkit.text.splitting import Passage
from scoutkit_checks import clashes
from scoutkit_research.evidence.sources import Source
from scoutkit_research.select import select

_ALIKE = 0.6
_MOST_REPORTED = 8
_CHARS_A_STATEMENT = 3000
_QUOTE_CHARS = 300


def disagreements_with(statements: Sequence[tuple[int, str]], sources: Sequence[Source]) -> list[Json]:
    """`statements` are sentences that a report relies on, each with its source's number."""
    originals = [source for source in sources if not source.copy_of]
    near = select(originals, [text for _, text in statements], _CHARS_A_STATEMENT * len(statements)).chosen
    own = [(sources[number - 1].copy_of or number, text) for number, text in statements]
    return _found(own, _sentences((each.source, each.passage) for each in near))


def disagreements_among(passages: Sequence[tuple[int, Passage]]) -> list[Json]:
    sentences = _sentences(passages)
    return _found(sentences, sentences)


def _sentences(passages: Iterable[tuple[int, Passage]]) -> list[tuple[int, str]]:
    """A manual's entries are left out, since "The default is 5" and "The default is 8" are about two things."""
    prose = ((number, passage) for number, passage in passages if not passage.term and not passage.shows_something)
    return [(number, each) for number, passage in prose for each in split_sentences(plain_text(passage.text))]


def _found(statements: Sequence[tuple[int, str]], others: Sequence[tuple[int, str]]) -> list[Json]:
    ranker, found = Ranker(text for _, text in others), dict[frozenset[str], Json]()
    for number, statement in dict.fromkeys(statements):
        for (other, sentence), share in zip(others, ranker.shares(statement), strict=True):
            if other != number and share >= _ALIKE and clashes(statement, sentence):
                quotes = [one_line(each, _QUOTE_CHARS) for each in (statement, sentence)]
                found.setdefault(frozenset(quotes), {"sources": [number, other], "quotes": quotes})
    return list(found.values())[:_MOST_REPORTED]
