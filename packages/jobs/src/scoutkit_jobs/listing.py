"""Lists of jobs: those of the store, and those that live only in this process."""

from collections.abc import AsyncIterator
from itertools import count

from scoutkit_jobs.job import Job
from scoutkit_jobs.pausing import is_paused
from scoutkit_jobs.store import Store, StoreError

_OUTLINES_AT_ONCE = 60
_PAUSED = "Paused, because its call was cancelled. It goes on when it is asked for."


async def recent_jobs(store: Store, unstored: list[Job], limit: int, owner: str) -> list[Job]:
    try:
        stored = await store.recent(limit, owner)
        for job in stored:
            if not job.is_finished and await is_paused(store, job.id):
                job.is_paused, job.warning = True, _PAUSED
    except StoreError:
        if not unstored:
            raise
        stored = []
    jobs = {job.id: job for job in (*stored, *unstored) if job.owner == owner}
    return sorted(jobs.values(), key=lambda job: job.created, reverse=True)[:limit]


async def job_outlines(store: Store, unstored: list[Job]) -> AsyncIterator[Job]:
    seen = {job.id for job in unstored}
    for job in reversed(unstored):
        yield job
    for offset in count(0, _OUTLINES_AT_ONCE):
        try:
            some = await store.outlines(offset, _OUTLINES_AT_ONCE)
        except StoreError:
            if not unstored:
                raise
            return
        if some is None:
            return
        for job in some:
            if job.id not in seen:  # a job added meanwhile shifts the pages
                seen.add(job.id)
                yield job
