"""schema.org items from a page's JSON-LD."""

import json
from collections.abc import Iterable
from typing import Any

Item = dict[str, Any]

_MAX_ITEMS = 5000


def linked_items(sources: Iterable[str]) -> list[Item]:
    """Every typed object, in the order written."""
    items: list[Item] = []
    for source in sources:
        try:
            pending = [json.loads(source.strip().rstrip(";"), strict=False)]
        except (ValueError, RecursionError):
            continue
        while pending and len(items) < _MAX_ITEMS:
            value = pending.pop()
            if isinstance(value, dict):
                if "@type" in value:
                    items.append(value)
                pending += reversed(value.values())
            elif isinstance(value, list):
                pending += reversed(value)
    return items


def kind_of(item: Item) -> str:
    kind = item["@type"]
    return " ".join(map(str, kind)) if isinstance(kind, list) else str(kind)


def text_of(value: object) -> str:
    """A property as text, be it a string, a number, a named thing or a list of those."""
    if isinstance(value, list):
        return ", ".join(dict.fromkeys(filter(None, (text_of(each) for each in value if not isinstance(each, list)))))
    if isinstance(value, dict):
        value = value.get("name") or value.get("text")
    return str(value).strip() if isinstance(value, str | int | float) else ""
