"""A request joins its twin, the job with the same request, for as long as that has an answer to give."""

import time
from collections.abc import Iterable

from scoutkit_jobs.job import Job
from scoutkit_jobs.store import JOINABLE_S, Store, StoreError
from scoutkit_jobs.unstored import Unstored


def find_twin(job: Job, among: Iterable[Job], anew: bool) -> Job | None:
    since = time.time() - JOINABLE_S
    joinable = (each for each in among if _is_joinable(each, anew) and each.updated > since)
    return next((each for each in joinable if each.fingerprint == job.fingerprint), None)


async def add_or_join(store: Store, unstored: Unstored, job: Job, max_unfinished: int, anew: bool) -> Job:
    """The store may offer a twin whose record is damaged, or one that has ended in memory. Those are retired."""
    retired = set()
    while True:
        added = await store.add(job, max_unfinished)
        in_memory = unstored.get(added.id)
        if _is_joinable(in_memory or added, anew):
            return in_memory or added
        if added.id in retired:
            raise StoreError(f"The stored record of job {added.id} is damaged, and stands in this one's way.")
        retired.add(added.id)
        await (unstored.store(in_memory) if in_memory else store.cancel(added.id))
        await store.flag(added.id, "delivered")


def _is_joinable(job: Job, anew: bool) -> bool:
    return not job.is_finished or (job.state == "done" and not job.delivered and not anew)
