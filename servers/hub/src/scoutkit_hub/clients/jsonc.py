"""JSON with comments and trailing commas, edited in place so that every other character stays."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
# The first group of each takes long stretches at once, since some of these files hold megabytes.
_COMMENTS = re.compile(rf'((?:[^"/]+|{_STRING}){{1,999}})|//[^\r\n]*|/\*(?s:.*?)\*/')
_TRAILING_COMMAS = re.compile(rf'((?:[^",\[{{]+|{_STRING}|[\[{{](?:\s*,)?|,(?!\s*[\]}}])){{1,999}})|,')
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    name: str
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    plain = _blank(_TRAILING_COMMAS, _blank(_COMMENTS, text))
    return json.loads(plain) if plain.strip() else {}


def edit(text: str, changes: Sequence[tuple[Sequence[str], Any]]) -> str:
    """Set each path to its value. `text` must parse, and hold objects or nothing along each path."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _blank(_COMMENTS, text).strip():
        text += f"{newline * bool(text and not text.endswith(newline))}{{}}{newline}"
    for path, value in changes:
        text = _put(text, path, value, newline)
    return text


def _put(text: str, path: Sequence[str], value: Any, newline: str) -> str:
    code = _blank(_COMMENTS, text)
    plain = _blank(_TRAILING_COMMAS, code)
    step = found[1] if (found := re.search(r'(?m)^([ \t]+)"', plain)) else "  "

    def spelled(value: Any, indent: str) -> str:
        return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + indent)

    opening = plain.index("{")
    while True:
        members, closing = _members(plain, opening)
        name, *path = path
        # Of two equal names, every reader takes the last.
        member = next((each for each in reversed(members) if each.name == name), None)
        if member is None or not path or plain[member.value_start] != "{":
            break
        opening = member.value_start
    for inner in reversed(path):
        value = {inner: value}
    if member:
        return text[: member.value_start] + spelled(value, _indent_at(text, member.start)) + text[member.end :]

    outer = _indent_at(text, opening)
    indent = _indent_at(text, members[-1].start) if members and "\n" in text[opening : members[-1].start] else ""
    indent = indent or outer + step
    # After any comment that follows the last member, since that comment is about it.
    place = len(text[:closing].rstrip())
    last_end = members[-1].end if members else place
    has_comma = "," in code[last_end:closing]
    added = f"{newline}{indent}{json.dumps(name)}: {spelled(value, indent)}{',' * has_comma}"
    if "\n" not in text[place:closing]:
        added += newline + outer
    return text[:last_end] + "," * bool(members and not has_comma) + text[last_end:place] + added + text[place:]


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object that opens here, and where it closes."""
    members, place = [], _skip_gap(plain, opening + 1)
    while plain[place] != "}":
        name, name_end = _DECODER.raw_decode(plain, place)
        value_start = _skip_gap(plain, name_end)
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(name, place, value_start, end))
        place = _skip_gap(plain, end)
    return members, place


def _skip_gap(plain: str, place: int) -> int:
    gap = _GAP.match(plain, place)
    return gap.end() if gap else place


def _indent_at(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of each match, so that positions hold. What the first group matches is spared."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
