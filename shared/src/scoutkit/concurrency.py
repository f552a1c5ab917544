"""Small patterns for concurrent work."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


async def compute(work: Callable[..., T], *arguments: Any) -> T:
    """Run `work` off the event loop. If the caller is cancelled, the work ends at its next `stop_if_cancelled`."""
    cancelled = threading.Event()

    def run() -> T:
        _cancelled.set(cancelled)
        return work(*arguments)

    try:
        return await asyncio.to_thread(run)
    finally:
        cancelled.set()


def is_cancelled() -> bool:
    """Whether the caller of the `compute` that this runs in has gone."""
    return bool((cancelled := _cancelled.get()) and cancelled.is_set())


def stop_if_cancelled() -> None:
    if is_cancelled():
        raise asyncio.CancelledError


async def gather(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but one failure cancels the rest, so nothing is left running and paying."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    waiters: int = 0


class SingleFlight(Generic[T]):
    """Concurrent requests for one key share one piece of work, which stops when the last of them leaves."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def join(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        flight = self._flights.get(key)
        if flight is None:
            flight = self._flights[key] = _Flight(asyncio.create_task(work()))
        flight.waiters += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                del self._flights[key]
                flight.task.cancel()
