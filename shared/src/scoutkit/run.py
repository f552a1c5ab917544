"""One piece of work as it goes: its progress, what it spends, and a journal that lets it go on after a crash."""

import copy
import hashlib
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any, Protocol

from scoutkit.errors import ScoutkitError, pack_error, unpack_error
from scoutkit.loose_json import Json
from scoutkit.records import from_record


@dataclass
class Spend:
    searches: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0  # only what vendors state
    cached_tokens: int = 0  # those of the input tokens that a vendor read from its cache, at a lower price

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def add(self, other: "Spend") -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))


class Journal(Protocol):
    async def recall(self, key: str) -> Json | None: ...

    async def record(self, key: str, entry: Json) -> None: ...


class Run:
    """What a job's work is handed: it reports progress here, and records the steps that must not be paid twice."""

    def __init__(
        self,
        on_progress: Callable[[str], None] | None = None,
        *,
        on_findings: Callable[[str], None] | None = None,
        journal: Journal | None = None,
        started: datetime | None = None,
        around_step: Callable[[], AbstractAsyncContextManager[object]] = nullcontext,
    ) -> None:
        self.spend = Spend()
        self.vendors: set[str] = set()  # those who answered; inner runs share the set
        self.started = started or datetime.now().astimezone()
        # The clock may be set back, so it is read only once.
        self._began = time.monotonic() - max(0, time.time() - self.started.timestamp())
        self._around_step = around_step
        self._on_progress = on_progress
        self._on_findings = on_findings
        self._journal = journal
        self._outer_spends: tuple[Spend, ...] = ()
        self._scope = ""
        self._repeats: Counter[str] = Counter()

    @property
    def elapsed_s(self) -> float:
        return round(time.monotonic() - self._began, 1)

    def progress(self, message: str) -> None:
        if self._on_progress:
            self._on_progress(message)

    def show_findings(self, findings: str) -> None:
        """Say what is known so far, for a caller who cannot wait for the end."""
        if self._on_findings:
            self._on_findings(findings)

    def child(self, name: str, label: str = "", on_findings: Callable[[str], None] | None = None) -> "Run":
        """For one of several parts that run at once. Its steps are recorded under its `name`, so that they replay
        whichever part is quicker. What it spends counts here too."""
        child = self._inner(digest([self._scope, name]))
        child._outer_spends = (self.spend, *self._outer_spends)
        child._on_progress = lambda message: self.progress(f"{label}: {message}" if label else message)
        child._on_findings = on_findings or self._on_findings
        return child

    async def recorded_step(self, request: Any, work: Callable[["Run"], Awaitable[Json]]) -> Json:
        """Do `work`, or give what it gave before the restart. Failures replay too, so the run takes the same path."""
        if self._journal is None and not self._outer_spends:
            return await work(self)
        name = digest([self._scope, request])
        self._repeats[name] += 1
        key = f"{name}.{self._repeats[name]}"
        entry = await self._journal.recall(key) if self._journal else None
        if entry is None:
            async with self._around_step():
                entry = await self._step(key, work)
                if self._journal:
                    await self._journal.record(key, entry)
        self.add_spend(from_record(Spend, entry["spend"]))
        self.vendors.update(entry.get("vendors", ()))
        if "error" in entry:
            raise unpack_error(entry["error"])
        value: Json = entry["value"]
        return value

    def add_spend(self, spent: Spend) -> None:
        for spend in (self.spend, *self._outer_spends):
            spend.add(spent)

    def _inner(self, scope: str) -> "Run":
        inner = copy.copy(self)
        inner.spend, inner._outer_spends, inner._scope, inner._repeats = Spend(), (), scope, Counter()
        return inner

    async def _step(self, key: str, work: Callable[["Run"], Awaitable[Json]]) -> Json:
        step = self._inner(key)
        try:
            outcome = {"value": await work(step)}
        except ScoutkitError as error:
            outcome = {"error": pack_error(error)}
        return outcome | {"spend": asdict(step.spend), "vendors": sorted(self.vendors)}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]
