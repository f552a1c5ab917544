"""The time that a site has to answer. It stands still while a request waits in one of our own queues."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from scoutkit.errors import UpstreamError
from scoutkit.fetch.address import shown
from scoutkit.turns import Turns


class Deadline:
    """With no `running` block open, it does nothing."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds
        self._left_s = seconds
        self._timeout: asyncio.Timeout | None = None

    @asynccontextmanager
    async def running(self, url: str) -> AsyncIterator[None]:
        """A later block goes on with the time that this one leaves."""
        try:
            async with asyncio.timeout(self._left_s) as self._timeout:
                yield
            self._left_s = (self._timeout.when() or 0) - asyncio.get_running_loop().time()
        except TimeoutError:
            raise UpstreamError(
                f"{shown(url)} timed out after {self.seconds:g} s. Try again later, or raise MCP_FETCH_TIMEOUT_S."
            ) from None
        finally:
            self._timeout = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        timeout, clock = self._timeout, asyncio.get_running_loop().time
        if timeout is None or timeout.expired() or (due := timeout.when()) is None:
            yield
            return
        left_s = due - clock()
        timeout.reschedule(None)
        try:
            yield
        finally:
            timeout.reschedule(clock() + left_s)

    @asynccontextmanager
    async def turn(self, queue: Turns) -> AsyncIterator[None]:
        with self.paused():
            await queue.acquire()
        try:
            yield
        finally:
            queue.release()
