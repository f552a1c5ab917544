"""A PowerPoint 97-2003 presentation as a section for each slide."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from html import escape

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.members import Inserts
from scoutkit.reading.documents.office.pieces import Font, Piece, comment, joined, table
from scoutkit.reading.documents.office.slides import Area, Shape, in_reading_order, slide_part
from scoutkit.reading.documents.old_office.compound import Compound, number, pictures_in, wide_text
from scoutkit.reading.documents.old_office.ppt_records import Record, current_objects, fonts_of, record_at
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.symbols import PRIVATE_USE, as_seen

_SLIDE_DETAILS, _SLIDE_ENTRY, _SHOW_DETAILS, _EMBEDDED, _FONT, _STRING, _SLIDE_LIST = (
    1007,
    1011,
    1017,
    3009,
    4023,
    4026,
    4080,
)
_OUTLINE_TEXT, _TEXT_KIND, _WIDE_TEXT, _TEXT_STYLES, _NARROW_TEXT, _COMMENT = 3998, 3999, 4000, 4001, 4008, 12000
_GROUP, _SHAPE, _STORED_PICTURE, _OPTIONS, _MORE_OPTIONS = 0xF003, 0xF004, 0xF007, 0xF00B, 0xF122
_TEXT_BOX, _PLACE_IN_GROUP, _PLACE = 0xF00D, 0xF00F, 0xF010
_PICTURE_OPTION, _TABLE_OPTION = 0x104, 0x39F
_TITLES, _BODIES = (0, 6), (1, 7, 8)

Text = dict[int, bytes]  # its records by kind


def read_ppt(document: Document) -> Iterator[Extracted]:
    file = Compound(document)
    stream = file.stream("PowerPoint Document")
    main, offsets = current_objects(stream, file.stream("Current User"))
    root = record_at(stream, offsets[main])
    writer = _Writer(root, file.stream("Pictures"), Inserts(document))
    yield file.details()
    notes = {number(entry, 12, "I"): (entry, texts) for entry, texts in _listed(root, 2)}

    def page(entry: bytes) -> Record:
        return record_at(stream, offsets[number(entry, 0, "I")])

    for count, (entry, texts) in enumerate(_listed(root, 0), 1):
        slide = page(entry)
        title, body = writer.page(slide, texts)
        spoken = notes.get(number(slide.first(_SLIDE_DETAILS), 16, "I"))
        said = writer.page(page(spoken[0]), spoken[1])[1] if spoken else []
        strings = [
            {each.instance: wide_text(each.data) for each in found.all(_STRING)} for found in slide.all(_COMMENT)
        ]
        comments = [comment(each.get(0, ""), escape(each.get(1, ""))) for each in strings]
        is_hidden = bool(slide.first(_SHOW_DETAILS).ljust(11, b"\0")[10] & 4)
        yield slide_part(count, title, body, said, comments, is_hidden=is_hidden)
    yield writer.inserts.summary()


def ppt_pictures(document: Document) -> dict[str, bytes]:
    return {name: data for _, name, data in pictures_in(Compound(document).stream("Pictures"))}


def _listed(root: Record, instance: int) -> list[tuple[bytes, list[Text]]]:
    """Each slide or page of notes, with the texts of its placeholders."""
    pages: list[tuple[bytes, list[Text]]] = []
    for each in (
        child for listing in root.all(_SLIDE_LIST) if listing.instance == instance for child in listing.children
    ):
        if each.kind == _SLIDE_ENTRY:
            pages.append((each.data, []))
        elif each.kind == _TEXT_KIND:
            pages[-1][1].append({each.kind: each.data})
        elif pages and pages[-1][1]:
            pages[-1][1][-1][each.kind] = each.data
    return pages


class _Writer:
    def __init__(self, root: Record, pictures: bytes, inserts: Inserts) -> None:
        self.inserts = inserts
        self._fonts = {each.instance: wide_text(each.data[:64]).partition("\0")[0] for each in root.all(_FONT)}
        names = {at: name for at, name, _ in pictures_in(pictures)}
        self._pictures = dict(
            enumerate((names.get(number(each.data, 28, "I"), "") for each in root.all(_STORED_PICTURE)), 1)
        )
        self._texts: list[Text] = []
        self._title = ""

    def page(self, page: Record, texts: list[Text]) -> tuple[str, list[Piece]]:
        self._texts, self._title = texts, ""
        pieces = [piece for group in page.all(_GROUP) for piece in self._shape(group).pieces]
        return self._title, pieces

    def _shape(self, shape: Record) -> Shape:
        if shape.kind == _GROUP:
            frame, *members = shape.children
            shapes = list(map(self._shape, members))
            is_table = _options(frame).get(_TABLE_OPTION)
            return Shape([_table(shapes)] if is_table else list(in_reading_order(shapes)), _area(frame))
        pieces = [
            piece for box in shape.all(_TEXT_BOX) for piece in self._paragraphs({r.kind: r.data for r in box.children})
        ]
        if shape.first(_EMBEDDED):
            pieces.append(Piece(f"<p>{self.inserts.file('')}</p>"))
        elif picture := _options(shape).get(_PICTURE_OPTION):
            pieces.append(Piece(f"<p>{self.inserts.picture(self._pictures.get(picture, ''))}</p>"))
        return Shape(pieces, _area(shape))

    def _paragraphs(self, text: Text) -> list[Piece]:
        text = self._texts[number(text[_OUTLINE_TEXT], 0)] if _OUTLINE_TEXT in text else text
        units = text.get(_WIDE_TEXT) or text.get(_NARROW_TEXT, b"").decode("latin-1").encode("utf-16-le")
        html, at = "", 0
        for count, font, signs in [
            *fonts_of(text.get(_TEXT_STYLES, b""), len(units) // 2, self._fonts),
            (len(units), Font(), ""),
        ]:
            run = wide_text(units[at : at + 2 * count])
            run = "".join(as_seen(each, signs) if PRIVATE_USE.match(each) else each for each in run) if signs else run
            html, at = html + "\r".join(font.html(line) if line else "" for line in run.split("\r")), at + 2 * count
        # A lone asterisk stands for a date or the slide's number.
        lines = [line for line in html.replace("\x0b", "<br>").split("\r") if line.strip() not in ("", "*")]
        kind = text.get(_TEXT_KIND, b"\4")[0]
        if kind in _TITLES and not self._title:
            self._title = " ".join(lines)
            return []
        return [Piece(line, "ul") if kind in _BODIES else Piece(f"<p>{line}</p>") for line in lines]


def _options(shape: Record) -> dict[int, int]:
    tables = (each.data[: 6 * each.instance] for each in shape.all(_OPTIONS, _MORE_OPTIONS))
    return {code & 0x3FFF: value for data in tables for code, value in struct.iter_unpack("<HI", data)}


def _area(shape: Record) -> Area | None:
    if len(data := shape.first(_PLACE_IN_GROUP) or shape.first(_PLACE)) == 16:
        left, top, right, bottom = struct.unpack("<4i", data)
    elif len(data) == 8:
        top, left, right, bottom = struct.unpack("<4h", data)
    else:
        return None
    return Area(left, top, right - left, bottom - top)


def _table(shapes: list[Shape]) -> Piece:
    """Its cells are shapes, and so are its lines, which have no area."""
    cells = sorted((area, joined(pieces)) for pieces, area in shapes if area and min(area.width, area.height) > 1)
    lefts, tops = {area.left for area, _ in cells}, {area.top for area, _ in cells}
    rows = defaultdict(list)
    for area, html in cells:
        wide = sum(area.left <= each < area.left + area.width - 2 for each in lefts)
        high = sum(area.top <= each < area.top + area.height - 2 for each in tops)
        rows[area.top].append((html, max(1, wide), max(1, high)))
    return table(rows[top] for top in sorted(rows))
