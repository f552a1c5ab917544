"""Code as a fence, however its lines are laid out."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from scoutkit.reading.documents.html.inline import fenced
from scoutkit.reading.documents.html.tree import CODE, PRE, SPACED, SUP, UNVOICED, UNWRAPPED, Block, Element, Stretch
from scoutkit.reading.documents.markup import LINE_BREAK

_LANGUAGE = re.compile(r"(?:\blang(?:uage)?-|\bhighlight-(?:source-)?|\bbrush: ?|\bsourceCode )([\w+#-]{1,20})")
_NO_LANGUAGE = frozenset(["default", "none", "plaintext", "text", "auto", "undefined", "nohighlight"])
_GUTTER = re.compile(r"select-none|no-?select|gutter|line-?n(?:o|um)|lineNumber", re.IGNORECASE)


def is_code(block: Block) -> bool:
    flags = block.element.flags
    if flags & PRE:
        return True
    if not flags & (SPACED | CODE) or block.element.heading:
        return False
    text = "".join([text for text, _ in block.runs]).strip()
    if LINE_BREAK in text and flags & (CODE | UNWRAPPED):
        return True
    return (
        "\n" in text and bool(flags & SPACED) and bool(flags & (CODE | UNWRAPPED) or re.search(r"[:{(]\n[ \t]", text))
    )


def code_markdown(block: Block) -> str:
    return fenced(_text(_without_gutter(block.runs)).lstrip("\n").rstrip(), _language(block.element))


def table_code(rows: Sequence[Sequence[Block]]) -> str:
    """A fence, if each row of a table is one line of code, perhaps after its number."""
    lines = []
    counted = [row[0].text for row in rows if len(row) > 1]
    counts_up = all(a.isdecimal() and b.isdecimal() and int(b[:9]) == int(a[:9]) + 1 for a, b in pairwise(counted))
    for row in rows:
        *numbers, line = row
        if not all(number.text.isdecimal() for number in numbers):
            return ""
        if line.text.isdecimal() and not numbers and not line.element.flags & (SPACED | CODE):
            lines.append("")
        elif line.element.flags & SPACED or (counts_up and line.element.flags & (PRE | CODE * bool(numbers))):
            lines.append(_text(line.runs).strip("\n").rstrip())
        else:
            return ""
    return fenced("\n".join(lines), _language(rows[0][-1].element)) if len(lines) > 1 and any(lines) else ""


def _text(runs: Sequence[Stretch]) -> str:
    text = "".join([f"^{text}" if element.flags & SUP and text.strip() else text for text, element in runs])
    return text.replace("\xa0", " ").replace(LINE_BREAK, "\n")


def _without_gutter(runs: list[Stretch]) -> list[Stretch]:
    """Line numbers are elements of their own that count up, and are marked as a gutter or touch the code."""
    starts = [at for at, (text, _) in enumerate(runs) if text.strip() and (not at or runs[at - 1][0].endswith("\n"))]
    numbers = [runs[at][0].strip() for at in starts]
    if not numbers or not all(number.isdecimal() and len(number) < 7 for number in numbers):
        return runs
    if any(int(after) != int(before) + 1 for before, after in pairwise(numbers)):
        return runs
    element = runs[starts[0]][1]
    is_marked = _GUTTER.search(element.names) or element.flags & UNVOICED
    touches = any(runs[at][0].isdecimal() and runs[at + 1][0][:1].isalpha() for at in starts if at + 1 < len(runs))
    dropped = set(starts) if is_marked or (touches and len(starts) > 1) else set()
    return [run for at, run in enumerate(runs) if at not in dropped]


def _language(element: Element) -> str:
    for each in islice(element.lineage(), 6):
        if (match := _LANGUAGE.search(each.names)) and each.tag not in ("html", "body"):
            return "" if match[1] in _NO_LANGUAGE else match[1].lower()
    return ""
