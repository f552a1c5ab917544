"""A small entailment model's opinion on what code decided. It knows English only, and is often wrong when it
objects, so it never lowers a verdict below `doubtful`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from scoutkit.concurrency import compute
from scoutkit.errors import ConfigError
from scoutkit.models.interface import Entailment
from scoutkit.run import Run
from scoutkit.text.language import Language, language_of
from scoutkit_research.checks.cases import Case
from scoutkit_research.checks.matching import Match
from scoutkit_research.checks.source_text import GAP

# Set on the tuning halves of the manuals' claims.
_SURE = 0.7
_ENGLISH = Language("LATIN", is_english=True)


class SecondOpinion:
    def __init__(self, load: Callable[[], Entailment]) -> None:
        self._load = cache(load)
        self._one_at_a_time = asyncio.Lock()

    async def weigh(self, cases: Sequence[Case], run: Run) -> tuple[list[Match], list[str]]:
        matches = []
        for case in cases:
            try:
                async with self._one_at_a_time:
                    matches.append(await compute(self._weighed, case))
            except ConfigError as error:
                return [each.match for each in cases], [f"The local model was not used. {error}"]
        return matches, []

    def _weighed(self, case: Case) -> Match:
        match, claim = case.match, case.statement.text
        is_open = match.quote and not match.is_final and not match.derivation and not match.missing
        if not is_open or not language_of(f"{claim} {match.quote}").may_be(_ENGLISH):
            return match
        quote = " ".join([match.section + ":"] * bool(match.section) + match.quote.split(GAP))
        if match.verdict != "matched" and not match.is_loosely_worded:
            return match
        # The sentences around a quote may hold its subject, or the condition under which it is true.
        chances = [self._load().chances(evidence, claim) for evidence in dict.fromkeys((quote, match.passage or quote))]
        entailed, contradicted = (max(each) >= _SURE for each in zip(*chances, strict=True))
        if entailed:
            return replace(match, verdict="matched", reason="")
        if contradicted:
            return replace(match, verdict="doubtful", reason="a local model reads the source as saying otherwise")
        return match
