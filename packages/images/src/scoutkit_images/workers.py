"""Bounds how many pictures are decoded at once, and how much memory they hold together."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from scoutkit.cores.isolation import Isolation

P = ParamSpec("P")
T = TypeVar("T")

_MEMORY_BYTES = 320_000_000


class Workers:
    """Threads of their own, so that a queue of decodes never delays a listing."""

    def __init__(self) -> None:
        self.count = min(4, max(2, os.cpu_count() or 1))
        self._pool = ThreadPoolExecutor(self.count, thread_name_prefix="images")
        self.isolation = Isolation()
        self._held = 0
        self._released = threading.Condition()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._pool.submit(work, *args, **kwargs))

    @contextmanager
    def memory(self, expected_bytes: int) -> Iterator[None]:
        """In a worker: wait until there is room. Work that needs more than all of it runs alone."""
        share = min(expected_bytes, _MEMORY_BYTES)
        with self._released:
            self._released.wait_for(lambda: self._held + share <= _MEMORY_BYTES)
            self._held += share
        try:
            yield
        finally:
            with self._released:
                self._held -= share
                self._released.notify_all()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._pool.shutdown, cancel_futures=True)
        self.isolation.close()
