"""The outcome of checking one claim, and of checking many."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from scoutkit.loose_json import Json
from scoutkit.records import to_record

Verdict = Literal["supported", "matched", "doubtful", "unsupported", "unreachable", "unchecked"]

PASSING = ("supported", "matched")
FAILING = ("doubtful", "unsupported")


@dataclass(frozen=True)
class Check:
    """`quote` is the source's own words that bear on the claim; `reason` says why a claim did not pass.

    `contradicted` means that the quote says otherwise, and `derivation` is how a figure was worked out. `context` is
    the heading and the sentences that the claim leans on. Where neither code nor a model passed it, `passage` holds the
    source's nearest words. `section` is where the quote stands, and `copy_age` how old a stored copy of the source is.
    """

    claim: str
    url: str
    verdict: Verdict
    quote: str = ""
    reason: str = ""
    contradicted: bool = False
    derivation: str = ""
    context: str = ""
    passage: str = ""
    section: str = ""
    copy_age: str = ""

    def to_json(self) -> Json:
        return to_record(self, "claim", "url", "verdict", "quote", "reason")


def count_verdicts(checks: Iterable[Check]) -> dict[str, int]:
    verdicts = [check.verdict for check in checks]
    return {verdict: verdicts.count(verdict) for verdict in get_args(Verdict)}
