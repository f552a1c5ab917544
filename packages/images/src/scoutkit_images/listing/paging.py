"""Pages by key, not by count: a cursor holds the last entry seen, so files added meanwhile shift nothing."""

import base64
import heapq
import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from scoutkit.errors import InputError
from scoutkit.paths.forms import printable
from scoutkit_images.limits import MAX_TEXT_CHARS
from scoutkit_images.listing.query import Order

_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True)
class Slice:
    names: list[str]
    start: int
    next_cursor: str


def take_page(
    names: list[str], values: list[int], order: Order, cursor: str, limit: int, chars_beside_name: int
) -> Slice:
    """`values` holds each name's time, size or score, unless the order is by name."""
    by_name = order.key == "name"
    # Ties go by name, ascending either way.
    sign = -1 if order.descending else 1
    keys: list[Any] = list(
        zip(repeat(0) if by_name else [sign * value for value in values], _natural(names), names, strict=False)
    )
    backwards = by_name and order.descending
    if cursor:
        value, name = _decode(cursor, order)
        last = (value, *_natural([name]), name)
        keys = [key for key in keys if key < last] if backwards else [key for key in keys if key > last]
    taken: list[str] = []
    room = MAX_TEXT_CHARS - 6000  # for the lines around the names
    chosen = (heapq.nlargest if backwards else heapq.nsmallest)(limit, keys)
    for *_, name in chosen:
        room -= len(printable(name)) + chars_beside_name
        if room < 0 and taken:
            break
        taken.append(name)
    next_cursor = ""
    if len(taken) < len(keys):
        value, _, name = chosen[len(taken) - 1]
        next_cursor = _encode(name if by_name else (value, name), order)
    return Slice(taken, len(names) - len(keys), next_cursor)


def sorted_names(names: list[str]) -> list[str]:
    return [name for _, name in sorted(zip(_natural(names), names, strict=False))]


def _natural(names: list[str]) -> list[str]:
    """Keys that put img2 before img10, and ignore case and accents. One long string is far quicker than many."""
    text = "\0".join(names).casefold().replace("/", "\1").replace(".", "\2")
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    parts = _DIGITS.split(text)
    parts[1::2] = map(str.zfill, parts[1::2], repeat(20))
    return "".join(parts).split("\0")


def _label(order: Order) -> str:
    return f"{order.key} {'desc' if order.descending else 'asc'}"


def _encode(key: Any, order: Order) -> str:
    text = json.dumps([_label(order), key], separators=(",", ":"), ensure_ascii=False)
    return base64.urlsafe_b64encode(text.encode(errors="surrogatepass")).decode().rstrip("=")


def _decode(cursor: str, order: Order) -> tuple[int, str]:
    try:
        text = base64.urlsafe_b64decode(cursor.strip("\"'`. \n").removeprefix("cursor=").strip('"') + "==")
        parsed = json.loads(text.decode(errors="surrogatepass"))
    except (ValueError, RecursionError):
        parsed = None
    match parsed:
        case [str(label), _] if label != _label(order):
            raise InputError(f"`cursor` continues a listing with sort={label[:20]!r}. Repeat that call's arguments.")
        case [_, str(name)] if order.key == "name":
            return 0, name
        case [_, [int(value), str(name)]] if order.key != "name":
            return value, name
    raise InputError("`cursor` is not one that a listing gave. Copy it exactly, or leave it out to start again.")
