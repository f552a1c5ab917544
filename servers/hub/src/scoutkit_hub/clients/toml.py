"""TOML, edited so that comments, order and line ends stay."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit

parse = tomllib.loads


def edit(text: str, changes: Sequence[tuple[Sequence[str], Any]]) -> str:
    """Set each path to its value."""
    uses_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
    for path, value in changes:
        text = _appended(text, path, value) or _changed_in_place(text, path, value)
    return re.sub(r"(?<!\r)\n", "\r\n", text) if uses_crlf else text


def _appended(text: str, path: Sequence[str], value: Any) -> str:
    """A new table goes at the end, where it parts no comment from its subject. Empty if TOML does not allow that."""
    if isinstance(value, dict):
        gap = "\n" * (1 if text.endswith("\n") else 2) if text else ""
        longer = f"{text}{gap}[{'.'.join(path)}]\n{tomlkit.dumps(value)}"
        with suppress(tomllib.TOMLDecodeError):
            parse(longer)
            return longer
    return ""


def _changed_in_place(text: str, path: Sequence[str], value: Any) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for name in path[:-1]:
        table = table[name]
    if isinstance(value, dict):
        value, members = tomlkit.inline_table(), value
        value.update(members)
    table[path[-1]] = value
    return tomlkit.dumps(document)
