"""Finds the claims of a draft whose citations are all `[n]`: each with the citation that covers it, and its context."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from scoutkit.text.language import language_of
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import Block, blocks, plain_words, spans
from scoutkit.text.sentences import split_sentences
from scoutkit_checks.drafts.marks import cites_in, clauses_of, passages_in, without_marks
from scoutkit_checks.drafts.statements import (
    BOLD_LABEL,
    OWN_BULLET,
    Piece,
    cells_of,
    is_credit,
    lines_of,
    sentences_of,
)

_CONTEXT_CHARS = 300
_OPENS_WITH_A_PRONOUN = re.compile(
    r"\W*(?:(?:it|its|they|their|he|his|she|her|this|that|these|those|both|such|the (?:former|latter|same))\b"
    r"|(?:он[аио]?|это|эт[аио]т?|его|их)\b|[它他她其这该此两]|前者|后者|因此|所以|(?:so|therefore|thus)\b)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|his|she|her|this|these|those)\b|[它他她其这该此]", re.IGNORECASE
)
_LONGEST_LABEL = 4  # words


@dataclass(frozen=True)
class Claim:
    """`text` is the claim for a reader, and `words` what its source must say. `subject` names what it is about where
    its words do not. `is_borrowed` means that it cites nothing, and `cites` are those of a later sentence."""

    text: str
    words: str
    start: int = 0
    end: int = 0
    cites: tuple[int, ...] = ()
    is_borrowed: bool = False
    passages: tuple[tuple[int, int], ...] = ()  # each with its source
    clauses: tuple[tuple[str, tuple[int, ...]], ...] = ()
    code: tuple[str, ...] = ()
    subject: str = ""
    heading: str = ""
    context: str = ""
    is_heading: bool = False
    is_in_table: bool = False
    is_code: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether it seems to state something. A short heading or label only names a subject."""
        is_name = (
            self.is_heading and len(self.words.split()) <= _LONGEST_LABEL + 1 and not re.search(r"\d{2}", self.words)
        )
        return not is_name and not self.is_code and any(map(str.isalpha, self.words))


@dataclass(frozen=True)
class Draft:
    """`text` has every citation as `[n]`. `credits` are the lines that only name a source for what is above them."""

    text: str
    claims: list[Claim]
    credits: list[tuple[int, int]]


@dataclass
class _Part:
    """A paragraph, an item of a list, or a row."""

    block: Block
    depth: int
    claims: list[Claim] = field(default_factory=list)

    @property
    def leads_on(self) -> bool:
        return bool(self.claims) and self.claims[-1].words.endswith((":", "："))

    @property
    def is_listed(self) -> bool:
        return bool(self.depth) or self.block.kind == "row"

    def cover(self, cites: tuple[int, ...]) -> None:
        """Each sentence without a citation takes the next one after it, and the last ones take `cites`."""
        is_borrowed = False
        for at, claim in reversed(list(enumerate(self.claims))):
            if claim.cites:
                cites, is_borrowed = claim.cites, True
            elif cites and not (claim.is_heading and not claim.is_prose) and not claim.words.endswith(("?", "？")):
                self.claims[at] = replace(claim, cites=cites, is_borrowed=is_borrowed)


def parse_draft(text: str) -> Draft:
    """With every statement outside fenced code, cited or not."""
    finder = _Finder(text)
    for block in blocks(text):
        finder.add(block)
    parts = finder.parts
    for at, part in enumerate(parts):
        if part.block.kind != "row":
            part.cover(())
        if part.leads_on and part.claims[-1].cites:
            for item in _led_by(part, islice(parts, at + 1, None)):
                item.cover(part.claims[-1].cites)
    return Draft(text, [claim for part in parts for claim in part.claims if claim.words or claim.cites], finder.credits)


def as_bullets(text: str) -> str:
    """Whatever the model made of the request, each sentence of prose becomes a bullet."""
    for block in reversed(blocks(text)):
        is_prose = block.kind == "paragraph" and not block.depth and not block.is_quoted
        is_label = BOLD_LABEL.fullmatch(block.text) or re.fullmatch(r".{0,40}[:：]\**", block.text)
        if is_prose and not is_label and not OWN_BULLET.match(block.text) and not block.text.startswith("|"):
            bullets = "\n".join(f"- {each}" for _, line in lines_of(block) for each in split_sentences(line))
            text = text[: block.start] + bullets + text[block.end :]
    return text


class _Finder:
    def __init__(self, text: str) -> None:
        self.parts: list[_Part] = []
        self.credits: list[tuple[int, int]] = []
        self._text = text
        self._language = language_of(text).code
        self._heading = self._lead_in = ""
        self._head: Block | None = None
        self._rows = 0
        self._credited: list[_Part] = []

    def add(self, block: Block) -> None:
        if block.kind == "head":
            self._head, self._rows = block, 0
        elif block.kind == "row" and self._head:
            self._rows += 1
            self._add_pieces(self._new_part(block, 0), cells_of(block, self._head, self._rows))
        elif block.kind == "heading":
            self._heading = self._lead_in = ""
            self._add_pieces(
                self._new_part(block, 0), sentences_of(block.body, block.text, self._language, is_heading=True)
            )
            self._heading = plain_words(without_marks(block.text))
        elif block.kind == "paragraph":
            for number, (offset, line) in enumerate(lines_of(block)):
                self._add_line(block, offset, line, is_first=not number)
        elif not block.fence:  # code that is only indented may be prose after all
            words = one_line(block.text, _CONTEXT_CHARS)
            self._new_part(block, 0).claims.append(Claim(words, words, block.start, block.end, is_code=True))

    def _add_line(self, block: Block, offset: int, line: str, *, is_first: bool) -> None:
        if is_credit(line) and self.parts and self.parts[-1].block.kind != "heading":
            self._credit(block, cites_in(line))
            start = block.start if is_first else offset
            self.credits.append((max(0, start - 1), offset + len(line)))
            return
        last = self.parts[-1] if self.parts else None
        goes_on = is_first and block.depth and not block.opens_item and last and last.depth == block.depth
        part = last if goes_on and last else self._new_part(block, block.depth + bool(OWN_BULLET.match(line)))
        if not part.is_listed:
            self._lead_in = ""
        self._add_pieces(part, sentences_of(offset, line, self._language))
        if part.claims and (part.leads_on or BOLD_LABEL.fullmatch(line.strip())):
            self._lead_in = part.claims[-1].words

    def _new_part(self, block: Block, depth: int) -> _Part:
        self._credited = []
        self.parts.append(_Part(block, depth))
        return self.parts[-1]

    def _credit(self, block: Block, cites: tuple[int, ...]) -> None:
        """It is for the paragraph or item above it, or for the whole list or table if it stands outside."""
        if not self._credited:
            above = list(takewhile(lambda part: part.is_listed, reversed(self.parts))) if not block.depth else []
            self._credited = above or self.parts[-1:]
            for part in self._credited:
                part.cover(())
        for part in self._credited:
            uncited = list(takewhile(lambda claim: not claim.cites, reversed(part.claims)))
            if uncited:
                part.cover(cites)
            elif part.claims:
                last = part.claims[-1]
                if part is not self.parts[-1] and cites_in(self._text[last.start : last.end]):
                    continue
                part.claims[-1] = replace(last, cites=tuple(dict.fromkeys(last.cites + cites)))

    def _add_pieces(self, part: _Part, pieces: list[Piece]) -> None:
        is_row = part.block.kind == "row"
        lead_in = self._lead_in if part.is_listed else ""
        for piece in pieces:
            source = self._text[piece.start : piece.end]
            # Only a pronoun that opens a sentence may point into the paragraph before.
            reach = 2 if _OPENS_WITH_A_PRONOUN.match(piece.words) else bool(_POINTS_BACK.search(piece.words))
            earlier = _antecedents(self.parts[-reach:]) if reach and not is_row else []
            named = "".join(earlier[:1]) or lead_in or self._heading
            context = " / ".join(one_line(each, _CONTEXT_CHARS) for each in (self._heading, lead_in, *earlier) if each)
            own = cites_in(source)
            claim = Claim(
                piece.text,
                piece.words,
                piece.start,
                piece.end,
                own or piece.head_cites,
                passages=passages_in(source),
                clauses=clauses_of(source),
                code=tuple(span.label for span in spans(source) if span.kind == "code"),
                subject=piece.label or (named if _OPENS_WITH_A_PRONOUN.match(piece.words) else ""),
                heading=self._heading,
                context=context,
                is_heading=part.block.kind == "heading" or bool(BOLD_LABEL.fullmatch(source)),
                is_in_table=is_row,
            )
            part.claims.append(claim)


def _antecedents(parts: list[_Part]) -> list[str]:
    """The sentence that last named its subject, and the one just before the claim."""
    recent = [claim for part in parts for claim in part.claims[-4:] if part.block.kind == "paragraph"]
    naming = next((claim for claim in reversed(recent) if not _OPENS_WITH_A_PRONOUN.match(claim.words)), None)
    return list(dict.fromkeys(claim.words for claim in (naming, *recent[-1:]) if claim))


def _led_by(lead: _Part, following: Iterable[_Part]) -> list[_Part]:
    def belongs(part: _Part) -> bool:
        return part.depth > lead.depth or part.block.kind == "row" or part.block.is_quoted > lead.block.is_quoted

    return list(takewhile(belongs, following))
