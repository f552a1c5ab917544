"""The compound file that holds an old Office document's streams, and the pictures stored in them."""

import re
import struct
from collections.abc import Iterator
from typing import Any

import olefile  # type: ignore[import-untyped]

from scoutkit.reading.documents.dates import made_on
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import Extracted

# A picture's record: its type, its length, one or two checksums and a tag, and then the file.
_PICTURE = re.compile(rb"[\x1d\x1e\x2a]\xf0(.{4})(.{17}|.{33})(?=(\x89PNG|\xff\xd8\xff))", re.DOTALL)


class Compound:
    def __init__(self, document: Document) -> None:
        self._file = olefile.OleFileIO(document.open())

    def stream(self, name: str) -> bytes:
        return bytes(self._file.openstream(name).read()) if self._file.exists(name) else b""

    def details(self) -> Extracted:
        known = (
            self._file.getproperties("\x05SummaryInformation", True) if self.stream("\x05SummaryInformation") else {}
        )
        title, author = (_text(known.get(number, ""), known.get(1, 1252) & 0xFFFF) for number in (2, 4))
        made = known.get(12)
        return Extracted("", title, author, made_on(str(made or "")))


def pictures_in(data: bytes, prefix: str = "picture") -> Iterator[tuple[int, str, bytes]]:
    """The offset, name and bytes of each PNG and JPEG."""
    for count, found in enumerate(_PICTURE.finditer(data), 1):
        end = found.end(1) + int.from_bytes(found[1], "little")
        yield (
            found.start() - 2,
            f"{prefix}{count}.{'png' if found[3][1:] == b'PNG' else 'jpg'}",
            data[found.end() : end],
        )


def number(data: bytes, at: int, kind: str = "H") -> int:
    """`kind` is a letter of `struct`."""
    return int(struct.unpack_from(f"<{kind}", data, at)[0])


def wide_text(data: bytes) -> str:
    return data.decode("utf-16-le", "replace")


def decoded(data: bytes, code_page: int) -> str:
    try:
        return data.decode({10000: "mac_roman", 1200: "utf-16-le"}.get(code_page, f"cp{code_page}"), "replace")
    except LookupError:
        return data.decode("cp1252", "replace")


def _text(value: Any, code_page: int) -> str:
    return decoded(value, code_page) if isinstance(value, bytes) else str(value or "")
