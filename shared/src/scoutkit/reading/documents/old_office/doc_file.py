"""The structures of a Word 97-2003 file, as [MS-DOC] describes them: its text, and the formatting of each stretch."""

import struct
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from scoutkit.reading.documents.office.archive import locked
from scoutkit.reading.documents.office.numbering import Level
from scoutkit.reading.documents.old_office.compound import Compound, number, wide_text
from scoutkit.reading.documents.result import DocumentError

Settings = dict[int, bytes]  # the operand of each formatting code

STORIES = ("body", "footnote", "margins", "macros", "comment", "endnote", "boxes", "margin boxes")
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES, _LISTS, _LIST_USES = 1, 12, 13, 15, 33, 73, 74
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_TABLE_DEFINITION, _STORED_APART = 0xD608, 0x6646
STYLE = 0  # No code has this number, so a paragraph's style is filed under it.
_NUMBER_STYLES = {1: "I", 2: "i", 3: "A", 4: "a", 22: "01", 23: "bullet", 255: ""}
_WORD_97 = 0xC0


class Style(NamedTuple):
    name: str = ""
    paragraph: Settings = {}  # noqa: RUF012
    characters: Settings = {}  # noqa: RUF012


class DocFile:
    def __init__(self, file: Compound) -> None:
        main = self.main = file.stream("WordDocument")
        if number(main, 2) < _WORD_97:
            raise DocumentError("is from Word 95 or earlier. Save it as .docx.")
        if number(main, 10) & 0x100:
            raise locked()
        self._tables, self.data = file.stream("1Table" if number(main, 10) & 0x200 else "0Table"), file.stream("Data")
        ends = [0, *accumulate(struct.unpack_from("<8I", main, 0x4C))]
        self.stories = dict(zip(STORIES, pairwise(ends), strict=True))
        self._characters, self._paragraphs = self._formats(_CHARACTER_PAGES), self._formats(_PARAGRAPH_PAGES)

    def table(self, index: int) -> bytes:
        start, size = struct.unpack_from("<II", self.main, 0x9A + 8 * index)
        return self._tables[start : start + size]

    def places(self, index: int, entry_bytes: int = 0) -> list[int]:
        """The positions in the text with which a table begins."""
        data = self.table(index)
        return list(struct.unpack_from(f"<{(len(data) + entry_bytes) // (4 + entry_bytes)}I", data)) if data else []

    def runs(self, start: int, end: int) -> Iterator[tuple[int, str, Settings, Settings]]:
        """Each stretch of one format within one paragraph: its position, its text, and both kinds of settings."""
        for first, last, offset, width in self._pieces:
            at = max(start, first)
            while at < min(end, last):
                place = offset + (at - first) * width
                (one_end, characters), (other_end, paragraph) = (
                    _at(each, place) for each in (self._characters, self._paragraphs)
                )
                count = min(end - at, last - at, max(1, (min(one_end, other_end) - place) // width))
                data = self.main[place : place + count * width]
                yield at, wide_text(data) if width == 2 else data.decode("cp1252", "replace"), characters, paragraph
                at += count

    @cached_property
    def fonts(self) -> dict[int, str]:
        data, at, names = self.table(_FONTS), 4, []
        while at < len(data):
            names.append(wide_text(data[at + 40 : at + 1 + data[at]]).partition("\0")[0])
            at += 1 + data[at]
        return dict(enumerate(names))

    @cached_property
    def styles(self) -> dict[int, Style]:
        """Each with what it inherits."""
        data = self.table(_STYLES)
        at, own = 2 + number(data, 0), {}
        for index in range(number(data, 2)):
            if entry := data[at + 2 : at + 2 + number(data, at)]:
                own[index] = number(entry, 2) >> 4, _style(entry, number(data, 4))
            at += 2 + len(entry)

        def whole(index: int, depth: int) -> Style:
            if index not in own or depth > 20:
                return Style()
            base, style = whole(own[index][0], depth + 1), own[index][1]
            return Style(style.name, base.paragraph | style.paragraph, base.characters | style.characters)

        return {index: whole(index, 0) for index in own}

    @cached_property
    def lists(self) -> dict[int, tuple[int, list[Level], dict[int, int]]]:
        """For each list that paragraphs name: its series, its levels, and the numbers at which it starts them anew."""
        if not (data := self.table(_LISTS)) or not (uses := self.table(_LIST_USES)):
            return {}
        at, schemes = number(self.main, 0x9A + 8 * _LISTS, "I") + 2 + 28 * number(data, 0), {}
        for head in range(2, 2 + 28 * number(data, 0), 28):
            levels = schemes[number(data, head, "I")] = [Level()] * 9
            for depth in range(1 if data[head + 26] & 1 else 9):
                levels[depth], at = _level(self._tables, at)
        found, count = {}, number(uses, 0, "I")
        at = 4 + 16 * count
        for index in range(count):
            series, starts = number(uses, 4 + 16 * index, "I"), dict[int, int]()
            levels, at = list(schemes.get(series, [Level()] * 9)), at + 4
            for _ in range(uses[4 + 16 * index + 12]):
                start, flags, at = number(uses, at, "i"), uses[at + 4], at + 8
                if flags & 0x20:
                    levels[min(8, flags & 15)], at = _level(uses, at)
                    start = levels[min(8, flags & 15)].start
                starts |= {flags & 15: start} if flags & 0x10 else {}
            found[index + 1] = series, levels, starts
        return found

    @cached_property
    def _pieces(self) -> list[tuple[int, int, int, int]]:
        """The first and last position of each, its offset in the file, and its bytes a character."""
        data, at = self.table(_PIECES), 0
        while data[at] == 1:
            at += 3 + number(data, at + 1)
        count = number(data, at + 1, "I") // 12
        pieces = []
        for index, (first, last) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", data, at + 5))):
            offset = number(data, at + 11 + 4 * count + 8 * index, "I")
            pieces.append((first, last, (offset & 0x3FFFFFFF) // 2, 1) if offset >> 30 else (first, last, offset, 2))
        return pieces

    def _formats(self, index: int) -> tuple[list[int], list[Settings]]:
        """The offset at which each stretch ends, and its settings."""
        data, found = self.table(index), []
        for at in range(len(data) // 8 * 4 + 4, len(data), 4):
            page = self._page(number(data, at, "I"))
            for entry in range(count := page[511]):
                place = 2 * page[4 * count + 4 + entry * (1 if index == _CHARACTER_PAGES else 13)]
                read = self._paragraph if index == _PARAGRAPH_PAGES else _character
                found.append((number(page, 4 * entry + 4, "I"), read(page, place) if place else {}))
        found.sort(key=lambda each: each[0])
        return [end for end, _ in found], [settings for _, settings in found]

    def _page(self, index: int) -> bytes:
        start = (index & 0x3FFFFF) * 512
        return self.main[start : start + 512]

    def _paragraph(self, page: bytes, at: int) -> Settings:
        data = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
        settings = {STYLE: data[:2]} | _settings(data[2:])
        if _STORED_APART in settings:
            start = number(settings[_STORED_APART], 0, "I")
            settings |= _settings(self.data[start + 2 : start + 2 + number(self.data, start)])
        return settings


def value(settings: Settings, code: int, missing: int = 0) -> int:
    return int.from_bytes(settings[code], "little", signed=len(settings[code]) > 1) if code in settings else missing


def _at(formats: tuple[list[int], list[Settings]], place: int) -> tuple[int, Settings]:
    ends, settings = formats
    return (ends[index], settings[index]) if (index := bisect(ends, place)) < len(ends) else (1 << 32, {})


def _character(page: bytes, at: int) -> Settings:
    return _settings(page[at + 1 : at + 1 + page[at]])


def _settings(data: bytes) -> Settings:
    found, at = Settings(), 0
    while at + 2 < len(data):
        code, at = number(data, at), at + 2
        if code == _TABLE_DEFINITION:
            size, at = number(data, at) - 1, at + 2
        elif not (size := _OPERAND_BYTES[code >> 13]):
            size, at = data[at], at + 1
        found |= {code: data[at : at + size]} if code != STYLE else {}
        at += size
    return found


def _style(entry: bytes, name_at: int) -> Style:
    built_in, kind = number(entry, 0) & 0xFFF, entry[2] & 15
    at = name_at + 4 + 2 * number(entry, name_at)
    name = f"heading {built_in}" if 1 <= built_in <= 9 else wide_text(entry[name_at + 2 : at - 2])
    groups = []
    while at + 2 <= len(entry):
        groups.append(entry[at + 2 : at + 2 + number(entry, at)])
        at += 2 + len(groups[-1]) + len(groups[-1]) % 2
    first, second, *_ = *groups, b"", b""
    return (
        Style(name, _settings(first[2:]), _settings(second))
        if kind == 1
        else Style(name, {}, _settings(first * (kind == 2)))
    )


def _level(data: bytes, at: int) -> tuple[Level, int]:
    """A list's level, and the offset after it."""
    text_at = at + 28 + data[at + 24] + data[at + 25]
    end = text_at + 2 + 2 * number(data, text_at)
    pattern = wide_text(data[text_at + 2 : end]).translate({depth: f"%{depth + 1}" for depth in range(9)})
    return Level(_NUMBER_STYLES.get(data[at + 4], "1"), pattern, number(data, at, "i")), end
