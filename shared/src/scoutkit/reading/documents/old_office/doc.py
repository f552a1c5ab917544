"""A Word 97-2003 document's body, followed by its text boxes, notes, comments, headers and footers."""

import re
import struct
from collections.abc import Iterator
from itertools import pairwise

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.members import Inserts
from scoutkit.reading.documents.office.fields import check_box, chosen_entry
from scoutkit.reading.documents.office.numbering import Counters
from scoutkit.reading.documents.office.pieces import Font, Piece, as_parts, note, section
from scoutkit.reading.documents.office.word import CHANGES, HIDDEN, NOTES
from scoutkit.reading.documents.office.word_styles import Look, heading_level, is_code_style
from scoutkit.reading.documents.old_office.compound import Compound, number, pictures_in, wide_text
from scoutkit.reading.documents.old_office.doc_file import STYLE, DocFile, Settings, Style, value
from scoutkit.reading.documents.old_office.flow import CellShape, Flow
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.symbols import stored_sign

_DELETED, _INSERTED, _IS_DATA, _IS_OBJECT, _DATA_AT, _SYMBOL = 0x0800, 0x0801, 0x0806, 0x080A, 0x6A03, 0x6A09
_BOLD, _ITALIC, _STRUCK, _STRUCK_TWICE, _HIDDEN = 0x0835, 0x0836, 0x0837, 0x2A53, 0x083C
_CHARACTER_STYLE, _FONT, _SCRIPT, _SHIFT = 0x4A30, 0x4A4F, 0x2A48, 0x4845
_IN_TABLE, _ENDS_ROW, _ROW, _OUTLINE, _LIST, _LIST_DEPTH = 0x2416, 0x2417, 0xD608, 0x2640, 0x460B, 0x260A
# For each kind of note: the table of its marks, the size of an entry there, and the table of its texts.
_NOTE_TABLES = {"footnote": (2, 2, 3), "endnote": (46, 2, 47), "comment": (4, 30, 5)}
_TOKEN = re.compile(r"[\x00-\x08\x0a-\x1f]|[^\x00-\x08\x0a-\x1f]+")
_CHARACTERS = {"\x0b": "<br>", "\x0e": "<br>", "\x1e": "-"}
_UNANSWERED = 25


def read_doc(document: Document) -> Iterator[Extracted]:
    compound = Compound(document)
    file = DocFile(compound)
    writer = _Writer(file, Inserts(document))
    yield compound.details()
    yield from as_parts(writer.pieces(*file.stories["body"]))
    floating = [Piece(f"<p>{writer.inserts.picture(name)}</p>") for _, name, _ in pictures_in(file.main, "floating")]
    yield from as_parts(section("Text boxes and floating pictures", writer.pieces(*file.stories["boxes"]) + floating))
    for kind, (title, _) in NOTES.items():
        yield from as_parts(section(title, writer.notes(kind)))
    margins = [piece for story in ("margins", "margin boxes") for piece in writer.pieces(*file.stories[story])]
    yield from as_parts(section("Headers and footers", (each for each in dict.fromkeys(margins) if each.has_words)))
    yield Extracted("", notices=tuple(writer.notices))
    yield writer.inserts.summary()


def doc_pictures(document: Document) -> dict[str, bytes]:
    file = Compound(document)
    found = [*pictures_in(file.stream("Data")), *pictures_in(file.stream("WordDocument"), "floating")]
    return {name: data for _, name, data in found}


class _Writer:
    def __init__(self, file: DocFile, inserts: Inserts) -> None:
        self.inserts = inserts
        self.notices: dict[str, None] = {}
        self._file = file
        self._counters = Counters()
        self._pictures = {at: name for at, name, _ in pictures_in(file.data)}
        self._marks = {
            place: f"[^{NOTES[kind][1]}{count}]"
            for kind, (marks, size, _) in _NOTE_TABLES.items()
            for count, place in enumerate(file.places(marks, size)[:-1], 1)
        }

    def notes(self, kind: str) -> Iterator[Piece]:
        start = self._file.stories[kind][0]
        for count, (first, last) in enumerate(pairwise(self._file.places(_NOTE_TABLES[kind][2])[:-1]), 1):
            yield note(f"[^{NOTES[kind][1]}{count}]", "", self.pieces(start + first, start + last))

    def pieces(self, start: int, end: int) -> list[Piece]:
        flow = Flow()
        for at, text, own, paragraph in self._file.runs(start, end):
            style = self._file.styles.get(value(paragraph, STYLE), Style())
            named = self._file.styles.get(value(own, _CHARACTER_STYLE, -1), Style())
            inherited = {code: each for code, each in style.characters.items() if code not in (_BOLD, _ITALIC)}
            settings = inherited | named.characters | own
            font = self._font(settings, named)
            if _is_on(settings, _DELETED) or _is_on(settings, _INSERTED):
                self.notices[CHANGES] = None
            for token in _TOKEN.finditer(text):
                if token[0] in "\r\x07\x0c":
                    self._end(token[0], flow, style.paragraph | paragraph, style, _is_on(settings, _DELETED))
                else:
                    flow.write(self._html(token[0], flow, settings, font) + self._marks.get(at + token.start(), ""))
        return flow.finish()

    def _html(self, token: str, flow: Flow, settings: Settings, font: Font) -> str:
        if token in "\x13\x14":
            (flow.fields.begin if token == "\x13" else flow.fields.separate)()
        elif token == "\x15":
            return flow.fields.end()
        elif token == "\x01" and _is_on(settings, _IS_DATA):
            return _form_value(self._file.data, value(settings, _DATA_AT) + 68)
        elif flow.fields.is_in_instruction:
            flow.fields.instruct(token)
        elif font.is_hidden or _is_on(settings, _DELETED):
            self.notices |= {HIDDEN: None} if font.is_hidden and token > " " else {}
        elif token == "\x01":
            return self._insert(settings)
        elif _SYMBOL in settings:
            name, code = struct.unpack("<HH", settings[_SYMBOL])
            return Font(rise=font.rise).html(stored_sign(code, self._file.fonts.get(name, "")) * len(token))
        else:
            return font.html(token) if token[0] >= " " or token[0] == "\t" else _CHARACTERS.get(token, "")
        return ""

    def _insert(self, settings: Settings) -> str:
        if _is_on(settings, _IS_OBJECT):
            return self.inserts.file("")
        start = value(settings, _DATA_AT)
        end = start + int.from_bytes(self._file.data[start : start + 4], "little")
        return self.inserts.picture(next((name for at, name in self._pictures.items() if start <= at < end), ""))

    def _font(self, settings: Settings, named: Style) -> Font:
        shift = value(settings, _SHIFT)
        return Font(
            self._file.fonts.get(value(settings, _FONT, -1), ""),
            {1: 1, 2: -1}.get(value(settings, _SCRIPT), shift * (abs(shift) > 2)),
            is_struck=_is_on(settings, _STRUCK) or _is_on(settings, _STRUCK_TWICE),
            is_bold=_is_on(settings, _BOLD),
            is_italic=_is_on(settings, _ITALIC),
            is_code=is_code_style(named.name),
            is_hidden=_is_on(settings, _HIDDEN),
        )

    def _end(self, mark: str, flow: Flow, settings: Settings, style: Style, is_deleted: bool) -> None:
        """A table inside a cell ends its own cells as paragraphs, and is read as such."""
        if mark == "\x07" and value(settings, _ENDS_ROW):
            flow.end_row(*_row(settings.get(_ROW, b"\0\0\0")))
        elif mark == "\x07":
            flow.end_cell(self._look(settings, style))
        elif not is_deleted:
            look = self._look(settings, style) if mark == "\r" else Look()
            flow.end_paragraph(look, is_in_table=bool(value(settings, _IN_TABLE)))

    def _look(self, settings: Settings, style: Style) -> Look:
        depth, label = min(8, value(settings, _LIST_DEPTH)), ""
        if value(settings, _LIST) and (found := self._file.lists.get(value(settings, _LIST))):
            series, levels, starts = found
            while starts:
                self._counters.restart(series, *starts.popitem())
            label = self._counters.label(series, levels, depth)
        return Look(heading_level(style.name, value(settings, _OUTLINE, 9)), label, depth, is_code_style(style.name))


def _is_on(settings: Settings, code: int) -> bool:
    return bool(value(settings, code) & 1)


def _row(data: bytes) -> tuple[int, list[CellShape]]:
    left, *edges = struct.unpack_from(f"<{data[0] + 1}h", data, 1)
    flags = data[3 + 2 * len(edges) :: 20].ljust(len(edges), b"\0")
    return left, [CellShape(edge, own & 3 == 2, own >> 5 & 3 == 1) for edge, own in zip(edges, flags, strict=False)]


def _form_value(data: bytes, at: int) -> str:
    """The state of a check box or a drop-down list."""
    if data[at : at + 4] != b"\xff" * 4 or not (kind := data[at + 4] & 3):
        return ""
    result, at = data[at + 4] >> 2 & 31, at + 14 + 2 * number(data, at + 10)
    result, at = number(data, at) if result == _UNANSWERED else result, at + 2
    if kind == 1:
        return check_box(bool(result))
    for _ in range(5):  # its format, help texts and macros
        at += 4 + 2 * number(data, at)
    entries, count, at = [], number(data, at + 2), at + 6
    for _ in range(count):
        entries.append(wide_text(data[at + 2 : (end := at + 2 + 2 * number(data, at))]))
        at = end
    return chosen_entry(entries, result)
