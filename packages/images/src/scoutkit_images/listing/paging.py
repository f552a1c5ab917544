"""Pages by key, not by count: a cursor holds the last entry seen, so files added meanwhile shift nothing."""

import base64
import heapq
import json
from dataclasses import dataclass
from typing import Any

from scoutkit.errors import InputError
from scoutkit.paths.forms import printable
from scoutkit_images.limits import MAX_TEXT_CHARS
from scoutkit_images.listing.query import Order
from scoutkit_images.listing.scanning import Found


@dataclass(frozen=True)
class Page:
    names: list[str]
    start: int
    next_cursor: str


def take_page(found: Found, order: Order, cursor: str, limit: int, chars_beside_name: int) -> Page:
    by_name = order.key == "name"
    # Ties in time or size go by name, ascending either way.
    sign = -1 if order.descending else 1
    keys: list[Any] = found.names
    if not by_name:
        keys = [(sign * value, name) for value, name in zip(found.values, found.names, strict=True)]
    backwards = by_name and order.descending
    if cursor:
        last = _decode(cursor, order)
        keys = [key for key in keys if key < last] if backwards else [key for key in keys if key > last]
    names: list[str] = []
    room = MAX_TEXT_CHARS - 6000  # for the lines around the names
    chosen = (heapq.nlargest if backwards else heapq.nsmallest)(limit, keys)
    for key in chosen:
        name = key if by_name else key[1]
        room -= len(printable(name)) + chars_beside_name
        if room < 0 and names:
            break
        names.append(name)
    next_cursor = _encode(chosen[len(names) - 1], order) if len(names) < len(keys) else ""
    return Page(names, len(found.names) - len(keys), next_cursor)


def _label(order: Order) -> str:
    return f"{order.key} {'desc' if order.descending else 'asc'}"


def _encode(key: Any, order: Order) -> str:
    text = json.dumps([_label(order), key], separators=(",", ":"), ensure_ascii=False)
    return base64.urlsafe_b64encode(text.encode(errors="surrogatepass")).decode().rstrip("=")


def _decode(cursor: str, order: Order) -> Any:
    try:
        text = base64.urlsafe_b64decode(cursor.strip("\"'`. \n").removeprefix("cursor=").strip('"') + "==")
        parsed = json.loads(text.decode(errors="surrogatepass"))
    except (ValueError, RecursionError):
        parsed = None
    match parsed:
        case [str(label), _] if label != _label(order):
            raise InputError(f"`cursor` continues a listing with sort={label[:20]!r}. Repeat that call's arguments.")
        case [_, str(name)] if order.key == "name":
            return name
        case [_, [int(value), str(name)]] if order.key != "name":
            return value, name
    raise InputError("`cursor` is not one that a listing gave. Copy it exactly, or leave it out to start again.")
