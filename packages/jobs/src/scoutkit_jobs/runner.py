"""The one job runner: submit, wait, cancel, list. A job whose process died goes on when it is next asked for."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Literal

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.loose_json import Json
from scoutkit_jobs.execution import Execution, Perform, note_store_trouble
from scoutkit_jobs.job import Job, Lane
from scoutkit_jobs.listing import job_outlines, recent_jobs
from scoutkit_jobs.pausing import Pauses, is_paused
from scoutkit_jobs.request import folders_of, setup_of, without_keys
from scoutkit_jobs.store import JOINABLE_S, KEEP_LISTED_S, QueueFullError, Store, StoreError, unpack_entry
from scoutkit_jobs.twins import add_or_join, find_twin
from scoutkit_jobs.unstored import Unstored

if TYPE_CHECKING:
    from scoutkit_jobs.workers import WorkQueue

log = logging.getLogger(__name__)

_POLL_S = 0.2
NO_WORKER = "No worker is running, so the job has to wait. Run `scoutkit worker`."


class JobRunner:
    """`perform(job, run)` does the work. What it does through `run.recorded_step` is not repeated on resuming.

    `owner()` names whoever is asking. To them, the jobs of others do not exist.
    """

    def __init__(self, settings: Settings, perform: Perform, owner: Callable[[], str] = lambda: "") -> None:
        self._owner = owner
        self._settings = settings
        self._perform = perform
        self._setup, self._folders = setup_of(settings), folders_of(settings)
        self._store, self._queue = _open_backend(settings, self._run_to_end)
        self._lanes: dict[Lane, AbstractAsyncContextManager[object]] = {
            "long": asyncio.Semaphore(settings.scoutkit_max_jobs),
            "batch": asyncio.Semaphore(settings.scoutkit_batch_jobs),
        }
        self._running: dict[str, tuple[Execution, asyncio.Task[None]]] = {}
        self._is_worker = False
        self._claiming: set[str] = set()
        self._unstored = Unstored(self._store)
        self._pauses = Pauses(self._store)

    async def aclose(self) -> None:
        """Unfinished jobs stay in the store, ready to be resumed."""
        tasks = [task for _, task in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._pauses.aclose()
        await self._unstored.store_all()
        if self._queue:
            await self._queue.aclose()
        await self._store.aclose()

    async def submit(self, kind: str, arguments: Json, lane: Lane = "long", *, anew: bool = False) -> Job:
        """Start a job, or join the one that has the same request. `anew` joins only one that is unfinished."""
        job = Job(kind, without_keys(arguments, self._settings), lane, listed=lane != "quick", setup=self._setup)
        job.owner, job.folders = self._owner(), self._folders
        await self._unstored.store_all()
        if twin := self._twin_here(job, anew):
            return twin
        try:
            added = await add_or_join(self._store, self._unstored, job, self._settings.scoutkit_max_queue, anew)
        except StoreError as error:
            return self._twin_here(job, anew) or self._submit_unstored(job, error)
        await self._keep_going(added)
        return added

    async def get(self, job_id: str) -> Job:
        job = self._running[job_id][0].job if job_id in self._running else self._unstored.get(job_id)
        job = job or (await self._store.get(job_id) if re.fullmatch(r"\w{1,40}", job_id) else None)
        if job is None or job.owner != self._owner():
            raise InputError(
                f"There is no job {job_id[:40]!r}; jobs are kept for {KEEP_LISTED_S // 86_400} days. "
                "Call get_result with no job_id to list the recent ones."
            )
        return job

    async def wait(
        self, job_id: str, is_patient: Callable[[], bool], on_progress: Callable[[int, str], Awaitable[None]]
    ) -> Job:
        """The job, once it is finished or `is_patient()` turns false. Giving up does not stop it."""
        job = await self.get(job_id)
        with self._pauses.waiting(job_id):
            return await self._wait(job, is_patient, on_progress)

    def abandon(self, job_id: str) -> None:
        """Its caller has left. Unless its id was shown, it soon pauses until it is asked for again."""
        self._pauses.abandon(job_id)

    async def cancel(self, job_id: str) -> Job:
        job = await self.get(job_id)
        if job_id in self._running:
            self._running[job_id][0].cancel()
        try:
            await self._store.cancel(job_id)
        except StoreError:
            if not job.is_finished:
                raise
            self._unstored.add(job)
        return job if job.is_finished else await self._store.get(job_id) or job

    async def recent(self, limit: int) -> list[Job]:
        return await recent_jobs(self._store, self._listed_unstored(), limit, self._owner())

    def outlines(self) -> AsyncIterator[Job]:
        """Every listed job, newest first. Progress and results are not loaded; `updated` is a finished job's end."""
        owner = self._owner()
        return (job async for job in job_outlines(self._store, self._listed_unstored()) if job.owner == owner)

    async def delete(self, job_id: str) -> None:
        """Stop the job if it runs, and forget it and all that it left in the store."""
        await self.cancel(job_id)
        if job_id in self._running:
            await asyncio.wait([self._running[job_id][1]])
        with suppress(StoreError) if self._unstored.pop(job_id) else nullcontext():
            await self._store.delete(job_id)

    async def resume_interrupted(self) -> None:
        """Take up the last day's jobs that nobody runs. An older one may be unwanted, so it waits to be asked for."""
        since, everyones = time.time() - JOINABLE_S, job_outlines(self._store, self._listed_unstored())
        for job in reversed([job async for job in everyones if not job.is_finished and job.updated > since]):
            if job.setup == self._setup and not await is_paused(self._store, job.id):
                await self._keep_going(job)

    async def is_paused(self, job: Job) -> bool:
        """A job that had trouble with the store ignores the mark, and goes on."""
        with suppress(StoreError):
            return not job.is_finished and not job.warning and await is_paused(self._store, job.id)
        return False

    async def is_interrupted(self, job: Job) -> bool:
        """Whether the job is unfinished, and neither run by a process nor waiting for a worker."""
        if job.is_finished or job.id in self._running or job.id in self._claiming:
            return False
        if self._queue and job.state == "queued":
            return False
        self._claiming.add(job.id)
        try:
            if not await self._store.claim(job.id):
                return False
            await self._store.release(job.id)
        finally:
            self._claiming.discard(job.id)
        stored = await self._store.get(job.id)  # its holder may have finished it meanwhile
        return stored is not None and not stored.is_finished

    async def flag(self, job: Job, name: Literal["listed", "delivered"]) -> None:
        """`listed` shows a job among the recent ones. After `delivered`, the same request starts a new job."""
        if name == "listed" and not job.is_finished:
            with suppress(StoreError):
                await self._pauses.note_shown(job.id)
        if not getattr(job, name):
            setattr(job, name, True)
            with suppress(StoreError):
                await self._store.flag(job.id, name)

    async def attachment(self, job: Job, name: str) -> Json | None:
        """What the job's work put in `job.attachments` under that name, or None."""
        if name in job.attachments:
            return job.attachments[name]
        packed = await self._store.attachment(job.id, name)
        return await asyncio.to_thread(unpack_entry, packed) if packed else None

    async def lacks_workers(self) -> bool:
        """Whether jobs go to Redis and nobody is there to take them."""
        return self._queue is not None and not await self._queue.has_workers()

    async def work(self, concurrency: int) -> None:
        """Run jobs from Redis until cancelled."""
        if self._queue is None:
            raise ConfigError("A worker takes its jobs from Redis. Set SCOUTKIT_REDIS_URL.")
        await self._store.recent(1)  # a Redis that cannot be reached is said now, in plain words
        self._is_worker = True
        self._lanes.clear()
        log.info("working", extra={"fields": {"concurrency": concurrency}})
        await self._queue.work(concurrency)

    async def _wait(
        self, job: Job, is_patient: Callable[[], bool], on_progress: Callable[[int, str], Awaitable[None]]
    ) -> Job:
        job_id, told = job.id, max(0, job.progress_count - 1)
        while True:
            first = job.progress_count - len(job.progress) + 1
            for number, message in enumerate(job.progress, first):
                if number > told:
                    told = number
                    await on_progress(number, message)
            if job.is_finished and job_id in self._running:
                await asyncio.wait([self._running[job_id][1]])  # stored before it is handed over
            if job.is_finished or not is_patient():
                return await self._with_advice(job)
            await self._keep_going(job)
            if told == job.progress_count:
                await self._next_change(job_id)
            try:
                job = await self.get(job_id)
            except StoreError as error:
                note_store_trouble(job, error)

    def _listed_unstored(self) -> list[Job]:
        here = [execution.job for execution, _ in self._running.values() if not execution.is_stored]
        return [job for job in (*self._unstored, *here) if job.listed]

    async def _run_to_end(self, job_id: str) -> None:
        while (job := await self._store.get(job_id)) and not job.is_finished:
            if finished := self._unstored.get(job_id):  # Redis was away at the end
                await self._unstored.store(finished)
                continue
            if await is_paused(self._store, job_id):
                return
            await self._start(job_id)
            await (asyncio.wait([self._running[job_id][1]]) if job_id in self._running else asyncio.sleep(1))

    def _twin_here(self, job: Job, anew: bool) -> Job | None:
        """One that the store may not know, or knows only as it was before some trouble."""
        troubled = [execution.job for execution, _ in self._running.values() if execution.job.warning]
        return find_twin(job, [*troubled, *self._unstored], anew)

    def _submit_unstored(self, job: Job, error: StoreError) -> Job:
        here = [execution.job for execution, _ in self._running.values() if not execution.job.is_finished]
        if job.lane != "quick" and len(here) >= self._settings.scoutkit_max_queue:
            raise QueueFullError(self._settings.scoutkit_max_queue)
        note_store_trouble(job, error)
        self._launch(job, None)
        return job

    async def _keep_going(self, job: Job) -> None:
        running = self._running.get(job.id)
        if job.is_finished or self._unstored.get(job.id) or (running and not running[0].gate.is_shut):
            return
        with suppress(StoreError):
            await self._pauses.lift(job.id)
        try:
            await (self._queue.send(job.id) if self._queue and job.lane != "quick" else self._start(job.id))
        except StoreError as error:
            note_store_trouble(job, error)
            if not self._queue and job.id not in self._running and not self._unstored.get(job.id):
                self._launch(job, None)

    async def _start(self, job_id: str) -> None:
        if job_id not in self._running and job_id not in self._claiming:
            self._claiming.add(job_id)
            # A caller who gives up halfway must leave neither a claim that nobody uses nor an unread error.
            claiming = asyncio.create_task(self._claim_and_launch(job_id))
            claiming.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.shield(claiming)

    async def _claim_and_launch(self, job_id: str) -> None:
        try:
            if await self._store.claim(job_id):
                # Read again: whoever held the claim may have finished the job meanwhile.
                job = await self._store.get(job_id)
                if job and not job.is_finished and (self._is_worker or job.setup == self._setup):
                    self._launch(job, self._store)
                    return
                await self._store.release(job_id)
                if job and not job.is_finished:
                    raise ConfigError(
                        f"Job {job_id} was interrupted, and began with other providers or another model. Ask for it "
                        "with the settings that began it, or make the request anew here."
                    )
        finally:
            self._claiming.discard(job_id)

    def _launch(self, job: Job, store: Store | None) -> None:
        execution = Execution(job, store, self._perform, self._lanes.get(job.lane, nullcontext()))
        self._running[job.id] = execution, asyncio.create_task(self._supervise(execution))

    async def _supervise(self, execution: Execution) -> None:
        job = execution.job
        try:
            await execution.supervise()
        finally:
            job.updated = time.time()
            if job.is_finished and not execution.is_stored:
                self._unstored.add(job)
            with suppress(StoreError):
                await self._store.release(job.id)
            del self._running[job.id]

    async def _next_change(self, job_id: str) -> None:
        running = self._running.get(job_id)
        if running and running[0].job.is_finished:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_S):
                await (running[0].next_change() if running else asyncio.Event().wait())

    async def _with_advice(self, job: Job) -> Job:
        needs_worker = not job.is_finished and job.lane != "quick" and job.id not in self._running
        if needs_worker and not job.warning and await self.lacks_workers():
            # `running` is true of a dead worker's job and of a draining one's. Only the second still holds its claim.
            with suppress(StoreError):
                if await self._store.claim(job.id):
                    await self._store.release(job.id)
                    job.warning = NO_WORKER
        return job


def _open_backend(settings: Settings, run: Callable[[str], Awaitable[None]]) -> "tuple[Store, WorkQueue | None]":
    if not settings.scoutkit_redis_url:
        from scoutkit_jobs.sqlite_store import SqliteStore

        return SqliteStore(settings.scoutkit_home), None
    from scoutkit_jobs.redis_store import RedisStore

    store = RedisStore(settings)  # first, because it names the missing extra
    from scoutkit_jobs.workers import WorkQueue

    return store, WorkQueue(settings, run)
