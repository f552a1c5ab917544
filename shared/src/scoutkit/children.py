"""Other programs as child processes, under limits of time and memory."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from typing import IO, Literal

from scoutkit.concurrency import is_cancelled, stop_if_cancelled

_WATCH_EVERY_S = 0.02

if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0

Failure = Literal["", "time", "memory", "crash"]


@dataclass(frozen=True)
class Limits:
    seconds: float = float("inf")
    memory_bytes: int = 0  # 0 sets no limit


@dataclass(frozen=True)
class Outcome:
    """What a child printed, which after a failure is what it had printed by then."""

    output: bytes
    failure: Failure = ""


class Child(subprocess.Popen[bytes]):
    """A program with pipes of its own, since our standard input and output belong to the protocol."""

    stdin: IO[bytes]
    stdout: IO[bytes]

    def __init__(self, command: Sequence[str], **variables: str) -> None:
        self.exceeded: Failure = ""
        super().__init__(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **variables},
            creationflags=_FLAGS,
        )

    def close(self) -> None:
        with suppress(OSError), self:
            self.kill()

    def resident_bytes(self) -> int:
        import psutil  # type: ignore[import-untyped]

        try:
            return int(psutil.Process(self.pid).memory_info().rss)
        except psutil.Error:
            return 0

    @contextmanager
    def watched(self, limits: Limits, is_unwanted: Callable[[], bool]) -> Iterator[None]:
        """Inside, the child is killed if it passes a limit or its caller goes. Whatever waits for it then returns."""
        done, deadline = threading.Event(), time.monotonic() + limits.seconds

        def watch() -> None:
            while not done.wait(_WATCH_EVERY_S):
                if time.monotonic() > deadline:
                    self.exceeded = "time"
                elif limits.memory_bytes and self.resident_bytes() > limits.memory_bytes:
                    self.exceeded = "memory"
                if self.exceeded or is_unwanted():
                    self.kill()
                    self.wait()
                    return

        watcher = threading.Thread(target=copy_context().run, args=[watch], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()  # A late kill must not hit the child's next piece of work.


def run_child(command: Sequence[str], given: bytes, seconds: float, **variables: str) -> Outcome:
    """Send a program all its input, and wait for it to end."""
    child = Child(command, **variables)
    with child.watched(Limits(seconds), is_cancelled):
        output, _ = child.communicate(given)
    stop_if_cancelled()
    return Outcome(output, child.exceeded or "crash") if child.returncode else Outcome(output)
