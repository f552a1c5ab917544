"""Gathers the parser's stream of text into blocks."""

import re

from scoutkit.reading.documents.html.tree import (
    CODE,
    FORMULA,
    LINK,
    PRE,
    STRUCK,
    SUB,
    SUP,
    UNSPACED,
    Block,
    Element,
    Stretch,
)
from scoutkit.reading.documents.markup import LINE_BREAK

MAX_PAGE_CHARS = 6_000_000

_MAX_BLOCK_CHARS = 100_000
_SEPARATE_TAGS = frozenset(["span", "a", "button", "label", "time", "small", "div"])
_TEX_COMMENT = re.compile(r"(?m)^%.*$")
_STARTS_AFRESH = re.compile(r"[A-ZÀ-ÞА-Я0-9$€£¥#].")
_ENDS_OPEN = re.compile(r"(?:\d[.,:]|^[a-z_][\w.]*\.|[\s(\[/$€£¥“\"'=_@\u3000-\u9fff\uff00-\uffef−-])$")
_OWN_NUMBER = re.compile(r"cent|fraction|decimal|count|badge|price|sup|note|ref", re.IGNORECASE)
_CODE_LINE = re.compile(r"(?<!\S)(?:\w+[-_]+)?line(?!\S)")


class TextFlow:
    def __init__(self, blocks: list[Block]) -> None:
        self.saw_image = False
        self.chars = 0
        self._block_start = 0
        self._blocks = blocks
        self.runs: list[Stretch] = []  # of the block in hand

    def add(self, text: str, element: Element) -> None:
        runs = self.runs
        if runs and runs[-1][1] is not element and _stand_apart(runs[-1], text, element):
            text = f" {text}"
        self.chars += len(text)
        if self.chars - self._block_start > _MAX_BLOCK_CHARS:
            self._add_long(text, element)
        else:
            runs.append((text, element))

    def add_formula(self, source: str, parent: Element, form: str = "") -> None:
        """A page may hold one formula in two forms, side by side: a "drawing", its "source", a "picture", or MathML."""
        source = " ".join(_TEX_COMMENT.sub("", source.replace("\u200b", "")).split())
        source = re.sub(r"^(?:\$\$?|\\[(\[]) ?(.*?) ?(?:\$\$?|\\[)\]])$", r"\1", source)
        if not source:
            return
        text = f"${source}$" if re.search(r"[\\^_{*<`\[]", source) else source
        last = next((at for at in range(len(self.runs))[:-3:-1] if not self.runs[at][0].isspace()), None)
        if last is not None and (before := self.runs[last])[1].tag == "math":
            is_redrawn = before[1].names == "drawing" and (form == "source" or last == len(self.runs) - 1)
            if is_redrawn or (before[1].names != form and before[0].strip() == text):
                del self.runs[last:]
        at = len(self._blocks)
        self.add(
            text, Element("math", parent, form, parent.flags | FORMULA, parent.href, parent.heading, first=at, last=at)
        )

    def start_code_line(self, element: Element) -> None:
        """In a <pre>, a style sheet may make a line of each <code>, or of each element that is named a line."""
        if not self.runs or self.runs[-1][0].endswith("\n") or element.parent is None:
            return
        fellow = next((each for each in self.runs[-1][1].lineage() if each.parent is element.parent), None)
        if fellow and fellow.tag == element.tag:
            is_bare_code = element.tag == "code" and element.parent.tag == "pre" and not element.names + fellow.names
            if is_bare_code or (_CODE_LINE.search(element.names) and _CODE_LINE.search(fellow.names)):
                self.runs.append(("\n", element.parent))

    def line_break(self, element: Element) -> None:
        if element.flags & PRE:
            self.add("\n", element)
            return
        previous = next((text for text, _ in self.runs[:-4:-1] if text == LINE_BREAK or not text.isspace()), "")
        if previous == LINE_BREAK:
            self._flush()
        elif self.runs:
            self.runs.append((LINE_BREAK, element))

    def boundary(self, outer: Element, tag: str) -> None:
        """A block element opens or closes inside `outer`, after some text. Within <pre>, that only starts a line."""
        if not outer.flags & PRE:
            self._flush()
        elif tag != "td" and not self.runs[-1][0].endswith("\n"):
            self.runs.append(("\n", outer))

    def _add_long(self, text: str, element: Element) -> None:
        """Endless text is cut into blocks at a space, because working on a block takes many times its size."""
        at = 0
        while at < min(len(text), MAX_PAGE_CHARS):
            space = text.rfind(" ", at + 1, at + _MAX_BLOCK_CHARS)
            end = space if space > 0 else at + _MAX_BLOCK_CHARS
            self.runs.append((text[at:end], element))
            if space > 0 or end < len(text):
                self._flush()
            at = end

    def _flush(self) -> None:
        self._block_start = self.chars
        runs, self.runs = self.runs, []
        is_one = len(runs) == 1
        if text := " ".join((runs[0][0] if is_one else "".join([piece for piece, _ in runs])).split()):
            self._blocks.append(Block(runs[0][1] if is_one else _around(runs), runs, text, self.saw_image))
            self.saw_image = False


def _stand_apart(previous: Stretch, text: str, element: Element) -> bool:
    """Neighbours such as <span>Price</span><span>$5</span> are spaced by a style sheet, not by the markup."""
    before, other = previous
    if other.flags & ~element.flags & SUP and text[:1].isalnum():  # or 2<sup>10</sup>5 would read as 2^105
        return not element.flags & PRE or text[:1].isdecimal()
    if other.flags & ~element.flags & SUB and text[:1].isdecimal():
        return True
    if (element.flags | other.flags) & (CODE | PRE | SUP | SUB | UNSPACED) or text[:1].isspace():
        return False
    are_two_links = other.flags & element.flags & LINK and other.href != element.href
    if before[-1:].isdecimal() and text[:1].isdecimal():
        # Editors split a number wherever its formatting changes, but cents and counters stand by themselves.
        is_own = element.names != other.names and _OWN_NUMBER.search(f"{element.names} {other.names}")
        return bool(are_two_links or is_own or (element.flags ^ other.flags) & (LINK | STRUCK | FORMULA))
    if len(before) < 2:
        return False
    if are_two_links:
        return not before[-1].isspace()
    is_separate = element.tag in _SEPARATE_TAGS or other.tag in _SEPARATE_TAGS
    return is_separate and bool(_STARTS_AFRESH.match(text)) and not _ENDS_OPEN.search(before[-40:])


def _around(runs: list[Stretch]) -> Element:
    first = runs[0][1]
    last = [element for text, element in runs if not text.isspace()][-1]
    if first is last or first is last.parent:
        return first
    if first.parent is last:
        return last
    outer = set(first.lineage())
    return next(element for element in last.lineage() if element in outer)
