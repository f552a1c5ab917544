"""Checks as a reader gets them: what needs attention first, and each passage once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit.text.quotes import GAP
from scoutkit_checks.verdicts import PASSING, Check

_ATTENTION = ("unsupported", "doubtful", "unreachable", "unchecked", "supported", "matched")
_LONGEST_CLAIM = 2000
_BREAK = re.compile(rf"\n|{re.escape(GAP.strip())}")


def for_a_reader(checks: Sequence[Check]) -> tuple[list[Json], dict[str, str]]:
    """The claims, and by id the passages that several of them use. A passage that only one uses stands beside it."""
    ordered = sorted(checks, key=lambda check: (not check.contradicted, _ATTENTION.index(check.verdict)))
    widest = _widest(ordered)
    uses = Counter(widest[check.url, check.passage] for check in ordered if check.passage)
    ids = {passage: f"p{at}" for at, passage in enumerate((each for each, count in uses.items() if count > 1), 1)}
    claims = []
    for check in ordered:
        shared = ids.get(widest.get((check.url, check.passage), ""))
        brief = replace(
            check,
            claim=one_line(check.claim, _LONGEST_CLAIM),
            passage="" if shared else check.passage,
            section="" if check.passage else check.section,
            context="" if check.verdict in PASSING else check.context,
        )
        claims.append(brief.to_json() | ({"passage_id": shared} if shared else {}))
    return claims, {name: passage for passage, name in ids.items()}


def _widest(checks: Sequence[Check]) -> dict[tuple[str, str], str]:
    """For each passage, the longest one of the same source that holds all of it."""
    by_source: dict[str, list[str]] = {}
    for check in sorted((each for each in checks if each.passage), key=lambda each: -len(each.passage)):
        by_source.setdefault(check.url, []).append(check.passage)
    found = {}
    for url, passages in by_source.items():
        for passage in passages:
            pieces = [each.strip() for each in _BREAK.split(passage)]
            found[url, passage] = next(other for other in passages if all(piece in other for piece in pieces))
    return found
