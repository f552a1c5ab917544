"""Gathers the parser's stream of text into blocks."""

import re

from scoutkit.extract.html.outline import CODE, FORMULA, LINK, PRE, SUB, SUP, Block, Element, Run

LINE_BREAK = "\u2028"

_MAX_RUNS = 20_000
_SEPARATE_TAGS = frozenset(["span", "a", "button", "label", "time", "small", "div"])
_STARTS_AFRESH = re.compile(r"[A-ZÀ-ÞА-Я0-9$€£¥#].")
_ENDS_OPEN = re.compile(r"\d[.,:]$|[\s(\[/$€£¥“\"'-]$")


class TextFlow:
    def __init__(self, blocks: list[Block]) -> None:
        self.saw_image = False
        self._blocks = blocks
        self._runs: list[Run] = []

    def add(self, text: str, element: Element) -> None:
        runs = self._runs
        if runs:
            if runs[-1][1] is not element and _stand_apart(runs[-1], text, element):
                text = f" {text}"
            elif len(runs) > _MAX_RUNS and text[-1:].isspace():
                runs.append((text, element))
                self._flush()
                return
        elif text.isspace() and not element.flags & PRE:
            return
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
            self._runs.append(("\n", element))
            return
        previous = next((text for text, _ in self._runs[:-4:-1] if text == LINE_BREAK or not text.isspace()), "")
        if previous == LINE_BREAK:
            self._flush()
        elif self._runs:
            self._runs.append((LINE_BREAK, element))

    def boundary(self, outer: Element, tag: str) -> None:
        """A block element opens or closes inside `outer`. Within <pre>, that only starts a line."""
        if not self._runs:
            return
        if not outer.flags & PRE:
            self._flush()
        elif tag != "td" and not self._runs[-1][0].endswith("\n"):
            self._runs.append(("\n", outer))

    def _flush(self) -> None:
        runs, self._runs = self._runs, []
        if text := " ".join("".join([piece for piece, _ in runs]).split()):
            self._blocks.append(Block(_around(runs), runs, text, self.saw_image))
            self.saw_image = False


def _stand_apart(previous: Run, text: str, element: Element) -> bool:
    """Neighbours such as <span>Price</span><span>$5</span> are spaced by a style sheet, not by the markup."""
    before, other = previous
    if (element.flags | other.flags) & (CODE | PRE | SUP | SUB) or text[:1].isspace() or len(before) < 2:
        return False
    if other.flags & element.flags & LINK and other.href != element.href:
        return not before[-1].isspace()
    is_separate = element.tag in _SEPARATE_TAGS or other.tag in _SEPARATE_TAGS
    return is_separate and bool(_STARTS_AFRESH.match(text)) and not _ENDS_OPEN.search(before[-2:])


def _around(runs: list[Run]) -> Element:
    first = runs[0][1]
    last = next(element for text, element in reversed(runs) if not text.isspace())
    if first is last:
        return first
    outer = set(first.lineage())
    return next(element for element in last.lineage() if element in outer)
