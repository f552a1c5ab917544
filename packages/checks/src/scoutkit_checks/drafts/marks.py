"""The `[n]` marks of one sentence: reading, removing and rewriting them."""

import re
from collections.abc import Sequence

from scoutkit.text.markdown import spans

# "[3]" cites a source, and "[3.2]" its second passage.
_MARK = re.compile(r"[ \t]?\[(\d{1,3})(?:\.(\d{1,3}))?\]")
_NAMES_A_SOURCE = re.compile(r"(?:sources?|\] and|according to|来源)$", re.IGNORECASE)


def marks_in(text: str) -> list[re.Match[str]]:
    found = list(_MARK.finditer(text))
    code = [range(span.start, span.end) for span in spans(text) if span.kind == "code"] if found and "`" in text else []
    return [mark for mark in found if not any(mark.end() - 1 in each for each in code)]


def cites_in(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(int(mark[1]) for mark in marks_in(text)))


def passages_in(text: str) -> tuple[tuple[int, int], ...]:
    return tuple((int(mark[1]), int(mark[2])) for mark in marks_in(text) if mark[2])


def without_marks(text: str) -> str:
    return _without(text, marks_in(text))


def with_marks(sentence: str, cites: Sequence[int], flag: str = "") -> str:
    """The sentence citing only `cites`, and flagged. Marks stay where they stand, and so does "source [2] says"."""
    marks = marks_in(sentence)
    present = {int(mark[1]) for mark in marks}
    stale = [
        mark
        for mark in marks
        if int(mark[1]) not in cites and not (int(mark[1]) and _NAMES_A_SOURCE.search(sentence[: mark.start()][-20:]))
    ]
    text = _without(sentence, stale)
    added = "".join(f"[{number}]" for number in cites if number not in present)
    if not (added or flag):
        return text
    cut = len(text.rstrip(" |.!?。！？")) or len(text)
    gap = "" if re.match("[。！？\u3040-\u9fff]", text[cut : cut + 1] or text[-1:]) else " "
    cited = gap.join(filter(None, (text[:cut], added)))
    return " ".join(filter(None, (cited, flag))) + text[cut:]


def clauses_of(sentence: str) -> tuple[tuple[str, tuple[int, ...]], ...]:
    """The words before each group of marks, with that group."""
    clauses: list[tuple[str, tuple[int, ...]]] = []
    position = 0
    for mark in marks_in(sentence):
        words, cites = (
            clauses.pop() if clauses and mark.start() == position else (sentence[position : mark.start()], ())
        )
        clauses.append((words, (*cites, int(mark[1]))))
        position = mark.end()
    return tuple(clauses)


def _without(text: str, marks: list[re.Match[str]]) -> str:
    for mark in reversed(marks):
        start, end = mark.span()
        # Brackets that held nothing but the mark go with it.
        if text[start - 1 : start] in ("(", "（") and text[end : end + 1] in (")", "）"):
            start, end = len(text[: start - 1].rstrip(" ")), end + 1
        text = text[:start] + text[end:]
    return text
