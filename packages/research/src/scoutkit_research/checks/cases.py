"""A claim that is up for judgement, and what a judge must do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from scoutkit.run import Run
from scoutkit_research.checks.matching import Match
from scoutkit_research.checks.reading import Statement


class Cited(Protocol):
    """A source, as a judge needs it. `text` is its Markdown."""

    number: int
    title: str
    text: str
    is_partial: bool


@dataclass(frozen=True)
class Case:
    """`claim` is shown to the judge, with its `context`. `match` is what code made of it. Without `needs_sources`,
    its nearest passages are enough, because its sources were judged whole before or its quote is known."""

    claim: str
    statement: Statement
    sources: Sequence[Cited]
    match: Match
    context: str = ""
    may_be_remark: bool = False
    known_quotes: Sequence[str] = ()
    needs_sources: bool = True


class Judge(Protocol):
    async def weigh(self, cases: Sequence[Case], run: Run) -> tuple[list[Match], list[str]]:
        """A verdict for each case, and warnings. Whatever it fails to judge keeps the verdict of code."""


class NoJudge:
    async def weigh(self, cases: Sequence[Case], run: Run) -> tuple[list[Match], list[str]]:
        return [case.match for case in cases], []
