"""Finds the sentences of a text with their `[n]` marks, and rewrites those marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoutkit.text.markdown import plain_text
from scoutkit.text.sentences import sentence_spans
from scoutkit_research.checks.citing import CODE, POINTER, SOURCE

BULLET = r"(?:[-*+][ \t]|\d{1,3}[.)][ \t]|[•●▪◦]|\d{1,3}、|[(（]\d{1,2}[)）])"
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")

_CODE_OR_MARK = re.compile(rf"{CODE}|[ \t]?\[(?P<number>\d{{1,3}})\]", re.MULTILINE)
_BLOCK_START = rf"[ \t]*(?:[-*+>|#`~]|{BULLET}|\n|\Z)"
_HEADING = r"[ \t]*(?:#|\*\*[^*\n]+\*\*[:： \t]*$)"
# A line that ends in a mark is whole, unless the next plainly goes on.
_WRAPPED = re.compile(
    rf"^(?!{_HEADING}|[ \t]*\|)(.*\S[ \t]?)\n(?!{_BLOCK_START})(?:(?<!\d\]\n)|(?=[ \t]*[a-zа-я(\[]))", re.MULTILINE
)
_SECTION_NUMBER = r"(?:\d{1,2}\.){1,3}\d{1,2}\.? (?![MB]illion)(?=[A-ZА-Я][a-zа-я]|[\u4e00-\u9fff])"
_LINE_LEAD = re.compile(rf"[ \t]*(?:(?:{BULLET}|>[ \t]|#{{1,6}}[ \t](?:{_SECTION_NUMBER})?)[ \t]*)*")
_LEFT_BY_A_MARK = re.compile(
    rf" ?[*_]?[(（](?:{SOURCE}|see|via)?[ ,;:：]{{0,30}}[)）][*_]?|{SOURCE}[:：][ ,;.]{{0,30}}$", re.IGNORECASE
)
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
    row = 0
    for line in re.finditer(r".+", prose):
        row = 0 if TABLE_RULE.fullmatch(line[0]) else row + 1
        lead = _LINE_LEAD.match(line[0])
        offset = line.start() + (lead.end() if lead else 0)
        body = prose[offset : line.end()]
        spans = [(0, len(body.rstrip()))] if body.startswith("|") else _joined_to_their_marks(body)
        for start, end in spans:
            sentence = _without_row_number(body[start:end], row)
            cites = cites_in(sentence)
            if (words := _words(sentence)) or cites:
                yield Claim(
                    words,
                    offset + start,
                    offset + end,
                    cites,
                    _clauses(sentence),
                    is_heading=line[0].lstrip().startswith("#"),
                )


def cites_in(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(int(found["number"]) for found in _CODE_OR_MARK.finditer(text) if found["number"]))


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


def _without_row_number(sentence: str, row: int) -> str:
    """A first column that counts the rows states no figure."""
    first = re.match(r"\|[ *]*(\d{1,3})[ *.]*(?=\|)", sentence)
    return sentence[first.end() :] if first and int(first[1]) == row else sentence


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
