"""Lays out tables, lists and paragraphs so that each claim stands with the citation that covers it."""

import re
from itertools import takewhile

from scoutkit.text.sentences import split_sentences
from scoutkit_research.checks.citing import FENCE, SOURCE
from scoutkit_research.checks.marks import BULLET, TABLE_RULE, cites_in, with_marks, without_marks

_ITEM = re.compile(rf"[ \t]*(?:{BULLET}|[>|])")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_SOURCE_COLUMN = re.compile(rf"[*\s]*(?:{SOURCE}|references?|refs?|citations?|links?|ссылка|链接)[*\s]*", re.IGNORECASE)
_LINK_TEXT = re.compile(r"\[[^\[\]\n]{1,300}\](?=\(https?:)")
_CREDIT = re.compile(
    rf"[\W_]*(?:(?:{SOURCE}|(?:资料|数据)来源|references?|refs?|see|link)[\W_]*)?(?:and\W*)?", re.IGNORECASE
)
_NO_PROSE = re.compile(rf"\s*(?:{BULLET}|[#|>`]|[\W_]*$|\*\*[^*\[]+\*\*$|.{{0,40}}[:：]\**\s*$)")
_LONGEST_CREDIT = 200


def plain_tables(text: str) -> str:
    """Every row between bars, and no link text in a column of sources, where it is no part of the claim."""
    lines = text.split("\n")
    for head, rows in _tables(lines):
        for at in (head, head + 1, *rows):
            if not lines[at].lstrip().startswith("|"):
                lines[at] = f"| {lines[at].strip().removesuffix('|').rstrip()} |"
        named = [bool(_SOURCE_COLUMN.fullmatch(cell)) for cell in _CELL_EDGE.split(lines[head])]
        for at in rows:
            cells = enumerate(_CELL_EDGE.split(lines[at]))
            lines[at] = "|".join(_LINK_TEXT.sub("[link]", cell) if any(named[n : n + 1]) else cell for n, cell in cells)
    return "\n".join(lines)


def spread_citations(text: str) -> str:
    """From a column's head, from a line that leads in with a colon, and from a "Source: [2]" line below."""
    lines = text.split("\n")
    for head, rows in _tables(lines):
        by_column = [cites_in(cell) for cell in _CELL_EDGE.split(lines[head])]
        if rows and any(by_column):
            lines[head] = without_marks(lines[head])
            for at in rows:
                lines[at] = _cite_cells(lines[at], by_column)
    prose = _outside_code(lines)
    credited: dict[int, tuple[list[int], list[int]]] = {}  # by a credit's line: the lines it covers, and its numbers
    for at, line in enumerate(prose):
        if not (cites := cites_in(line)):
            continue
        bare = without_marks(line).strip()
        if len(bare) < _LONGEST_CREDIT and "|" not in bare and _CREDIT.fullmatch(bare):
            above = _block(prose, range(at - 1, -1, -1))
            if above and above[0] in credited:  # credits in a row count as one
                credited[at] = ([], credited[above[0]][1])
                credited[at][1].extend(cites)
            elif above and any(map(str.isalnum, prose[above[0]])):
                is_for_one_item = line[0].isspace() or _is_bullet(line)
                credited[at] = (above[:1] if is_for_one_item else above, list(cites))
        elif bare.rstrip("*_").endswith((":", "：")):
            _cite_items(lines, _items_under(prose, at), cites)
    for covered, numbers in credited.values():
        if covered:
            _cite_above(lines, covered, tuple(dict.fromkeys(numbers)))
    return "\n".join(line for at, line in enumerate(lines) if at not in credited).rstrip()


def as_bullets(text: str) -> str:
    """Whatever the model made of the request, each sentence of prose becomes a bullet."""
    lines = text.split("\n")
    return "\n".join(
        line if _NO_PROSE.match(seen) else "\n".join(f"- {sentence}" for sentence in split_sentences(line))
        for line, seen in zip(lines, _outside_code(lines), strict=True)
    )


def _outside_code(lines: list[str]) -> list[str]:
    """The same lines, with a heading's sign for each line of code, since both end a block."""
    return FENCE.sub(lambda code: re.sub(r".+", "#", code[0]), "\n".join(lines)).split("\n")


def _tables(lines: list[str]) -> list[tuple[int, list[int]]]:
    prose = _outside_code(lines)
    return [
        (
            at - 1,
            list(takewhile(lambda n: "|" in prose[n] and not _starts_a_table(prose, n), range(at + 1, len(prose)))),
        )
        for at in range(1, len(prose))
        if _starts_a_table(prose, at - 1)
    ]


def _starts_a_table(lines: list[str], at: int) -> bool:
    return "|" in lines[at] and any(map(TABLE_RULE.fullmatch, lines[at + 1 : at + 2]))


def _cite_cells(row: str, by_column: list[tuple[int, ...]]) -> str:
    cells = _CELL_EDGE.split(row)
    for column, (cell, cites) in enumerate(zip(cells, by_column, strict=False)):
        if any(map(str.isalnum, cell)) and not cites_in(cell):
            cells[column] = with_marks(cell, cites, "")
    return "|".join(cells)


def _block(lines: list[str], order: range) -> list[int]:
    """The nearest lines in that direction, up to a blank one or a heading. A list may have blanks between its items."""
    found: list[int] = []
    after_a_blank = False
    for at in order:
        line = lines[at]
        if not line.strip():
            after_a_blank = bool(found)
            continue
        if line.startswith("#") or (after_a_blank and not all(_is_bullet(each) for each in (line, lines[found[-1]]))):
            break
        found.append(at)
        after_a_blank = False
        if cites_in(line):  # what lies beyond has a citation of its own nearer by
            break
    return found


def _is_bullet(line: str) -> bool:
    return bool(re.match(BULLET, line.lstrip()))


def _items_under(lines: list[str], lead: int) -> list[int]:
    def indent(at: int) -> int:
        return len(lines[at]) - len(lines[at].lstrip())

    def belongs(at: int) -> bool:
        return bool(_ITEM.match(lines[at])) and (indent(at) > indent(lead) or not _is_bullet(lines[lead]))

    return list(takewhile(belongs, _block(lines, range(lead + 1, len(lines)))))


def _cite_above(lines: list[str], above: list[int], cites: tuple[int, ...]) -> None:
    nearest = above[0]
    lines[nearest] = with_marks(lines[nearest], tuple(dict.fromkeys(cites_in(lines[nearest]) + cites)), "")
    _cite_items(lines, list(takewhile(lambda at: _is_bullet(lines[at]) or "|" in lines[at], above)), cites)


def _cite_items(lines: list[str], items: list[int], cites: tuple[int, ...]) -> None:
    for at in items:
        line = lines[at].rstrip()
        is_label = _starts_a_table(lines, at) or line.rstrip("*_").endswith((":", "："))
        if any(map(str.isalnum, line)) and not is_label and not cites_in(line):
            lines[at] = with_marks(line, cites, "")
