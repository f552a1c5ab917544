"""Pauses a job whose caller left before its id was shown, so that it does not spend unseen.

Many clients cancel on their own time-out and then repeat the request, so the job is not cancelled. It stops between
two steps and keeps its journal. The marks are attachments, so that they reach whichever process runs the job.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar

from scoutkit_jobs.store import Store, StoreError, pack_entry, unpack_entry

GRACE_S = 10

_is_in_step: ContextVar[bool] = ContextVar("is_in_step", default=False)


class Pauses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiters: Counter[str] = Counter()
        self._timers: dict[str, asyncio.Task[None]] = {}

    async def aclose(self) -> None:
        for job_id, timer in list(self._timers.items()):
            timer.cancel()
            await self._pause(job_id, 0)

    @contextmanager
    def waiting(self, job_id: str) -> Iterator[None]:
        if timer := self._timers.pop(job_id, None):
            timer.cancel()
        self._waiters[job_id] += 1
        try:
            yield
        finally:
            self._waiters -= Counter([job_id])

    def abandon(self, job_id: str) -> None:
        if job_id not in self._timers:
            self._timers[job_id] = asyncio.create_task(self._pause(job_id, GRACE_S))

    async def note_shown(self, job_id: str) -> None:
        await self._store.attach(job_id, "shown", pack_entry({"is_set": True}))
        await self.lift(job_id)

    async def lift(self, job_id: str) -> None:
        if await is_paused(self._store, job_id):
            await self._store.attach(job_id, "paused", pack_entry({}))

    async def _pause(self, job_id: str, after_s: float) -> None:
        await asyncio.sleep(after_s)
        self._timers.pop(job_id, None)
        with suppress(StoreError):
            if not self._waiters[job_id] and not await self._store.attachment(job_id, "shown"):
                await self._store.attach(job_id, "paused", pack_entry({"is_set": True}))


async def is_paused(store: Store, job_id: str) -> bool:
    packed = await store.attachment(job_id, "paused")
    return bool(packed and unpack_entry(packed))


class StepGate:
    """While it is shut no step begins. Those under way, and the steps inside them, go on to their end."""

    def __init__(self) -> None:
        self.steps_under_way = 0
        self._open = asyncio.Event()
        self._open.set()

    @property
    def is_shut(self) -> bool:
        return not self._open.is_set()

    def set_shut(self, is_shut: bool) -> None:
        (self._open.clear if is_shut else self._open.set)()

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        if not _is_in_step.get():
            await self._open.wait()
        token = _is_in_step.set(True)
        self.steps_under_way += 1
        try:
            yield
        finally:
            self.steps_under_way -= 1
            _is_in_step.reset(token)
