"""Gives list items their numbers and cells their columns while parsing, when empty ones can still be counted."""

from collections.abc import Mapping

from scoutkit.reading.documents.html.tree import Element

NUMBERED_TAGS = frozenset(["ol", "li", "tr", "td", "th"])
_MAX_SPAN = 100


class Numbering:
    def __init__(self) -> None:
        # For each group of rows: the columns that a cell above still covers, and through which row.
        self._covered: dict[Element | None, dict[int, int]] = {}
        self._reversed: set[Element] = set()

    def assign(self, element: Element, parent: Element, attributes: Mapping[str, str]) -> None:
        if element.tag == "ol":
            element.counter = _number(attributes.get("start")) - 1
            if (numerals := attributes.get("type", "")) in ("a", "A", "i", "I"):
                element.numerals = numerals
            if "reversed" in attributes and "start" in attributes:
                element.counter += 2
                self._reversed.add(element)
        elif element.tag in ("li", "tr"):
            following = parent.counter + (-1 if parent in self._reversed else 1)
            element.number = parent.counter = _number(attributes.get("value"), following)
        else:
            covered = self._covered.get(parent.parent, {})
            column = parent.counter
            while covered.get(column, -1) >= parent.number:
                column += 1
            element.number = column
            parent.counter = column + min(_MAX_SPAN, _number(attributes.get("colspan")) or 1)
            element.counter = parent.counter - column
            element.row_span = min(_MAX_SPAN, _number(attributes.get("rowspan")))
            if element.row_span > 1 and column < _MAX_SPAN:
                spanned = dict.fromkeys(range(column, parent.counter), parent.number + element.row_span - 1)
                self._covered.setdefault(parent.parent, {}).update(spanned)


def _number(text: str | None, otherwise: int = 1) -> int:
    return int(text) if text and len(text) < 7 and text.isdecimal() else otherwise
