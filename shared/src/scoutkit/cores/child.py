"""The child process. A pickled call comes in; what it yields goes out piece by piece, and then its outcome."""

import gc
import os
import pickle
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from scoutkit.children import Limits

_NICENESS = 5
# Libraries reserve far more address space than they use. The parent watches what is really used.
_RESERVED_PER_USED = 5


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # The work makes many small objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(50_000)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        _serve(sys.stdin.buffer, replies)


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    work, arguments, limits = pickle.load(requests)
    _limit_self(limits)
    try:
        value: Any = work(*arguments)
        if isinstance(value, Iterator):
            for piece in value:
                send(replies, ("piece", piece))
            send(replies, ("pieces", None))
        else:
            send(replies, ("value", value))
    except Exception as error:
        error.add_note(traceback.format_exc())
        send(replies, ("error", error))


def _limit_self(limits: Limits) -> None:
    """The parent keeps the limits too. These still hold if the parent is killed."""
    if sys.platform != "win32":
        import resource

        seconds = int(time.process_time() + limits.seconds * (os.cpu_count() or 1)) + 2 if limits.seconds < 1e6 else 0
        wanted = {resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: limits.memory_bytes * _RESERVED_PER_USED}
        for limit, most in wanted.items():
            with suppress(ValueError, OSError):
                hard = resource.getrlimit(limit)[1]
                resource.setrlimit(limit, (most or hard, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    main()
