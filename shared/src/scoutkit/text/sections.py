"""What each block of a document stands under: its heading, its term, its table's head and the line that leads in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from scoutkit.text.language import FILLER
from scoutkit.text.markdown import Block, blocks, plain_words
from scoutkit.text.remembering import remembered

_LONGEST_TERM = 200
_LONGEST_TITLE = 500
_LONGEST_SIGNATURE = 3000
# The titles that DocBook and Sphinx give to boxes. A box belongs to the section around it.
_BOX_TITLE = re.compile(
    r"\W*(?:notes?|warning|tip|hint|caution|important|danger|attention|see also|注意|提示|警告|重要|小心|注|参见)\W*",
    re.IGNORECASE,
)
_NAMES_CODE = re.compile(r"[_.(]|^-|^class ")
# After its parameters, a signature may give a type or link to its code.
_SIGNATURE = re.compile(r"(?:\w+ ){0,2}[\w.]+\(.*\)(?: ?(?:→|->|:) .*)?(?: ?\[\w+\])?\W{0,3}")
_PART_OF_AN_ENTRY = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+)?")  # such as "Parameters" or "Return type"
_SUMMARY = re.compile(r"[A-Z][a-z]+ \S+ ")  # an entry's first sentence, which often lacks its full stop
_ENDS_A_CLAUSE = re.compile(r"[.!?:;,。！？：；，।؟…][\"'”’)）*_\]]*(?:\[\^?\d+\])*$")


@dataclass(frozen=True, slots=True)
class Placed:
    """`term` is the entry that a block defines, such as a setting's name. A title opens a section, entry or box."""

    block: Block
    headings: tuple[str, ...]  # from the outermost in
    term: str
    is_title: bool
    head: Block | None  # of a row
    lead_in: Block | None  # of a list's item or of code

    @property
    def section(self) -> str:
        return " > ".join(filter(None, (*self.headings, self.term)))


@remembered(bytes_a_char=3)
def placed_blocks(markdown: str) -> Sequence[Placed]:
    found = blocks(markdown)
    placed: list[Placed] = []
    levels: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    term = entry = ""
    head: Block | None = None
    lead_ins: dict[int, Block] = {}
    for at, block in enumerate(found):
        is_box = block.kind != "code" and len(block.text) < 30 and bool(_BOX_TITLE.fullmatch(block.text))
        is_box = is_box and block.level not in (1, 2)  # that high up, "Notes" is a section of its own
        follows_a_title = bool(placed) and placed[-1].is_title
        is_summary = follows_a_title and bool(term) and bool(_SUMMARY.match(block.text))
        is_term = not (is_box or is_summary) and at + 1 < len(found) and _is_term(block, found[at + 1])
        if block.kind == "heading" and not is_box:
            levels = {level: title for level, title in levels.items() if level < block.level}
            levels[block.level] = _title(block)
            headings, term, entry = tuple(levels.values()), "", ""
        elif is_term and entry and _PART_OF_AN_ENTRY.fullmatch(_title(block)):
            term = f"{entry} > {_title(block)}"
        elif is_term:
            has_twin = (
                follows_a_title
                and (not entry or term == entry)
                and _is_signature(block) == _is_signature(placed[-1].block)
            )
            term = _next_term(term, _title(block), follows_it=has_twin)
            entry = term if _is_signature(block) else ""
        elif not follows_a_title and block.kind != "row" and not _NAMES_CODE.search(term):
            term = ""  # where a plain word's definition ends cannot be seen, and most are one paragraph
        head = block if block.kind == "head" else head if block.kind == "row" else None
        lead_in = lead_ins.get(block.depth if block.kind == "code" else block.depth - 1)
        if block.kind != "code":
            lead_ins = {depth: each for depth, each in lead_ins.items() if depth < block.depth}
            if block.kind == "paragraph" and leads_on(block):
                lead_ins[block.depth] = block
        is_title = is_box or is_term or block.kind == "heading"
        placed.append(Placed(block, headings, term, is_title, head if block.kind == "row" else None, lead_in))
    return placed


@lru_cache(1024)
def defined_names(term: str) -> tuple[str, ...]:
    """The names from code that an entry such as "asyncio.timeout(delay)" or "wal_level (enum)" defines."""
    entries = re.sub(r"\(.*?\)(?=;| >|$)", "()", term).rpartition(" > ")[2].split("; ")
    found = (re.search(r"(\w+) ?(?:\(|$)", each) for each in entries if re.search(r"[_.(]", each))
    return tuple(each[1].lower() for each in found if each)


def leads_on(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith((":", "："))


def _next_term(last: str, title: str, *, follows_it: bool) -> str:
    if last and follows_it and len(last) < _LONGEST_TERM:
        return f"{last}; {title}"  # several names in a row share one definition
    # Where the entry for a class's member ends cannot be seen, so the class stays in the label.
    owner = re.match(r"class [\w.]+", last)
    return f"{owner[0]} > {title}" if owner and re.match(r"(?!class )(?:\w+ )*\w+(?:\(|$)", title) else title


def _is_term(block: Block, following: Block) -> bool:
    """Markdown has no definition lists, so a term is known as a short line that is no sentence, above other text."""
    if block.kind != "paragraph" or block.depth or "\n" in block.text or following.kind == "heading":
        return False
    if _ENDS_A_CLAUSE.search(block.text[-30:]):
        return False
    if (is_signature := _is_signature(block)) or len(block.text) > 3 * _LONGEST_TERM:
        return is_signature
    title = _title(block)
    if following.kind == "code" and re.fullmatch(r"[a-z]+(?: [a-z]+)*", title) and title.split()[0] in FILLER:
        return False  # "is equivalent to", between two pieces of code
    is_short = len(title.split()) <= 8 and len(title) <= 80 and not re.search(r"[.。!?:] ", title)
    return any(map(str.isalpha, title)) and (is_short or bool(re.match(r"[\w. ]+\(.*\)\W*$", title)))


def _is_signature(block: Block) -> bool:
    could_be = "(" in block.text[:_LONGEST_TERM] and len(block.text) <= _LONGEST_SIGNATURE
    return could_be and bool(_SIGNATURE.fullmatch(plain_words(block.text)))


def _title(block: Block) -> str:
    return plain_words(block.text[:_LONGEST_SIGNATURE]).strip()[:_LONGEST_TITLE]
