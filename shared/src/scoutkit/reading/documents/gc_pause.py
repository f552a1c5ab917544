"""Keeps Python's cycle collector from walking a page's elements again and again while they are being made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """The elements form no cycles, and with the collector on, a long page costs more than its share.

    The thread that began the pause ends it, so overlapping pages cannot keep the collector off.
    """
    was_on = gc.isenabled()
    if was_on:
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
