"""Asks providers in turn until one has results, and rests those that keep failing."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from scoutkit.api.client import out_of_time
from scoutkit.errors import ApiError, UpstreamError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_search.providers.base import Provider
from scoutkit_search.query import Query
from scoutkit_search.registry import HOW_TO_GET_SEARCH, REQUIRED_SETTING
from scoutkit_search.results import Answer, iso_day, merge_hits

FAILURES_BEFORE_REST = 3
FAILURE_REST_S = 30
ACCOUNT_REST_S = 600


@dataclass(frozen=True)
class _Cooldown:
    until: float
    reason: str
    binding: bool  # the vendor asked for it, so it holds even when nobody else can answer


class FallbackChain:
    def __init__(self, timeout_s: float) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.latest_faults: dict[str, str] = {}  # by provider; "" if its latest search was answered
        self._timeout_s = timeout_s
        self._failures_in_a_row: Counter[str] = Counter()
        self._rests: dict[str, _Cooldown] = {}

    def resting(self) -> dict[str, float]:
        """Seconds of rest left, by provider."""
        return {name: left for name, rest in self._rests.items() if (left := rest.until - time.monotonic()) > 0}

    async def search(self, providers: Sequence[Provider], query: Query, run: Run) -> tuple[Provider, Answer]:
        deadline = asyncio.get_running_loop().time() + self._timeout_s
        attempts: list[Json] = []
        refused_accounts: set[str] = set()
        empty: tuple[Provider, Answer] | None = None
        for provider in self._in_order(providers, attempts):
            if provider.name in refused_accounts:
                continue
            started = time.monotonic()
            try:
                answer = await self._ask(provider, query, run, deadline)
            except ApiError as error:
                attempts.append(self._attempt(provider, error.fault, str(error), started))
                if self._note_failure(provider, error):
                    refused_accounts.add(provider.name)
                if asyncio.get_running_loop().time() >= deadline:
                    break
                continue
            self._note_success(provider)
            run.vendors.add(provider.name)
            attempts.append(self._attempt(provider, "ok" if answer.hits else "empty", "", started))
            answer.backend, answer.attempts = provider.name, attempts
            if answer.hits:
                return provider, answer
            empty = empty or (provider, answer)
        if empty:
            return empty
        reasons = " ".join(f"{_label(attempt)}: {attempt['error']}" for attempt in attempts)
        keyless = all(provider.name not in REQUIRED_SETTING for provider in providers)
        raise UpstreamError(f"No provider answered. {reasons}" + (f" {HOW_TO_GET_SEARCH}." if keyless else ""))

    def _in_order(self, providers: Sequence[Provider], attempts: list[Json]) -> list[Provider]:
        """Rested providers go last, so a topped-up account is noticed as soon as it is needed."""
        fresh, rested = [], []
        for provider in providers:
            rests = [self._rests[name] for name in self.resting() if name in (provider.name, _key(provider))]
            if not rests:
                fresh.append(provider)
                continue
            left = rests[0].until - time.monotonic()
            attempts.append(
                self._attempt(provider, "resting", f"rested for {left:.0f} s more after: {rests[0].reason}")
            )
            if not any(rest.binding for rest in rests):
                rested.append(provider)
        return fresh + rested

    async def _ask(self, provider: Provider, query: Query, run: Run, deadline: float) -> Answer:
        try:
            async with asyncio.timeout_at(deadline):
                answer = await provider.search(query, run)
        except TimeoutError:
            raise out_of_time(self._timeout_s) from None
        return _filtered(answer, query, run.started.date())

    def _attempt(self, provider: Provider, outcome: str, error: str, started: float | None = None) -> Json:
        self.outcomes[provider.name, outcome] += 1
        attempt: Json = {"provider": provider.name, "route": provider.route, "outcome": outcome, "error": error}
        if started is not None:
            self.latest_faults[provider.name] = error
            attempt["elapsed_s"] = round(time.monotonic() - started, 1)
        return {key: value for key, value in attempt.items() if value != ""}

    def _note_success(self, provider: Provider) -> None:
        del self._failures_in_a_row[_key(provider)]
        for name in (provider.name, _key(provider)):
            if name in self._rests and not self._rests[name].binding:
                del self._rests[name]

    def _note_failure(self, provider: Provider, error: ApiError) -> bool:
        """True if the whole account is at fault, not only this route."""
        now = time.monotonic()
        if error.retry_after or error.fault in ("key", "credit"):
            self._rests[provider.name] = _Cooldown(
                now + (error.retry_after or ACCOUNT_REST_S), str(error), bool(error.retry_after)
            )
            return True
        if error.fault not in ("request", "overflow"):  # those are faults of one query
            self._failures_in_a_row[_key(provider)] += 1
        if self._failures_in_a_row[_key(provider)] >= FAILURES_BEFORE_REST:
            self._rests[_key(provider)] = _Cooldown(now + FAILURE_REST_S, str(error), binding=False)
        return False


def _key(provider: Provider) -> str:
    return _label({"provider": provider.name, "route": provider.route})


def _label(attempt: Json) -> str:
    return f"{attempt['provider']} ({attempt['route']})" if attempt.get("route") else str(attempt["provider"])


def _filtered(answer: Answer, query: Query, today: date) -> Answer:
    """Apply the filters ourselves, since several providers lack or ignore them."""
    hits = merge_hits(answer.hits)
    kept = [hit for hit in hits if query.allows_site(hit.url) and query.allows_day(iso_day(hit.published), today)]
    warnings = list(answer.warnings)
    if undated := sum(not iso_day(hit.published) for hit in kept) if query.is_dated else 0:
        warnings.append(f"Results with no date ({undated}) were kept; their age is unknown.")
    # An answer that drew on pages outside the filter is written anew from the rest.
    trusted = len(kept) == len(hits) and (kept or not query.is_filtered)
    text = answer.text if trusted else ""
    return replace(answer, hits=kept if text else kept[: query.max_results], text=text, warnings=warnings)
