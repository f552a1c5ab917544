"""Marks raised and lowered text. Without a mark, 10<sup>3</sup> would read as 103."""

import re
from dataclasses import replace
from itertools import groupby

from scoutkit.reading.documents.html.tree import CODE, FORMULA, PRE, STRUCK, SUB, SUP, Element, Stretch

_ONE_TERM = re.compile(r"[-−–+]?\w+|\(.*\)")
_SLASHES = ("/", "⁄", "∕")
_MAX_DEPTH = 4


def with_levels_marked(runs: list[Stretch]) -> list[Stretch]:
    return _marked(runs, 0) if any(element.flags & (SUP | SUB) for _, element in runs) else runs


def _marked(runs: list[Stretch], depth: int) -> list[Stretch]:
    groups = [(level, list(group)) for level, group in groupby(runs, lambda run: _level(run[1], depth))]
    texts = [_text(group) for _, group in groups]
    numerators = {at for at in range(len(groups) - 2) if _is_fraction(groups[at : at + 3], texts[at : at + 3])}
    marked: list[Stretch] = []
    for at, (level, group) in enumerate(groups):
        before = texts[at - 1][-1:] if at else ""
        if at in numerators:
            marked += _between(group, " " if before.isdecimal() else "", "")
        elif not level or at - 2 in numerators:
            marked += group
        else:
            inner = _marked(group, depth + 1) if depth < _MAX_DEPTH else group
            after = texts[at + 1].lstrip(" ")[:1] if at + 1 < len(groups) else ""
            # Editors often wrap one exponent twice.
            is_doubled = depth and not "".join(texts[:at][-1:]).strip()
            marked += inner if is_doubled else _between(inner, *_marks(_text(inner).strip(), level, before + after))
    return marked


def _level(element: Element, depth: int) -> int:
    """SUP or SUB, for the shift that has `depth` others around it, or 0."""
    if not element.flags & (SUP | SUB):
        return 0
    shifts = []
    for each in element.lineage():
        if not each.flags & (SUP | SUB):
            break
        added = each.flags & ~(each.parent.flags if each.parent else 0) & (SUP | SUB)
        if shift := {"sup": SUP, "sub": SUB}.get(each.tag, added):
            shifts.append(shift)
    return shifts[-1 - depth] if depth < len(shifts) else 0


def _is_fraction(groups: list[tuple[int, list[Stretch]]], texts: list[str]) -> bool:
    above, slash, below = (text.strip() for text in texts)
    return [level for level, _ in groups] == [SUP, 0, SUB] and slash in _SLASHES and (above + below).isdecimal()


def _marks(text: str, level: int, neighbours: str) -> tuple[str, str]:
    """H<sub>2</sub>O and 5<sup>th</sup> need none."""
    if not any(map(str.isalnum, text)) or text in ("st", "nd", "rd", "th") or text.startswith("["):
        return "", ""
    mark = "^" if level & SUP else "_"
    if not _ONE_TERM.fullmatch(text):
        return f"{mark}(", ")"
    return mark if level & SUP or any(map(str.isdecimal, neighbours)) else "", ""


def _between(runs: list[Stretch], opening: str, closing: str) -> list[Stretch]:
    """The marks go inside the surrounding spaces. They join a span of code, and stay out of a raised link."""
    if not opening:
        return runs
    filled = [at for at, (text, _) in enumerate(runs) if text.strip()]
    first, last = filled[0], filled[-1]
    inner, text = runs[first : last + 1], _text(runs)
    inner[0] = inner[0][0].lstrip(), inner[0][1]
    inner[-1] = inner[-1][0].rstrip(), inner[-1][1]
    element = inner[0][1]
    outer = next((each for each in element.lineage() if not each.flags & (SUP | SUB)), element)
    is_code = outer.flags & (CODE | PRE) and element.href == outer.href
    # What is flagged as a formula is never escaped.
    plain = replace(element, href=outer.href, flags=element.flags & (CODE | PRE | STRUCK) if is_code else FORMULA)
    lead, tail = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    return [(lead + opening, plain), *inner, *([(closing + tail, plain)] if closing + tail else [])]


def _text(runs: list[Stretch]) -> str:
    return "".join([text for text, _ in runs])
