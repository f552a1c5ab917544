"""A Rich Text document's body, followed by its notes, comments, headers and footers."""

import re
from collections.abc import Iterator
from itertools import groupby

from scoutkit.reading.documents.dates import made_on
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.members import Inserts
from scoutkit.reading.documents.office.fields import check_box, chosen_entry
from scoutkit.reading.documents.office.pieces import Font, Piece, as_parts, note, section
from scoutkit.reading.documents.office.word import CHANGES, HIDDEN, NOTES
from scoutkit.reading.documents.office.word_styles import Look, heading_level, is_code_style
from scoutkit.reading.documents.old_office.compound import decoded
from scoutkit.reading.documents.old_office.flow import CellShape, Flow
from scoutkit.reading.documents.old_office.rtf_groups import Control, Group, parse
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.symbols import is_symbol_font

_CHARACTERS = {
    "tab": "\t", "emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
    "bullet": "•", "~": "\xa0", "_": "-", "emspace": " ", "enspace": " ", "qmspace": " ",
    "zwj": "\u200d", "zwnj": "\u200c",
}  # fmt: skip
_CODE_PAGES = {
    0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256,
    186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_OF_LETTERS = frozenset(["f", "cs", "b", "i", "strike", "striked", "v", "deleted", "super", "sub", "up", "dn"])
_OF_PARAGRAPHS = frozenset(["s", "intbl", "outlinelevel", "ilvl"])
_SKIPPED = frozenset(
    [
        "fonttbl",
        "colortbl",
        "stylesheet",
        "info",
        "nonshppict",
        "shprslt",
        "nonesttables",
        "sp",
        "xe",
        "tc",
        "listtable",
    ]
)
_READ_ON = frozenset(["shpinst", "shppict", "ud", "do"])
_MARGIN = re.compile(r"(?:header|footer)[lrf]?")
_UNANSWERED = 25

State = dict[str, int]


def read_rtf(document: Document) -> Iterator[Extracted]:
    root, is_whole = parse(document.data)
    writer = _Writer(root, Inserts(document))
    about = {each.name: each for info in root.groups("info") for each in info.groups("title", "author", "creatim")}
    made = about.get("creatim", Group()).settings
    day = made_on("-".join(f"{made.get(each, 0):02}" for each in ("yr", "mo", "dy", "hr", "min")))
    title, author = (writer.plain(about.get(name, Group())) for name in ("title", "author"))
    yield Extracted("", title, author, day)
    yield from as_parts(writer.pieces(root, {}))
    for kind, (title, _) in NOTES.items():
        yield from as_parts(section(title, writer.notes[kind]))
    yield from as_parts(
        section("Headers and footers", (each for each in dict.fromkeys(writer.margins) if each.has_words))
    )
    yield Extracted("", notices=tuple(writer.notices))
    yield writer.inserts.summary()
    if not is_whole:
        yield Extracted("").lacking("Partial: the file breaks off before its end.")


def rtf_pictures(document: Document) -> dict[str, bytes]:
    return {
        name: bytes.fromhex(each.data.decode().replace(" ", "")) for name, each in _pictures(parse(document.data)[0])
    }


def _pictures(root: Group) -> Iterator[tuple[str, Group]]:
    for count, each in enumerate(root.groups("pict"), 1):
        if suffix := "png" if "pngblip" in each.settings else "jpg" * ("jpegblip" in each.settings):
            yield f"picture{count}.{suffix}", each


class _Writer:
    def __init__(self, root: Group, inserts: Inserts) -> None:
        self.inserts = inserts
        self.notices: dict[str, None] = {}
        self.notes: dict[str, list[Piece]] = {kind: [] for kind in NOTES}
        self.margins: list[Piece] = []
        settings = root.settings
        self._code_page = settings.get("ansicpg", 10000 if "mac" in settings else 1252)
        self._usual_font = settings.get("deff", 0)
        self._fonts: dict[int, tuple[str, int]] = {}
        self._fonts = {number: font for each in root.groups("fonttbl") for number, font in self._font_table(each)}
        styles = [each for sheet in root.groups("stylesheet") for each in sheet.groups("s", "cs")]
        self._styles = {each.settings[each.name]: self.plain(each).rstrip(";") for each in styles}
        self._pictures = {id(each): name for name, each in _pictures(root)}
        self._flow, self._label, self._author = Flow(), "", ""
        self._left, self._shapes, self._merges = 0, list[CellShape](), set[str]()

    def pieces(self, group: Group, state: State) -> list[Piece]:
        outer, self._flow, self._label = (self._flow, self._label), Flow(), ""
        self._walk(group, state)
        found = self._flow.finish()
        self._flow, self._label = outer
        return found

    def plain(self, group: Group, state: State | None = None) -> str:
        state = dict(state or {})
        parts = (
            each if isinstance(each, str) else "" if each.is_optional else self.plain(each, state)
            for each in self._items(group, state)
            if not isinstance(each, Control)
        )
        return "".join(parts)

    def _font_table(self, table: Group) -> Iterator[tuple[int, tuple[str, int]]]:
        """Each font's name and code page. Its entry may or may not have a group of its own."""
        number, code_page, name = 0, self._code_page, b""
        for each in (inner for outer in table for inner in (outer if isinstance(outer, Group) else [outer])):
            if isinstance(each, bytes):
                name += each
                yield number, (decoded(name, code_page).strip("; "), code_page)
            elif isinstance(each, Control) and each.word == "f":
                number, code_page, name = each.number, self._code_page, b""
            elif isinstance(each, Control) and each.word == "fcharset":
                code_page = _CODE_PAGES.get(each.number, self._code_page)

    def _items(self, group: Group, state: State) -> Iterator[Group | Control | str]:
        """With the text decoded. A Unicode character is followed by a stand-in for old programs, which is dropped."""
        text, stand_ins = "", 0
        for is_text, items in groupby(group, lambda each: isinstance(each, bytes)):
            if is_text:
                name, code_page = self._fonts.get(state.get("f", self._usual_font), ("", self._code_page))
                data, stand_ins = Group(items).data[stand_ins:], 0
                text += data.decode("latin-1") if is_symbol_font(name) else decoded(data, code_page)
                continue
            for each in items:
                assert not isinstance(each, bytes)
                if isinstance(each, Control) and each.word == "u":
                    text, stand_ins = text + chr(each.number & 0xFFFF), state.get("uc", 1)
                elif isinstance(each, Control) and each.word == "uc":
                    state["uc"] = max(0, each.number)
                else:
                    yield from (_whole(text), each) if text else (each,)
                    text, stand_ins = "", 0
        yield from [_whole(text)] if text else []

    def _walk(self, group: Group, outer: State) -> None:
        state = dict(outer)
        for each in self._items(group, state):
            if isinstance(each, str):
                self._write(each, state)
            elif isinstance(each, Control):
                self._control(each.word, each.number, state)
            elif each.name not in _SKIPPED or (each.name == "sp" and any(each.groups("pict"))):
                self._group(each, each.name, state)

    def _write(self, text: str, state: State) -> None:
        if state.get("v") or state.get("deleted"):
            self.notices[CHANGES if state.get("deleted") else HIDDEN] = None
            return
        shift = state.get("up", 0) - state.get("dn", 0)
        font = Font(
            self._fonts.get(state.get("f", self._usual_font), ("",))[0],
            state.get("super") or -state.get("sub", 0) or shift * (abs(shift) > 2),
            is_struck=bool(state.get("strike") or state.get("striked")),
            is_bold=bool(state.get("b")),
            is_italic=bool(state.get("i")),
            is_code=is_code_style(self._styles.get(state.get("cs", -1), "")),
        )
        self._flow.write(font.html(text))

    def _control(self, word: str, number: int, state: State) -> None:
        if word in _OF_LETTERS or word in _OF_PARAGRAPHS:
            state[word] = number
        elif word in ("plain", "pard", "nosupersub"):
            for name in {"plain": _OF_LETTERS, "pard": _OF_PARAGRAPHS}.get(word, ("super", "sub")):
                state.pop(name, None)
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word], state | {"f": -1})
        elif word in ("line", "page", "column"):
            self._flow.write("<br>")
        elif word in ("par", "sect", "nestcell", "\n", "\r"):
            self._flow.end_paragraph(self._look(state), is_in_table=bool(state.get("intbl")) or word == "nestcell")
        elif word == "revised":
            self.notices[CHANGES] = None
        else:
            self._table_control(word, number, state)

    def _table_control(self, word: str, number: int, state: State) -> None:
        if word == "trowd":
            self._left, self._shapes = 0, []
        elif word == "trleft":
            self._left = number
        elif word in ("clmrg", "clvmrg"):
            self._merges.add(word)
        elif word == "cellx":
            self._shapes.append(CellShape(number, "clmrg" in self._merges, "clvmrg" in self._merges))
            self._merges.clear()
        elif word == "cell":
            self._flow.end_cell(self._look(state))
        elif word == "row":
            self._flow.end_row(self._left, self._shapes)

    def _look(self, state: State) -> Look:
        style, label, self._label = self._styles.get(state.get("s", 0), ""), self._label, ""
        heading = heading_level(style, state.get("outlinelevel", 9))
        return Look(heading, label, min(8, state.get("ilvl", 0)), is_code_style(style))

    def _group(self, group: Group, name: str, state: State) -> None:
        if name in ("listtext", "pntext"):
            label = self.plain(group, state).strip()
            self._label = label if re.search(r"\d|\w\W", label) or len(label) != 1 else "•"
        elif name in ("footnote", "annotation"):
            kind = "comment" if name == "annotation" else "endnote" if "ftnalt" in group.settings else "footnote"
            mark = f"[^{NOTES[kind][1]}{len(self.notes[kind]) + 1}]"
            self.notes[kind].append(note(mark, self._author * (kind == "comment"), self.pieces(group, {})))
            self._flow.write(mark)
        elif name == "atnauthor":
            self._author = self.plain(group)
        elif _MARGIN.fullmatch(name):
            self.margins += self.pieces(group, {})
        elif name in ("shptxt", "dptxbxtext"):
            self._flow.floating += self.pieces(group, {})
        elif name == "field":
            self._field(group, state)
        elif name in ("pict", "sp"):
            picture = next(group.groups("pict"), group) if name == "sp" else group
            self._flow.write(self.inserts.picture(self._pictures.get(id(picture), "")))
        elif name in ("object", "mmath"):
            self._flow.write(self.inserts.file(""))
        elif name == "upr":
            self._walk(next(group.groups("ud"), group), state)
        elif not group.is_optional or name in _READ_ON:
            self._walk(group, state)

    def _field(self, group: Group, state: State) -> None:
        self._flow.fields.begin("".join(self.plain(each) for each in group.groups("fldinst")))
        for form in (each for inner in group.groups("fldinst") for each in inner.groups("formfield")):
            settings = form.settings | {
                name: n for each in form if isinstance(each, Group) for name, n in each.settings.items()
            }
            result = (
                settings.get("ffdefres", 0) if settings.get("ffres", _UNANSWERED) == _UNANSWERED else settings["ffres"]
            )
            entries = [self.plain(each) for each in form.groups("ffl")]
            self._flow.write(check_box(bool(result)) if settings.get("fftype") == 1 else chosen_entry(entries, result))
        for shown in group.groups("fldrslt"):
            if self.plain(shown):
                self._flow.fields.separate()
            self._walk(shown, state)
        self._flow.write(self._flow.fields.end())


def _whole(text: str) -> str:
    """A letter beyond the basic plane comes as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
