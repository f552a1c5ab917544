"""The records of a PowerPoint 97-2003 file, as [MS-PPT] describes them."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from scoutkit.reading.documents.office.archive import locked
from scoutkit.reading.documents.office.pieces import Font
from scoutkit.reading.documents.old_office.compound import number

_TAG_DATA = 5003  # It holds records, though it is not marked as a container.
# The optional fields of a paragraph's format, each with the bits that announce it, up to its tab stops and after them.
_BEFORE_TABS = {0x20: 4} | dict.fromkeys(
    [0xF, 0x10, 0x40, 0x80, 0x100, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000], 2
)
_TABS, _AFTER_TABS = 0x100000, {0x10000: 2, 0xE0000: 2, 0x200000: 2}
_OF_LETTERS = {
    "style": (0xFFFF, "H"), "font": (0x10000, "H"), "asian font": (0x200000, "H"), "latin font": (0x400000, "H"),
    "symbol font": (0x800000, "H"), "size": (0x20000, "H"), "colour": (0x40000, "I"), "rise": (0x80000, "h"),
}  # fmt: skip
_STRUCK = 0x100  # as LibreOffice writes it; PowerPoint 2003 could not strike text


class Record(NamedTuple):
    kind: int
    instance: int
    data: bytes
    is_container: bool

    @property
    def children(self) -> list["Record"]:
        found, at = [], 0
        while self.is_container and at + 8 <= len(self.data):
            found.append(record_at(self.data, at))
            at += 8 + len(found[-1].data)
        return found

    def all(self, *kinds: int) -> Iterator["Record"]:
        """Those at any depth that are of these kinds."""
        for child in self.children:
            yield from [child] if child.kind in kinds else child.all(*kinds)

    def first(self, kind: int) -> bytes:
        return next((each.data for each in self.all(kind)), b"")


def record_at(data: bytes, at: int) -> Record:
    flags, kind, size = struct.unpack_from("<HHI", data, at)
    return Record(kind, flags >> 4, data[at + 8 : at + 8 + size], flags & 15 == 15 or kind == _TAG_DATA)


def current_objects(stream: bytes, user: bytes) -> tuple[int, dict[int, int]]:
    """The document's number, and each object's offset. Every save adds to the stream, so the newest entry counts."""
    if number(user, 12, "I") == 0xF3D1C4DF:
        raise locked()
    edits = [number(user, 16, "I")]
    while 0 < (earlier := number(stream, edits[-1] + 16, "I")) < edits[-1]:
        edits.append(earlier)
    offsets: dict[int, int] = {}
    for edit in reversed(edits):
        data, at = record_at(stream, number(stream, edit + 20, "I")).data, 0
        while at < len(data):
            count, first = divmod(number(data, at, "I"), 1 << 20)
            offsets.update(enumerate(struct.unpack_from(f"<{count}I", data, at + 4), first))
            at += 4 + 4 * count
    return number(stream, edits[0] + 24, "I"), offsets


def fonts_of(data: bytes, length: int, names: dict[int, str]) -> Iterator[tuple[int, Font, str]]:
    """For each run of a text of this length: its length, its font, and the font of its private-use signs."""
    at = covered = 0
    while covered <= length and at + 10 <= len(data):
        covered, masks = covered + number(data, at, "I"), number(data, at + 6, "I")
        at += 10 + sum(size for bits, size in _BEFORE_TABS.items() if masks & bits)
        at += 2 + 4 * number(data, at) if masks & _TABS else 0
        at += sum(size for bits, size in _AFTER_TABS.items() if masks & bits)
    while at + 8 <= len(data):
        (count, masks), at, values = struct.unpack_from("<II", data, at), at + 8, {}
        for name, (bits, kind) in _OF_LETTERS.items():
            if masks & bits:
                values[name], at = number(data, at, kind), at + struct.calcsize(kind)
        font = Font(
            names.get(values.get("font", -1), ""), values.get("rise", 0), bool(values.get("style", 0) & masks & _STRUCK)
        )
        yield count, font, names.get(values.get("symbol font", -1), "")
