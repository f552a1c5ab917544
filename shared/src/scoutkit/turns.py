"""Who goes first when calls and jobs need the same thing: quick calls, then slow ones, then the oldest job."""

import asyncio
import time
from contextvars import ContextVar
from dataclasses import dataclass, field

# After this much computing a call is no longer quick, and gives way to those that are.
_QUICK_S = 1


@dataclass(eq=False)
class Caller:
    """The call or job that the running task works for."""

    is_long: bool = False
    began: float = field(default_factory=time.monotonic)
    computed_s: float = 0


caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def is_quick() -> bool:
    own = caller.get()
    return own is None or not (own.is_long or own.computed_s > _QUICK_S)


def _rank() -> tuple[int, float]:
    """Jobs end one after another instead of all at the end, so few hold their pages' indexes at one time."""
    own = caller.get()
    return (1 + own.is_long, own.began) if own and not is_quick() else (0, 0)


class Turns:
    """A semaphore that lets its waiters in by their callers' rank."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._inside = 0
        self._waiting: dict[asyncio.Future[None], tuple[int, float]] = {}

    @property
    def is_full(self) -> bool:
        return self._inside >= self._at_once

    def count_ahead(self) -> int:
        """How many are inside, or would be let in before this task."""
        rank = _rank()
        return self._inside + sum(other <= rank for other in self._waiting.values())

    async def __aenter__(self) -> None:
        await self.acquire()

    async def __aexit__(self, *_: object) -> None:
        self.release()

    async def acquire(self) -> None:
        if not self.is_full:
            self._inside += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = _rank()
        try:
            await turn
        except asyncio.CancelledError:
            self._waiting.pop(turn, None)
            if not turn.cancelled():  # It was let in just as it was cancelled.
                self.release()
            raise

    def release(self) -> None:
        while self._waiting:
            del self._waiting[turn := min(self._waiting, key=self._waiting.__getitem__)]
            if not turn.done():
                turn.set_result(None)
                return
        self._inside -= 1
