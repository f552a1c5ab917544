"""Gives freed memory back to the system, so that one large document does not add to the peak of the next."""

import sys
from contextlib import suppress


def trim_heap() -> None:
    """glibc keeps large freed buffers for itself. Other allocators have no such call, and need none."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)
