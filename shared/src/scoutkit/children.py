"""Runs other programs under limits of time and memory, where a crash or a runaway cannot reach the server."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from typing import IO, Literal

from scoutkit.concurrency import is_cancelled, stop_if_cancelled

# -P: the working directory may be any project, and nothing is to be imported from it.
PYTHON_MODULE = (sys.executable, "-P", "-m")
_WATCH_EVERY_S = 0.01

if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0

Failure = Literal["", "time", "memory", "crash"]


@dataclass(frozen=True)
class Outcome:
    """What a child printed, which after a failure is what it had printed by then."""

    output: bytes
    failure: Failure = ""


class Child:
    """A program with pipes of its own, since our standard input and output belong to the protocol."""

    def __init__(self, command: Sequence[str], max_bytes: int = 0, **variables: str) -> None:
        self._max_bytes = max_bytes
        self._exceeded: Failure = ""
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **variables},
            creationflags=_FLAGS,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def finish(self, given: bytes, seconds: float) -> Outcome:
        """Send all the input, and wait for the child to end."""
        with self._watched(seconds):
            output, _ = self._process.communicate(given)
        return Outcome(output, self._exceeded or "crash") if self._process.returncode else Outcome(output)

    def ask(self, given: bytes, seconds: float) -> Outcome:
        """Send one request to a child that stays, and wait for one line."""
        assert self._process.stdin and self._process.stdout
        line = b""
        with self._watched(seconds), suppress(OSError):
            self._process.stdin.write(given)
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        return Outcome(line) if line.endswith(b"\n") else Outcome(line, self._exceeded or "crash")

    def exchange(self, message: bytes) -> bytes:
        """Send one message to a child that stays, and wait for its reply. That is empty if the child has ended."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            write_message(self._process.stdin, message)
            return read_message(self._process.stdout)
        return b""

    def kill(self) -> None:
        """Safe from any thread. Whatever waits for the child then returns."""
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()

    @contextmanager
    def _watched(self, seconds: float) -> Iterator[None]:
        done = threading.Event()
        watching = (self._watch, time.monotonic() + seconds, done)
        threading.Thread(target=copy_context().run, args=watching, daemon=True).start()
        try:
            yield
        finally:
            done.set()
        stop_if_cancelled()

    def _watch(self, deadline: float, done: threading.Event) -> None:
        while not done.wait(_WATCH_EVERY_S):
            if time.monotonic() > deadline:
                self._exceeded = "time"
            elif self._max_bytes and self._resident_bytes() > self._max_bytes:
                self._exceeded = "memory"
            if self._exceeded or is_cancelled():
                self.kill()
                return

    def _resident_bytes(self) -> int:
        import psutil  # type: ignore[import-untyped]

        try:
            return int(psutil.Process(self._process.pid).memory_info().rss)
        except psutil.Error:
            return 0


def run_child(command: Sequence[str], given: bytes, seconds: float, **variables: str) -> Outcome:
    return Child(command, 0, **variables).finish(given, seconds)


def write_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def read_message(pipe: IO[bytes]) -> bytes:
    """Empty if the pipe closed before the whole message came."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if len(message) == size else b""


def limit_self(seconds: float, max_bytes: int) -> None:
    """For a child to call. The parent keeps the limits too; these still hold if the parent is killed."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CPU: int(seconds) + 2, resource.RLIMIT_DATA: max_bytes, resource.RLIMIT_CORE: 0}
        for limit, most in limits.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
