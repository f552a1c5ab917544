"""The outcome of checking one claim, and of checking many."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from scoutkit_research.checks.matching import Verdict

PASSING = ("supported", "matched")


@dataclass(frozen=True)
class Check:
    """`quote` is the source's own words nearest to the claim; `reason` says why a claim did not pass."""

    claim: str
    url: str
    verdict: Verdict
    quote: str = ""
    reason: str = ""


def count_verdicts(checks: Iterable[Check]) -> dict[str, int]:
    verdicts = [check.verdict for check in checks]
    return {verdict: verdicts.count(verdict) for verdict in get_args(Verdict)}
