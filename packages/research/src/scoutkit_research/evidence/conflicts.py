"""Finds independent sources that say the same thing with another figure, or one of them with a "not"."""

from collections import Counter
from collections.abc import Iterable

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_research.checks.numbers import numbers_in, values_in
from scoutkit_research.checks.opposites import negated_terms, opposite_in
from scoutkit_research.checks.reading import Statement
from scoutkit_research.checks.wording import content_terms
from scoutkit_research.evidence.store import Evidence

_ALIKE = 0.6
_FEWEST_SHARED_TERMS = 3
_MOST_REPORTED = 8


def find_disagreements(statements: Iterable[tuple[int, str]], evidence: Evidence) -> list[Json]:
    """`statements` are sentences that the report relies on, each with its source's number."""
    originals = [source for source in evidence.sources if not source.copy_of]
    found: dict[frozenset[str], Json] = {}
    for number, statement in dict.fromkeys(statements):
        wanted = frozenset(content_terms(statement))
        for other in originals:
            stop_if_cancelled()
            if other.number == evidence.original_of(number):
                continue
            text = other.index
            sharing = Counter(at for term in wanted for at in text.holders.get(term, ()))
            near = sorted(at for at, count in sharing.items() if count >= _ALIKE * len(wanted))
            # In a manual, "The default is 5" and "The default is 8" stand under two different entries.
            near = [at for at in near if " > " not in text.sentences[at].section and text.sentences[at].is_prose]
            alike = [text.sentences[at].text for at in near if _alike(wanted, frozenset(text.sentence_terms[at]))]
            if alike and all(_clash(statement, sentence) for sentence in alike):
                sides = {"sources": [number, other.number], "quotes": [one_line(s, 300) for s in (statement, alike[0])]}
                found.setdefault(frozenset((statement, alike[0])), sides)
    return list(found.values())[:_MOST_REPORTED]


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _FEWEST_SHARED_TERMS and shared >= _ALIKE * len(one | other)


def _clash(one: str, other: str) -> bool:
    ours, theirs = (set(Statement(sentence).names) for sentence in (one, other))
    if ours - theirs and theirs - ours:  # the same wording about two different things
        return False
    if bool(negated_terms(one)) != bool(negated_terms(other)) or opposite_in(one, other):
        return True
    return _has_own_figure(one, other) and _has_own_figure(other, one)


def _has_own_figure(sentence: str, other: str) -> bool:
    values = values_in(other)
    return any(not number.is_among(values) for number in numbers_in(sentence))
