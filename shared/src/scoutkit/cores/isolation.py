"""Runs a function in a warm child process, where a crash, a hang or a runaway costs only that one call."""

import asyncio
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, overload

from scoutkit.children import Child, Failure, Limits
from scoutkit.concurrency import is_cancelled, stop_if_cancelled
from scoutkit.cores.child import send

T = TypeVar("T")

# -P: the working directory may be any project, and nothing is to be imported from it.
_COMMAND = (sys.executable, "-P", "-m", f"{__package__}.child")
# onnxruntime reports to Microsoft unless it is told not to before it loads.
_VARIABLES = {"OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
# A child that holds more than this and more than a quarter of its limit is not kept.
_SWOLLEN_BYTES = 150_000_000


class ChildError(Exception):
    """The child ended in mid-work. `pieces` are what the work had yielded by then."""

    def __init__(self, failure: Failure, pieces: list[Any]) -> None:
        super().__init__(failure)
        self.failure = failure
        self.pieces = pieces


class Isolation:
    """Each call has a child to itself, so the owner bounds how many run at once. An idle child ends after `idle_s`.

    The work, its arguments and its result must pickle. What it raises is raised here, and what it yields is a list.
    """

    def __init__(self, idle_s: float = 60) -> None:
        self._idle_s = idle_s
        self._idle: dict[Child, threading.Timer] = {}
        self._closings = 0
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(16, "isolation")  # The loop's own are few, and quick calls need them.

    @property
    def is_warm(self) -> bool:
        return bool(self._idle)

    @overload
    async def run(self, work: Callable[..., Iterator[T]], *arguments: Any, limits: Limits) -> list[T]: ...

    @overload
    async def run(self, work: Callable[..., T], *arguments: Any, limits: Limits) -> T: ...

    async def run(self, work: Callable[..., Any], *arguments: Any, limits: Limits) -> Any:
        gone = threading.Event()
        try:
            return await asyncio.wrap_future(self._threads.submit(self._call, work, arguments, limits, gone.is_set))
        finally:
            gone.set()

    def run_from_thread(self, work: Callable[..., T], *arguments: Any, limits: Limits) -> T:
        """`run`, for code that is already off the event loop."""
        try:
            outcome: T = self._call(work, arguments, limits, is_cancelled)
            return outcome
        finally:
            stop_if_cancelled()

    def close(self) -> None:
        """Ends the idle children now, and the busy ones as they finish. A later call starts a new one."""
        self._closings += 1
        for child in list(self._idle):
            self._end_if_idle(child)

    def _call(self, work: Callable[..., Any], arguments: Any, limits: Limits, is_unwanted: Callable[[], bool]) -> Any:
        child, closings, pieces = self._take(), self._closings, []
        try:
            with child.watched(limits, is_unwanted):
                send(child.stdin, (work, arguments, limits))
                while (reply := pickle.load(child.stdout))[0] == "piece":
                    pieces.append(reply[1])
        except BaseException as error:
            child.close()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise ChildError(child.exceeded or "crash", pieces) from None
            raise
        is_swollen = child.resident_bytes() > max(_SWOLLEN_BYTES, limits.memory_bytes // 4)
        if is_swollen or closings != self._closings:
            child.close()
        else:
            self._keep(child)
        kind, value = reply
        if kind == "error":
            raise ChildError("memory", pieces) if isinstance(value, MemoryError) else value
        return pieces if kind == "pieces" else value

    def _take(self) -> Child:
        with self._lock:
            while self._idle:
                child, ending = self._idle.popitem()
                ending.cancel()
                if child.poll() is None:
                    return child
                child.close()
        return Child(_COMMAND, **_VARIABLES)

    def _keep(self, child: Child) -> None:
        ending = threading.Timer(self._idle_s, self._end_if_idle, [child])
        ending.daemon = True
        with self._lock:
            self._idle[child] = ending
            ending.start()

    def _end_if_idle(self, child: Child) -> None:
        with self._lock:
            ending = self._idle.pop(child, None)
        if ending:
            ending.cancel()
            child.close()
