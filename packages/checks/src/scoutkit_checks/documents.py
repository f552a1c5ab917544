"""A source as the checker reads it: ranked blocks, which are cut into sentences only when a claim needs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from scoutkit.text.language import Language, language_of
from scoutkit.text.markdown import Block, cells, plain_words, spans
from scoutkit.text.passages import PassageIndex
from scoutkit.text.remembering import remembered
from scoutkit.text.sections import Placed, placed_blocks
from scoutkit.text.sentences import sentence_spans, split_sentences, unwrapped
from scoutkit.text.splitting import Passage
from scoutkit.text.words import skeleton
from scoutkit_checks.tokens import Token, tokens_of
from scoutkit_checks.values import Value, values_in

_LONGEST_BLOCK = 900
_LONGEST_HEADING = 120
_STRUCK = re.compile(r"~~(?=\S).*?~~", re.DOTALL)
_NOTE_MARK = re.compile(r"(?:\[|[.,;。])\^(\d{1,3})")
_NOTE = re.compile(r"[\[^ ]{0,3}(\d{1,3})\b(?!\.\d)")
_LEADING_CODE = re.compile(r"\A(?:`[^`]*`|[^\w`])++(?=[A-Z][a-z])")  # a signature before its description
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,2000}\)")


@dataclass(frozen=True)
class Document:
    """`text` is Markdown, unless `is_plain`. `facts` are its author, its date and whatever else is known of it."""

    number: int
    text: str
    title: str = ""
    facts: str = ""
    is_plain: bool = False
    is_partial: bool = False


@dataclass(frozen=True, slots=True, order=True)
class Sentence:
    """It is known by its block and its place there. A table's row is one sentence, and `parts` are then its cells,
    each with the heads of its row and column, and `row_name` is its first cell."""

    block: int
    place: int
    text: str = field(compare=False)
    section: str = field(default="", compare=False)
    lead_in: str = field(default="", compare=False)
    is_last: bool = field(default=True, compare=False)
    is_title: bool = field(default=False, compare=False)
    is_struck: bool = field(default=False, compare=False)
    parts: tuple[str, ...] = field(default=(), compare=False)
    row_name: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class _Piece:
    placed: Placed
    text: str


class Contents:
    """Blocks are known by their place. A block that is too long counts as several."""

    def __init__(self, text: str, is_plain: bool) -> None:
        self.language: Language = language_of(text)
        self._text = text
        self._is_plain = is_plain
        self._pieces = [piece for placed in placed_blocks(text) for piece in self._pieces_of(placed)]
        self.index = PassageIndex(map(self._for_ranking, range(len(self._pieces))))
        self._sentences: dict[int, list[Sentence]] = {}
        self._tokens: dict[tuple[str, int], list[Token]] = {}

    def __len__(self) -> int:
        return len(self._pieces)

    def placed(self, block: int) -> Placed:
        return self._pieces[block].placed

    def sentences(self, block: int) -> list[Sentence]:
        if block not in self._sentences and 0 <= block < len(self):
            placed, found = self.placed(block), list(self._sentences_of(block))
            section = " > ".join(filter(None, (*(each[:_LONGEST_HEADING] for each in placed.headings), placed.term)))
            leading = split_sentences(self._words(placed.lead_in.text).replace("\n", " ")) if placed.lead_in else [""]
            lead_in = "".join(leading[-1:])
            self._sentences[block] = [
                replace(each, is_last=each is found[-1], is_title=placed.is_title, section=section, lead_in=lead_in)
                for each in found
            ]
        return self._sentences.get(block, [])

    def before(self, sentence: Sentence) -> list[Sentence]:
        """Those of its own block, and of the one before."""
        return [*self.sentences(sentence.block - 1), *self.sentences(sentence.block)[: sentence.place]]

    def after(self, sentence: Sentence) -> list[Sentence]:
        return [*self.sentences(sentence.block)[sentence.place + 1 :], *self.sentences(sentence.block + 1)]

    def notes_on(self, sentence: Sentence) -> list[Sentence]:
        """The footnotes whose marks stand in its block."""
        marks = _NOTE_MARK.findall(self._pieces[sentence.block].text)
        return [each for mark in marks if mark in self._notes for each in self.sentences(self._notes[mark])]

    def has_section(self, title: str) -> bool:
        return skeleton(title) in self._titles

    def holds(self, block: int, words: str) -> bool:
        """Whether a part of the block is among the words, which are given as their skeleton."""
        # A row's sentence takes in the heads of its columns, which the words have only once.
        own = [self._words(self._pieces[block].text)] if self.placed(block).head else []
        return any(skeleton(each) in words for each in own or (each.text for each in self.sentences(block)))

    def tokens(self, text: str, block: int) -> list[Token]:
        """Of a text that stands in the block."""
        if (text, block) not in self._tokens:
            code = " ".join(span.label for span in spans(self._pieces[block].text) if span.kind == "code")
            self._tokens[text, block] = tokens_of(text, self.language.code, set(re.findall(r"\w+", code)))
        return self._tokens[text, block]

    @cached_property
    def values(self) -> list[Value]:
        found = values_in(_LINK_TARGET.sub("]", self._text), self.language.code)
        return list({value.text: value for value in found}.values())

    @cached_property
    def _notes(self) -> dict[str, int]:
        """Of the blocks that open with one number, the last is taken for that footnote."""
        starts = (_NOTE.match(self._text, each.placed.block.start) for each in self._pieces)
        return {found[1]: block for block, found in enumerate(starts) if found}

    @cached_property
    def _titles(self) -> set[str]:
        titles = {title for each in self._pieces for title in (*each.placed.headings, each.placed.term)}
        return {skeleton(name) for title in titles for name in (title, title.partition("(")[0])} - {""}

    def _pieces_of(self, placed: Placed) -> Iterator[_Piece]:
        block = placed.block
        text = unwrapped(block.text) if block.kind == "paragraph" else block.text
        start = 0
        if len(text) > _LONGEST_BLOCK and block.kind in ("paragraph", "code") and "~~" not in text:
            for begin, end in sentence_spans(text, self.language.code):
                if end - start > _LONGEST_BLOCK and begin > start:
                    yield _Piece(placed, text[start:begin])
                    start = begin
        yield _Piece(placed, text[start:])

    def _for_ranking(self, block: int) -> Passage:
        placed, text = self._pieces[block].placed, self._pieces[block].text
        above = placed.head or placed.lead_in
        opening = f"{above.text[-200:]}\n" if above else ""
        section = " > ".join(filter(None, (*placed.headings[-1:], placed.term)))
        return Passage(text, block, section, opening=opening, term=placed.term)

    def _sentences_of(self, block: int) -> Iterator[Sentence]:
        placed, text = self._pieces[block].placed, self._pieces[block].text
        if placed.head:
            yield from self._row(placed.block, placed.head, block)
        elif placed.block.kind == "head":
            return  # Each row carries it.
        elif placed.block.kind == "code":
            yield from [Sentence(block, 0, text.strip())] if text.strip() else []
        else:
            words = self._words(text)
            struck = [found.span() for found in _STRUCK.finditer(words)]
            for place, (start, end) in enumerate(sentence_spans(words.replace("~~", "**"), self.language.code)):
                is_struck = any(first <= start + 2 and end - 3 <= last for first, last in struck)
                yield Sentence(block, place, words[start:end], is_struck=is_struck)

    def _row(self, row: Block, head: Block, block: int) -> Iterator[Sentence]:
        values, heads = ([self._words(each.text[start:end]) for start, end in cells(each.text)] for each in (row, head))
        named = [
            f"{name}: {value}" if name else value
            for name, value in zip([*heads, *[""] * len(values)], values, strict=False)
        ]
        if rest := [each for each, value in zip(named[1:], values[1:], strict=True) if value]:
            parts = [f"{first} — {each}" for first in (values[0], named[0]) for each in (*rest, "; ".join(rest))]
            # A cell of a table of terms may be whole sentences, which say what they are about.
            lines = [self._words(_LEADING_CODE.sub("", row.text[start:end].strip())) for start, end in cells(row.text)]
            parts += [each for line in lines for each in split_sentences(line) if each.endswith((".", "。"))]
            text = f"{named[0]} — {'; '.join(rest)}"
            yield Sentence(block, 0, text, parts=tuple(dict.fromkeys(parts)), row_name=values[0])
        elif values and values[0]:
            yield Sentence(block, 0, named[0])

    def _words(self, text: str) -> str:
        return text if self._is_plain else plain_words(text, footnotes=False)


@remembered(bytes_a_char=26)
def contents_of(text: str, is_plain: bool) -> Contents:
    return Contents(text, is_plain)
