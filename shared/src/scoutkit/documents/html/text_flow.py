"""Gathers the parser's stream of text into blocks."""

import re

from scoutkit.documents.html.tree import CODE, FORMULA, LINK, PRE, SUB, SUP, Block, Element, Stretch

LINE_BREAK = "\u2028"
MAX_PAGE_CHARS = 6_000_000

_MAX_BLOCK_CHARS = 100_000
_SEPARATE_TAGS = frozenset(["span", "a", "button", "label", "time", "small", "div"])
_STARTS_AFRESH = re.compile(r"[A-ZÀ-ÞА-Я0-9$€£¥#].")
_ENDS_OPEN = re.compile(r"\d[.,:]$|[\s(\[/$€£¥“\"'-]$")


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

    def add_formula(self, source: str, parent: Element) -> None:
        source = " ".join(source.split())
        if source:
            text = f"${source}$" if re.search(r"[\\^_{]", source) else source
            at = len(self._blocks)
            self.add(
                text,
                Element("math", parent, "", parent.flags | FORMULA, parent.href, parent.heading, first=at, last=at),
            )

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
        return True
    if (element.flags | other.flags) & (CODE | PRE | SUP | SUB) or text[:1].isspace() or len(before) < 2:
        return False
    if other.flags & element.flags & LINK and other.href != element.href:
        return not before[-1].isspace()
    is_separate = element.tag in _SEPARATE_TAGS or other.tag in _SEPARATE_TAGS
    return is_separate and bool(_STARTS_AFRESH.match(text)) and not _ENDS_OPEN.search(before[-2:])


def _around(runs: list[Stretch]) -> Element:
    first = runs[0][1]
    last = [element for text, element in runs if not text.isspace()][-1]
    if first is last or first is last.parent:
        return first
    if first.parent is last:
        return last
    outer = set(first.lineage())
    return next(element for element in last.lineage() if element in outer)
