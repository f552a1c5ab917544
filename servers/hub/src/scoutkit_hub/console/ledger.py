"""Spending and the latest calls, kept in a file so that they outlive a restart. What a call was about is not kept."""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict

from pydantic import BaseModel, Field

from scoutkit.loose_json import Json
from scoutkit.paths.private import make_folder, write_whole
from scoutkit.run import Spend
from scoutkit_serving.metrics import Activity
from scoutkit_tools.call_ids import owner
from scoutkit_tools.services import Services

_CALLS_KEPT = 100


class _Call(BaseModel):
    time: float
    call_id: str
    tool: str
    status: str
    seconds: float
    failed: bool
    jobs: list[str]


class _Stored(BaseModel):
    since: float = Field(default_factory=time.time)
    spend: dict[str, Spend] = {}
    calls: dict[str, list[_Call]] = {}  # by their owner


class Ledger:
    """Each save adds only what is new to the file, so several servers can share a home."""

    def __init__(self, services: Services, activity: Activity) -> None:
        self._services = services
        self._activity = activity
        self._path = services.settings.scoutkit_home / "activity.json"
        self._spent: dict[str, Spend] = {}
        self._saved: tuple[dict[str, Json], dict[str, list[_Call]]] = {}, {}

    def read(self) -> Json:
        """`since` when it counts, the `spend` by vendor, and the `calls` of whoever is asking."""
        stored = self._merged(*self._own())
        own = list(self._activity.latest_calls)
        known = {call["call_id"] for call in own}
        earlier = [call.model_dump() for call in stored.calls.get(owner.get(), []) if call.call_id not in known]
        spend = [{"vendor": vendor} | asdict(spent) for vendor, spent in stored.spend.items()]
        return {"since": min(stored.since, self._activity.since), "spend": spend, "calls": own + earlier}

    def save(self) -> None:
        if (own := self._own()) != self._saved:
            with suppress(OSError):  # the next save tries again
                make_folder(self._path.parent)
                write_whole(self._path, json.dumps(self._merged(*own).model_dump()).encode())
                self._saved = own

    def _own(self) -> tuple[dict[str, Json], dict[str, list[_Call]]]:
        if self._services.has_used_the_web:
            self._spent = self._services.parts.api.spend_by_vendor  # held, since the parts close before the last save
        calls = {
            who: [_Call(**call) for call in latest if "seconds" in call]
            for who, latest in self._activity.calls_by_owner.items()
            if latest
        }
        return {vendor: asdict(spent) for vendor, spent in self._spent.items()}, calls

    def _merged(self, spend: dict[str, Json], calls: dict[str, list[_Call]]) -> _Stored:
        stored = _Stored(since=self._activity.since)
        with suppress(OSError, ValueError):
            stored = _Stored.model_validate_json(self._path.read_bytes())
        for vendor, spent in spend.items():
            new = Counter(spent) - Counter(self._saved[0].get(vendor, {}))
            stored.spend.setdefault(vendor, Spend()).add(Spend(**new))
        for who, latest in calls.items():
            by_id = {call.call_id: call for call in (*stored.calls.get(who, []), *latest)}
            stored.calls[who] = sorted(by_id.values(), key=lambda call: call.time)[-_CALLS_KEPT:]
        return stored
