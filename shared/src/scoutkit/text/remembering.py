"""Keeps what was lately worked out from long texts, since a job goes back to its pages at every step."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
Rest = ParamSpec("Rest")

MOST_BYTES = 50_000_000
_SHORT_CHARS = 5000

_kept: LRUCache[Hashable, tuple[Any, int]] = LRUCache(MOST_BYTES, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def remembered(
    bytes_a_char: int,
) -> Callable[[Callable[Concatenate[str, Rest], T]], Callable[Concatenate[str, Rest], T]]:
    """For a function of a text whose result nobody changes. `bytes_a_char` is about how large that result is."""

    def decorate(make: Callable[Concatenate[str, Rest], T]) -> Callable[Concatenate[str, Rest], T]:
        @wraps(make)
        def recall(text: str, /, *rest: Rest.args, **named: Rest.kwargs) -> T:
            size, key = bytes_a_char * len(text), (make, text, rest, *named.items())
            if len(text) < _SHORT_CHARS or size > MOST_BYTES:
                return make(text, *rest, **named)
            with _lock:
                entry = _kept.get(key)
            made: T = entry[0] if entry else make(text, *rest, **named)
            with _lock:
                _kept[key] = (made, size)
            return made

        return recall

    return decorate
