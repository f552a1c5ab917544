"""A document's text as a reader sees it, in pieces for the index. Each knows its pages, sheets or sections."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from scoutkit.reading import Page
from scoutkit.text.markdown import blocks, plain_words
from scoutkit.text.wanted import searchable

_PIECE_CHARS = 8000
_OVERLAP_CHARS = 300  # so that a phrase is whole in one of two neighbours
_LONGEST_TERM = 100
_MARKS = re.compile(r"\[\^c?\d+\]|~~(?=\w)(.+?)~~")  # of a note, and around struck words
_BESIDE = "Beside the main text"


class Piece(NamedTuple):
    is_aside: bool
    heads: str  # its headings and the terms that it defines, which count for more
    words: str  # `text` as `words_of` gives it
    text: str
    places: str  # JSON: each offset in `text` at which a new place begins, and its name


class _Line(NamedTuple):
    text: str
    place: str
    is_head: bool = False


def pieces_of(page: Page, title: str) -> list[Piece]:
    lines = _lines(page.text) if page.is_markdown else (_Line(line, "") for line in page.text.split("\n"))
    asides = (_Line(line.text, _BESIDE) for _, _, text in page.left_out for line in _lines(text))
    return [*_joined(lines, title, is_aside=False), *_joined(asides, "", is_aside=True)]


def words_of(text: str) -> str:
    """Searchable, and without the marks that would break up a phrase that a reader sees whole."""
    return searchable(_MARKS.sub(r"\1", text))


def _lines(markdown: str) -> Iterator[_Line]:
    headings: dict[int, str] = {}
    place = ""
    for block in blocks(markdown):
        text = block.text if block.kind == "code" else plain_words(block.text)
        if block.kind == "heading":
            headings = {level: each for level, each in headings.items() if level < block.level}
            headings[block.level] = text[:_LONGEST_TERM]
            path = list(headings.values())
            place = " > ".join(path if len(path) < 4 else [path[0], *path[-2:]])
        is_short = block.kind == "paragraph" and not block.depth and len(text) < _LONGEST_TERM
        is_term = is_short and "](" not in block.text and not text.endswith((".", ":", "。"))
        yield _Line(text, place, is_term or block.kind == "heading")


def _joined(lines: Iterator[_Line], title: str, *, is_aside: bool) -> Iterator[Piece]:
    text, heads, places = "", [title] * bool(title), list[tuple[int, str]]()
    for line in lines:
        if len(text) > _PIECE_CHARS:
            yield _piece(text, heads, places, is_aside)
            text, heads, places = re.sub(r"\A\S*", "", text[-_OVERLAP_CHARS:], flags=re.ASCII), [], [(0, places[-1][1])]
        if not places or places[-1][1] != line.place:
            places.append((len(text), line.place))
        text += f"{line.text}\n"
        heads += [line.text] * line.is_head
    if text or heads:
        yield _piece(text, heads, places, is_aside)


def _piece(text: str, heads: list[str], places: list[tuple[int, str]], is_aside: bool) -> Piece:
    return Piece(is_aside, searchable("\n".join(heads)), words_of(text), text, json.dumps(places))
