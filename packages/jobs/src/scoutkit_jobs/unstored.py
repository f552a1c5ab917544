"""Finished jobs that the store could not take. They are kept in memory, and stored once it can."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from scoutkit_jobs.job import Job
from scoutkit_jobs.store import Store, StoreError, pack_entry

_KEPT = 100


class Unstored:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs: dict[str, Job] = {}
        self._is_storing = False

    def __iter__(self) -> Iterator[Job]:
        return iter(list(self._jobs.values()))

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def pop(self, job_id: str) -> Job | None:
        return self._jobs.pop(job_id, None)

    def add(self, job: Job) -> None:
        self._jobs[job.id] = job
        if len(self._jobs) > _KEPT:
            # A result that nobody has had is the last to go.
            del self._jobs[min(self, key=lambda each: (each.state == "done" and not each.delivered, each.listed)).id]

    async def store_all(self) -> None:
        """As many as the store will take now."""
        if self._is_storing:
            return
        self._is_storing = True
        try:
            with suppress(StoreError):
                for job in self:
                    await self.store(job)
        finally:
            self._is_storing = False

    async def store(self, job: Job) -> None:
        store = self._store
        if await store.get(job.id) is None and (await store.add(job, 0)).id != job.id:
            return  # another process has the same request under its own id
        for name, entry in job.attachments.items():
            await store.attach(job.id, name, await asyncio.to_thread(pack_entry, entry))
        await store.save_and_renew(job, changed=True)
        if job.listed:
            await store.flag(job.id, "listed")
        if job.delivered:
            await store.flag(job.id, "delivered")
        self.pop(job.id)
