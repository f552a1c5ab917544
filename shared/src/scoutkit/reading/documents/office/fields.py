"""Word's fields, which its three formats share: an instruction, and then the result that is shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from scoutkit.reading.documents.symbols import as_seen

_LINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))(?:.*\\l\s+"([^"]+)")?', re.IGNORECASE)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5}|0x[\da-f]{1,4})\b(?:.*\\f\s+"([^"]+)")?', re.IGNORECASE)
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.IGNORECASE)


@dataclass
class _Field:
    instruction: str = ""
    has_result: bool = False


class Fields:
    """Those that are open at one place in the text."""

    def __init__(self) -> None:
        self._open: list[_Field] = []

    @property
    def is_in_instruction(self) -> bool:
        return not all(field.has_result for field in self._open)

    @property
    def address(self) -> str:
        for field in self._open:
            if match := _LINK.match(field.instruction):
                return (match[1] or match[2]) + (f"#{match[3]}" if match[3] else "")
        return ""

    def begin(self, instruction: str = "") -> None:
        self._open.append(_Field(instruction))

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction += text

    def separate(self) -> None:
        if self._open:
            self._open[-1].has_result = True

    def end(self) -> str:
        """The HTML for a field that stores no result, and is drawn from its instruction."""
        if not self._open or (field := self._open.pop()).has_result:
            return ""
        if symbol := _SYMBOL.match(field.instruction):
            code = int(symbol[1]) if symbol[1].isdecimal() else int(symbol[1], 16)
            return escape(as_seen(chr(code), symbol[2] or ""))
        return escape(button[1]) if (button := _BUTTON.match(field.instruction)) else ""


def check_box(is_checked: bool) -> str:
    return "[x] " if is_checked else "[ ] "


def chosen_entry(entries: Sequence[str], at: int) -> str:
    return escape(entries[at]) if 0 <= at < len(entries) else ""
