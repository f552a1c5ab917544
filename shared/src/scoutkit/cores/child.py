"""The child process that computes for a server: a pickled call comes in, and its pickled outcome goes out."""

import gc
import os
import pickle
import sys
import traceback

from scoutkit.children import read_message, write_message

_NICENESS = 5


def main() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A library that prints must not write into a reply.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # Indexes are many small objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(50_000)
    while request := read_message(requests):
        write_message(replies, _outcome(request))


def _outcome(request: bytes) -> bytes:
    try:
        work, arguments = pickle.loads(request)
        return pickle.dumps((work(*arguments), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        return pickle.dumps((None, error))


if __name__ == "__main__":
    main()
