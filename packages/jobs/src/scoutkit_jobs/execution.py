"""One job while this process runs it. If the store fails, the job goes on in memory but cannot resume."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict
from datetime import datetime
from typing import TypeVar

from scoutkit.errors import ScoutkitError, pack_error
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_jobs.job import PROGRESS_KEPT, Job, Result
from scoutkit_jobs.pausing import StepGate, is_paused
from scoutkit_jobs.store import Store, StoreError, pack_entry, unpack_entry

log = logging.getLogger(__name__)

T = TypeVar("T")
Perform = Callable[[Job, Run], Awaitable[Result]]

# How soon a cancellation made by another process is noticed.
_BEAT_S = 0.3


class Execution:
    def __init__(
        self, job: Job, store: Store | None, perform: Perform, lane: AbstractAsyncContextManager[object]
    ) -> None:
        """`store` is None for a job that could not be stored. The work waits until `lane` has room for it."""
        self.job = job
        self.is_stored = store is not None
        self.gate = StepGate()
        self._store = store
        self._has_attachments_stored = True
        self._changed = asyncio.Event()
        self._unsaved = False
        self._run: Run | None = None
        self._is_resumed = job.state == "running"
        self._work = asyncio.create_task(self._perform(perform, lane))

    async def supervise(self) -> None:
        """Until the job ends, is cancelled, paused or taken over. Cancelling this leaves the job to be resumed."""
        try:
            while not (await asyncio.wait([self._work], timeout=_BEAT_S))[0]:
                if not await self._beat() or await self._pauses():
                    return
            if not self._work.cancelled():
                self._note_spend()
                saved = await self._try(lambda store: store.save_and_renew(self.job, changed=True))
                self.is_stored = saved is not None and self._has_attachments_stored
        finally:
            self._work.cancel()
            self._announce()

    def cancel(self) -> None:
        if self._work.cancel():
            self.job.state = "cancelled"

    async def next_change(self) -> None:
        await self._changed.wait()

    async def recall(self, key: str) -> Json | None:
        packed = await self._try(lambda store: store.recall(self.job.id, key)) if self._is_resumed else None
        return unpack_entry(packed) if packed else None

    async def record(self, key: str, entry: Json) -> None:
        await self._try(lambda store: store.record(self.job.id, key, pack_entry(entry)))

    async def _perform(self, perform: Perform, lane: AbstractAsyncContextManager[object]) -> None:
        job = self.job
        async with lane:
            job.state = "running"
            # Stored before any step is, so that a job found `queued` is known to have no journal.
            await self._try(lambda store: store.save_and_renew(job, changed=True))
            run = self._run = Run(
                self._add_progress,
                on_findings=self._show,
                journal=self,
                started=datetime.fromisoformat(job.created),
                around_step=self.gate.step,
            )
            try:
                result = await perform(job, run)
                self._has_attachments_stored = bool(await self._try(self._store_attachments))
                job.result, job.state = result, "done"
            except ScoutkitError as error:
                job.error, job.state = pack_error(error), "failed"
            except Exception:
                log.exception("job %s hit an unexpected fault", job.id)
                fault = ScoutkitError(
                    f"Scoutkit hit a fault of its own. Try again; its log has details under job {job.id}."
                )
                job.error, job.state = pack_error(fault), "failed"

    async def _store_attachments(self, store: Store) -> bool:
        for name, entry in self.job.attachments.items():
            await store.attach(self.job.id, name, await asyncio.to_thread(pack_entry, entry))
        return True

    async def _beat(self) -> bool:
        changed, self._unsaved = self._unsaved, False
        return await self._try(lambda store: store.save_and_renew(self.job, changed=changed)) is not False

    async def _pauses(self) -> bool:
        """After trouble with the store the journal has gaps, and a pause would make the job pay twice."""
        is_marked = await self._try(lambda store: is_paused(store, self.job.id))
        self.gate.set_shut(bool(is_marked) and not self.job.warning)
        return self.gate.is_shut and not self.gate.steps_under_way and not self._work.done()

    def _add_progress(self, message: str) -> None:
        self.job.progress = [*self.job.progress[1 - PROGRESS_KEPT :], message]
        self.job.progress_count += 1
        self._announce()

    def _show(self, findings: str) -> None:
        self.job.findings = findings
        self._announce()

    def _note_spend(self) -> None:
        if self._run:
            self.job.spend = asdict(self._run.spend) | {"vendors": sorted(self._run.vendors)}

    def _announce(self) -> None:
        self._note_spend()
        self._unsaved = True
        self._changed.set()
        self._changed = asyncio.Event()

    async def _try(self, use: Callable[[Store], Awaitable[T]]) -> T | None:
        try:
            return await use(self._store) if self._store else None
        except StoreError as error:
            note_store_trouble(self.job, error)
            return None


def note_store_trouble(job: Job, error: StoreError) -> None:
    if not job.warning:
        job.warning = f"This job may not survive a restart: {error}"
        log.warning("%s", job.warning)
