"""Runs heavy work in child processes, one a core, since Python's threads share a single one.

A quick call computes in a thread of the server, where it waits for no job and for no process to start.
"""

import math
import os
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from scoutkit.children import Limits
from scoutkit.concurrency import compute
from scoutkit.cores.isolation import ChildError, Isolation
from scoutkit.errors import ScoutkitError
from scoutkit.turns import Caller, Turns, caller, is_quick

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MOST_CHILDREN = 8
QUICK_AT_ONCE = 4
_LIMITS = Limits(seconds=600, memory_bytes=4_000_000_000)
_SMALL_BYTES = 12_000  # Work on less than this is done sooner than it is sent.
# What starting a child costs, and leaving the one that holds a job's indexes, counted in pieces of work.
_STARTING_COST, _MOVING_COST = 4, 0.9

_cores: ContextVar["Cores | None"] = ContextVar("cores", default=None)


async def offload(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Like `compute`, but perhaps in another process: `work` must change nothing, and all of it must pickle."""
    cores = _cores.get()
    return await (cores.run(work, arguments) if cores else compute(work, *arguments))


class Cores:
    def __init__(self) -> None:
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._children = [_ComputingChild() for _ in range(min(usable, MOST_CHILDREN))]
        self._last_used: WeakKeyDictionary[Caller, _ComputingChild] = WeakKeyDictionary()
        self._threads = {True: Turns(QUICK_AT_ONCE), False: Turns(1)}  # by whether the caller is quick

    @contextmanager
    def working_for(self, own: Caller) -> Iterator[None]:
        """Inside, and in the tasks started inside, `offload` uses these cores and queues know whom they serve."""
        given_cores, given_caller = _cores.set(self), caller.set(own)
        try:
            yield
        finally:
            _cores.reset(given_cores)
            caller.reset(given_caller)

    async def run(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        own = caller.get() or Caller()
        threads = self._threads[is_quick()]
        child = min(self._children, key=lambda each: self._cost(each, own))
        is_wanted = not is_quick() or (threads.is_full and not child.turns.is_full)
        if is_wanted and len(pickle.dumps((work, arguments))) > _SMALL_BYTES:
            self._last_used[own] = child
            async with child.turns:
                outcome: T = await child.run(work, arguments)
                return outcome
        async with threads:
            began = time.monotonic()
            try:
                return await compute(work, *arguments)
            finally:
                own.computed_s += time.monotonic() - began

    async def aclose(self) -> None:
        for child in self._children:
            child.isolation.close()

    def _cost(self, child: "_ComputingChild", own: Caller) -> float:
        is_a_move = self._last_used.get(own, child) is not child
        if is_a_move and child.turns.is_full:
            return math.inf  # A move means indexing the job's pages again, which only an idle core has time for.
        return child.turns.count_ahead() + _STARTING_COST * child.is_unused + _MOVING_COST * is_a_move


class _ComputingChild:
    """One core's process, which keeps the indexes of the job that it last worked for."""

    def __init__(self) -> None:
        self.turns = Turns(1)
        self.isolation = Isolation()

    @property
    def is_unused(self) -> bool:
        return not (self.isolation.is_warm or self.turns.is_full)

    async def run(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        try:
            return await self.isolation.run(work, *arguments, limits=_LIMITS)
        except ChildError:
            raise ScoutkitError("A process of Scoutkit's ran out of memory or time in mid-work. Try again.") from None
