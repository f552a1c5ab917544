"""Cuts one block of a draft into its statements: the sentences of a paragraph, or the cited cells of a row."""

import re
from dataclasses import dataclass
from itertools import pairwise

from scoutkit.text.markdown import Block, cells, plain_words, spans
from scoutkit.text.sentences import sentence_spans
from scoutkit_checks.drafts.forms import POINTER, SOURCE, SOURCE_COLUMN
from scoutkit_checks.drafts.marks import cites_in, without_marks

# Markdown does not know these bullets, so their lines arrive as one paragraph.
OWN_BULLET = re.compile(r"[ \t]*(?:[•●▪◦]|\d{1,3}、|[(（]\d{1,2}[)）])[ \t]*")
BOLD_LABEL = re.compile(r"\*\*[^*\n\[]+\*\*[:： \t]*")

_CREDIT = re.compile(
    rf"[\W_]*(?:(?:{SOURCE}|(?:资料|数据)来源|references?|refs?|see|link)[\W_]*)?(?:and\W*)?", re.IGNORECASE
)
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}\.){1,3}\d{0,2}\.? (?![MB]illion)(?=[A-ZА-Я][a-zа-я]|[\u4e00-\u9fff])")
_LEFT_BY_A_MARK = re.compile(
    rf" ?[*_]?[(（](?:{SOURCE}|see|via|[ ,;])[ ,;:：]{{0,30}}[)）][*_]?|{SOURCE}[:：][ ,;.]{{0,30}}$", re.IGNORECASE
)
_GENERAL_HEAD = re.compile(
    r"\W*|facts?|claims?|findings?|statements?|details?|notes?|descriptions?|说明", re.IGNORECASE
)
_LEAD = re.compile(
    r"\*\*(?P<label>[^*\n\[]{1,60}?)(?:[:：]\*\*|\*\*[:：]) *(?=\S)|According to [^,\[]{0,60}\[[\d.]+\], "
    r"|[^\[,;]{1,60}\[[\d.]+\] (?:found|finds?|(?:show|report)(?:s|ed)?|(?:state|note)[sd]?|says?|said|writes?) that "
)
_LONGEST_POINTER = 200


@dataclass(frozen=True)
class Piece:
    """`text` is all of it, and `words` what it states. A cell's words take in the heads of its row and column."""

    start: int
    end: int
    words: str
    text: str
    head_cites: tuple[int, ...] = ()
    label: str = ""


def is_credit(line: str) -> bool:
    """Whether it only names the source of what stands above it."""
    return len(line) < 2000 and "|" not in line and bool(cites_in(line) and _CREDIT.fullmatch(without_marks(line)))


def lines_of(block: Block) -> list[tuple[int, str]]:
    """The block's own lines, with their offsets. A line that is merely wrapped is joined to the next."""
    found: list[tuple[int, list[str]]] = []
    offset = block.body
    for before, line in pairwise(["", *block.text.split("\n")]):
        if found and not _starts_afresh(before.strip(), line.strip()):
            found[-1][1].append(line)
        else:
            found.append((offset, [line]))
        offset += len(line) + 1
    return [(start, " ".join(lines)) for start, lines in found]


def sentences_of(offset: int, line: str, language: str, *, is_heading: bool = False) -> list[Piece]:
    lead = (_SECTION_NUMBER if is_heading else OWN_BULLET).match(line)
    offset, line = (offset + lead.end(), line[lead.end() :]) if lead else (offset, line)
    if line.lstrip().startswith("|"):  # a row whose table has no head
        words = _words(line.replace("|", " "))
        return [Piece(offset + len(line) - len(line.lstrip()), offset + len(line.rstrip()), words, words)]
    masked = line.replace(r"\_", "xx")  # No sentence ends inside "sys.\_\_stdin\_\_".
    for code in (span for span in spans(line) if span.kind == "code"):
        masked = masked[: code.start] + "X" * (code.end - code.start) + masked[code.end :]
    found: list[tuple[int, int]] = []
    for start, end in sentence_spans(masked, language):
        # A trailing "(Source: [2])" belongs to the sentence before it.
        if found and end - start < _LONGEST_POINTER and POINTER.fullmatch(_words(masked[start:end]).strip("():. ")):
            start = found.pop()[0]
        found.append((start, end))
    return [_sentence(offset + start, line[start:end]) for start, end in found]


def cells_of(row: Block, head: Block, row_number: int) -> list[Piece]:
    """A cited cell is a statement about its row and column. A row that is cited once, at its end, is one statement."""
    places = cells(row.text)
    texts = [row.text[start:end] for start, end in places]
    heads = [*(head.text[start:end] for start, end in cells(head.text)), *[""] * len(texts)]
    content = [
        at
        for at, text in enumerate(texts)
        if any(map(str.isalnum, _words(text)))
        and not SOURCE_COLUMN.fullmatch(heads[at])
        and not (at == 0 and text.strip("*. ") == str(row_number))  # a column that counts the rows states no figure
    ]
    cited = [at for at in content[1:] if cites_in(texts[at]) or cites_in(heads[at])]
    has_other_marks = any(cites_in(text) for at, text in enumerate(texts) if at not in content[1:])
    is_one = has_other_marks or not cited or (cited == content[-1:] and not cites_in(heads[cited[0]]))

    def piece(own: list[int], start: int, end: int) -> Piece:
        names = {at: name for at in own if not _GENERAL_HEAD.fullmatch(name := _words(heads[at]))}
        said = "; ".join(f"{names[at]}: {_words(texts[at])}" if at in names else _words(texts[at]) for at in own)
        text = " — ".join(filter(None, (_words(texts[content[0]]), said)))
        head_cites = cites_in(" ".join(heads[at] for at in own or content))
        return Piece(row.body + start, row.body + end, text, text, head_cites)

    if not content:
        return []
    return [piece(content[1:], 0, len(row.text))] if is_one else [piece([at], *places[at]) for at in content[1:]]


def _sentence(start: int, source: str) -> Piece:
    """Neither a bold label nor "Holm [2] found that" is a part of what the source must say."""
    lead = _LEAD.match(source)
    words = _words(source[lead.end() if lead else 0 :])
    return Piece(start, start + len(source), words, _words(source), label=(lead["label"] or "") if lead else "")


def _starts_afresh(before: str, line: str) -> bool:
    if OWN_BULLET.match(line) or line.startswith("|") or BOLD_LABEL.fullmatch(before) or is_credit(line):
        return True
    # A line that ends in a mark is whole, unless the next plainly goes on.
    return bool(re.search(r"\d\]$", before) and not re.match(r"[a-zа-я(\[]", line))


def _words(markdown: str) -> str:
    return " ".join(plain_words(_LEFT_BY_A_MARK.sub("", without_marks(markdown))).removesuffix("\\").split())
