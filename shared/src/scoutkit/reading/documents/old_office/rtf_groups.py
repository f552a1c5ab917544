"""Rich Text as nested groups of control words and undecoded text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)", re.DOTALL)


class Control(NamedTuple):
    word: str
    number: int = 1


class Group(list["Group | Control | bytes"]):
    @property
    def name(self) -> str:
        """Its first control word."""
        return next((each.word for each in self[:2] if isinstance(each, Control) and each.word != "*"), "")

    @property
    def is_optional(self) -> bool:
        """Whether a reader that does not know it must skip it."""
        return self[:1] == [Control("*")]

    @property
    def settings(self) -> dict[str, int]:
        return dict(each for each in self if isinstance(each, Control))

    @property
    def data(self) -> bytes:
        return b"".join(each for each in self if isinstance(each, bytes))

    def groups(self, *names: str) -> Iterator["Group"]:
        """Those at any depth that have one of these names."""
        for each in self:
            if isinstance(each, Group):
                yield from [each] if each.name in names else each.groups(*names)


def parse(data: bytes) -> tuple[Group, bool]:
    """The outermost group, and whether the file reaches its end."""
    opened, at = [Group()], data.index(b"{") + 1
    while token := _TOKEN.match(data, at):
        word, number, code, sign, brace, text = token.groups()
        at, group = token.end(), opened[-1]
        if brace == b"{":
            opened.append(Group())
            group.append(opened[-1])
        elif brace:
            if len(opened) == 1:
                return group, True
            opened.pop()
        elif word == b"bin":
            size = max(0, int(number or 0))
            group.append(data[at : at + size].hex().encode())
            at += size
        elif word or (sign and sign not in b"\\{}"):
            group.append(Control((word or sign).decode("latin-1"), int(number or 1)))
        elif letters := bytes([int(code, 16)]) if code else sign or text.translate(None, b"\r\n"):
            group.append(letters)
    return opened[0], False
