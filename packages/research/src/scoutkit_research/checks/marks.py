"""Finds the sentences of a text with their `[n]` marks, and rewrites those marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoutkit.passages import plain_text
from scoutkit_research.checks.citing import CODE, POINTER
from scoutkit_research.checks.sentences import sentence_spans

_CODE_OR_MARK = re.compile(rf"{CODE}|[ \t]?\[(?P<number>\d{{1,3}})\]", re.MULTILINE)
_BLOCK_START = r"[ \t]*(?:[-*+>|#`~]|\d{1,3}[.)] |\n|\Z)"
_WRAPPED = re.compile(rf"^(?![ \t]*[#|])(.*\S[ \t]?)\n(?!{_BLOCK_START})", re.MULTILINE)
_LINE_LEAD = re.compile(r"[ \t]*(?:(?:[-*+>]|#{1,6}|\d{1,3}[.)])[ \t]+)*")
_LEFT_BY_A_MARK = re.compile(r" ?\((?:sources?|see|via|来源)?[ ,;:]{0,30}\)|(?:sources?|来源)[:：][ ,;.]{0,30}$", re.I)
_LONGEST_POINTER = 200
_NAMES_A_SOURCE = re.compile(r"(?:sources?|\] and|according to|来源)$", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    text: str  # plain words, without marks
    start: int
    end: int
    cites: tuple[int, ...]
    clauses: tuple[tuple[str, tuple[int, ...]], ...]  # the words before each group of marks, with that group
    is_heading: bool


def find_claims(text: str) -> Iterator[Claim]:
    """Every sentence outside code, cited or not. A table row counts as one."""
    # Both views keep the offsets of `text`.
    prose = _CODE_OR_MARK.sub(lambda m: re.sub(r".", " ", m[0]) if m["fence"] else m[0], text)
    prose = _WRAPPED.sub(r"\1 ", prose)
    for line in re.finditer(r".+", prose):
        lead = _LINE_LEAD.match(line[0])
        offset = line.start() + (lead.end() if lead else 0)
        body = prose[offset : line.end()]
        spans = [(0, len(body.rstrip()))] if body.startswith("|") else _joined_to_their_marks(body)
        for start, end in spans:
            sentence = body[start:end]
            cites = tuple(dict.fromkeys(int(m["number"]) for m in _CODE_OR_MARK.finditer(sentence) if m["number"]))
            if (words := _words(sentence)) or cites:
                yield Claim(
                    words,
                    offset + start,
                    offset + end,
                    cites,
                    _clauses(sentence),
                    is_heading=line[0].lstrip().startswith("#"),
                )


def without_marks(text: str) -> str:
    return _CODE_OR_MARK.sub(lambda found: found["code"] or "", text)


def with_marks(sentence: str, cites: Sequence[int], flag: str) -> str:
    """The sentence citing only `cites`, and flagged. Marks stay where they stand, and so does "source [2] says"."""
    present = set()

    def kept(found: re.Match[str]) -> str:
        number = int(found["number"] or 0)
        present.add(number)
        is_noun = number and _NAMES_A_SOURCE.search(sentence[: found.start()])
        return found[0] if found["code"] or number in cites or is_noun else ""

    text = _CODE_OR_MARK.sub(kept, sentence)
    added = "".join(f"[{number}]" for number in cites if number not in present)
    if not (added or flag):
        return text
    cut = len(text.rstrip(" |.!?。！？")) or len(text)
    return " ".join(filter(None, (text[:cut], added, flag))) + text[cut:]


def _clauses(sentence: str) -> tuple[tuple[str, tuple[int, ...]], ...]:
    pieces = re.split(r"((?: ?\[\d{1,3}\])+)", sentence)
    groups = [tuple(map(int, re.findall(r"\d+", marks))) for marks in pieces[1::2]]
    return tuple(zip(pieces[::2], groups, strict=False))


def _joined_to_their_marks(line: str) -> list[tuple[int, int]]:
    """A trailing "(Source: [2])" belongs to the sentence before it."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(line):
        if spans and end - start < _LONGEST_POINTER and POINTER.fullmatch(_words(line[start:end]).strip("():. ")):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _words(sentence: str) -> str:
    bare = _LEFT_BY_A_MARK.sub("", without_marks(sentence))
    return " ".join(plain_text(bare).replace("|", " ").split())
