"""Hands jobs to workers on other machines. The queue is Docket's; a message holds only a job's id."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from datetime import timedelta

from docket import Docket, ExponentialRetry, Worker
from redis import RedisError

from scoutkit.config import Settings
from scoutkit.redis_cache import PREFIX
from scoutkit_jobs.redis_store import LEASE_S
from scoutkit_jobs.store import StoreError

_QUEUE = f"{PREFIX}:queue"
_TASK = "run_job"
_RESEND_AFTER_S = 5
_REPLY_S = 5
_RETRY = ExponentialRetry(attempts=8, minimum_delay=timedelta(seconds=1), maximum_delay=timedelta(minutes=1))


class WorkQueue:
    def __init__(self, settings: Settings, run: Callable[[str], Awaitable[None]]) -> None:
        async def run_job(job_id: str, retry: ExponentialRetry = _RETRY) -> None:
            await run(job_id)

        self._docket = Docket(_QUEUE, settings.scoutkit_redis_url.get_secret_value(), execution_ttl=timedelta(0))
        self._docket.register(run_job, [_TASK])
        self._stack = AsyncExitStack()
        self._opening = asyncio.Lock()
        self._is_open = False
        self._sent: dict[str, float] = {}

    async def aclose(self) -> None:
        await self._stack.aclose()

    async def send(self, job_id: str) -> None:
        """Safe to repeat: Docket ignores a key that it holds, and a message lost with Redis is thereby made good."""
        now = time.monotonic()
        self._sent = {each: at for each, at in self._sent.items() if now - at < _RESEND_AFTER_S}
        if job_id not in self._sent:
            try:
                async with asyncio.timeout(_REPLY_S):
                    await (await self._open()).add(_TASK, key=job_id)(job_id)
            except (RedisError, OSError) as error:
                raise StoreError(f"The job could not be queued ({str(error) or 'no reply'}). Check Redis.") from None
            self._sent[job_id] = now

    async def has_workers(self) -> bool:
        try:
            async with asyncio.timeout(_REPLY_S):
                return bool(await (await self._open()).workers())
        except (RedisError, OSError):
            return False

    async def work(self, concurrency: int) -> None:
        """Take jobs until cancelled; the running ones are then finished first."""
        docket = await self._open()
        redelivery, reconnection = timedelta(seconds=LEASE_S), timedelta(seconds=1)
        async with Worker(
            docket, concurrency=concurrency, redelivery_timeout=redelivery, reconnection_delay=reconnection
        ) as worker:
            # Leaving the block stops and drains it. A cancellation could be swallowed by a Redis read.
            await asyncio.shield(worker.run_forever())

    async def _open(self) -> Docket:
        async with self._opening:
            if not self._is_open:
                await self._stack.enter_async_context(self._docket)
                self._is_open = True
        return self._docket
