"""Writing to a pipe whose reader may be slow, or may never read."""

import logging
import os
import threading
import time
from collections import deque
from contextlib import suppress

_LINES_KEPT = 1000
_LAST_WAIT_S = 1


def write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # the parent process chose the pipe's mode
            time.sleep(0.01)


class PipeHandler(logging.Handler):
    """Writes from a thread of its own. While the pipe is full the newest lines wait, and older ones are counted."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._descriptor = descriptor
        self._lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self._dropped = 0
        self._is_writing = False
        self._change = threading.Condition()
        threading.Thread(target=self._write_lines, name="logs", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = self.format(record)
        except Exception:
            self.handleError(record)
            return
        with self._change:
            self._dropped += len(self._lines) == self._lines.maxlen
            self._lines.append(line)
            self._change.notify_all()

    def flush(self) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._lines and not self._is_writing, _LAST_WAIT_S)

    def _write_lines(self) -> None:
        while True:
            with self._change:
                self._is_writing = False
                self._change.notify_all()
                self._change.wait_for(lambda: self._lines)
                lines, dropped, self._dropped, self._is_writing = list(self._lines), self._dropped, 0, True
                self._lines.clear()
            if dropped:
                message = f"{dropped} lines of this log were dropped, because standard error was not read."
                record = logging.LogRecord(__name__, logging.WARNING, "", 0, message, None, None)
                record.fields = {"dropped": dropped}
                lines.insert(0, self.format(record))
            with suppress(OSError):  # nobody is left to tell
                for line in lines:
                    write_all(self._descriptor, f"{line}\n".encode())
