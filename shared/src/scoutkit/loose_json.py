"""Reads JSON from vendors and models, where any field may be absent, null or of another type."""

import json
import math
import re
from typing import Any

Json = dict[str, Any]


def at(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def number_at(value: Any, *path: str | int) -> float | None:
    found = at(value, *path)
    try:
        number = float(found)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(found, bool) else None


def object_at(value: Any, *path: str | int) -> Json:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def objects_at(value: Any, *path: str | int) -> list[Json]:
    found = at(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def parse_json(text: str) -> Any:
    """The value, or None. Half a surrogate pair becomes `?`, since nothing downstream could encode it."""
    try:
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return value


def find_json(text: str) -> Any:
    """The object or list in a model's reply, which may come in a code fence or between remarks."""
    for opening in sorted("{[", key=text.find):
        start, end = text.find(opening), text.rfind("}" if opening == "{" else "]")
        if 0 <= start < end and (value := parse_json(text[start : end + 1])) is not None:
            return value
    return None
