"""Work that goes on after the call that asked for it has answered."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from sqlite3 import Connection

# A step may give the steps that follow from it, which go to the end of its batch.
Step = Callable[[Connection], "list[Step] | None"]
_CLOSING_SECONDS = 2


@dataclass
class Batch:
    steps: deque[Step]
    left: int
    """Steps that are waiting or running."""
    error: Exception | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    began: float = field(default_factory=time.monotonic)


class Backlog:
    """The latest batch goes first, since somebody is waiting for it. Threads live only while there is work."""

    def __init__(
        self,
        opened: Callable[[], AbstractContextManager[Connection]],
        threads: int,
        on_idle: Callable[[], None] = lambda: None,
    ) -> None:
        self._opened = opened
        self._most_threads = threads
        self._on_idle = on_idle
        self._lock = threading.Lock()
        self._batches: dict[Hashable, Batch] = {}
        self._threads: set[threading.Thread] = set()
        self.closed = False

    def add(self, key: Hashable, steps: Iterable[Step]) -> Batch:
        """A batch with the same key that is still under way gets these steps in place of its waiting ones."""
        waiting = deque(steps)
        with self._lock:
            batch = self._batches.pop(key, None) or Batch(deque(), 0)
            batch.left += len(waiting) - len(batch.steps)
            batch.steps = waiting
            if self.closed or not batch.left:
                batch.ended.set()
                return batch
            self._batches[key] = batch
            for _ in range(min(len(waiting), self._most_threads - len(self._threads))):
                self._threads.add(thread := threading.Thread(target=self._work, name="index", daemon=True))
                thread.start()
        return batch

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._end_all(None)
            threads = list(self._threads)
        for thread in threads:
            thread.join(_CLOSING_SECONDS / len(threads))

    def _work(self) -> None:
        try:
            with self._opened() as db:
                while taken := self._take():
                    key, batch, step = taken
                    following = step(db) or []
                    with self._lock:
                        batch.steps += following
                        batch.left += len(following) - 1
                        if not batch.left:
                            self._batches.pop(key, None)
                            batch.ended.set()
        except Exception as error:  # A full disk or a broken engine would fail every other step too.
            with self._lock:
                self._end_all(error)
                self._retire()

    def _take(self) -> tuple[Hashable, Batch, Step] | None:
        with self._lock:
            for key, batch in reversed(self._batches.items()):
                if batch.steps:
                    return key, batch, batch.steps.popleft()
            self._retire()
            return None

    def _retire(self) -> None:
        self._threads.discard(threading.current_thread())
        if not self._threads:
            self._on_idle()

    def _end_all(self, error: Exception | None) -> None:
        while self._batches:
            batch = self._batches.popitem()[1]
            batch.error, batch.left = error, -1
            batch.ended.set()
