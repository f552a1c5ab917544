"""What a page draws besides its text: straight lines, charts and pictures. Text that nobody can see is switched off."""

import ctypes
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from scoutkit.reading.documents.pdf import calls
from scoutkit.reading.documents.pdf.words import turned
from scoutkit.reading.documents.symbols import has_no_letters

NEAR = 2.5  # points within which two lines count as one, or as touching

_MAX_OBJECTS = 30_000
_MAX_SEGMENTS = 3000
_MAX_FILLS = 3000
_BAND = 10  # Fills are filed in bands of this height, so that few lie near any point.
_CHART_GAP = 20
_MIN_CHART_SIDE = 40
_WHITE = (255, 255, 255)

Point = tuple[float, float]


class Rule(NamedTuple):
    at: float  # its y if it is level, its x if it is upright
    start: float
    end: float

    def covers(self, place: float, slack: float = 0) -> bool:
        return self.start - slack <= place <= self.end + slack


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return max(0, self.right - self.left) * max(0, self.top - self.bottom)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def shared(self, other: "Box") -> float:
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:])).area

    @classmethod
    def around(cls, points: list[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))


class Drawing:
    def __init__(self, page: Any) -> None:
        self.pictures: list[Box] = []
        self.paths = 0
        self.sign_texts: list[Any] = []
        self._draws_signs: dict[int, bool] = {}  # by a font's address
        self._texts: list[tuple[Any, Any]] = []  # each with the matrix of its form
        self._covers: list[tuple[Box, int]] = []  # opaque fills, each with the number of texts drawn before it
        self._lines: list[tuple[Point, Point]] = []
        self._fills: list[tuple[Box, tuple[int, ...]]] = []
        self._painted: list[Box] = []  # all that may lie behind white text
        self._slanted: list[Box] = []
        self._unseen: list[tuple[Any, Box, bool]] = []  # text, and whether it has ink, which is white
        self._x, self._y, self._matrix = ctypes.c_float(), ctypes.c_float(), raw.FS_MATRIX()
        self._channels = [ctypes.c_uint() for _ in "rgba"]
        self._to_channels = list(map(ctypes.byref, self._channels))
        count = raw.FPDFPage_CountObjects(page.raw)
        self._walk((raw.FPDFPage_GetObject(page.raw, at) for at in range(min(count, _MAX_OBJECTS))), None, 0)
        self._lines += self._visible_edges()
        self.charts = _clusters([*self._slanted[:_MAX_FILLS], *self._bars()])
        self.has_ocr_layer = self.hides_text = False
        self._hide_unseen_text()

    def rules(self, angle: int) -> tuple[list[Rule], list[Rule]]:
        """The level lines and the upright ones, as a reader of text at this angle sees them."""
        level, upright = [], []
        for one, other in self._lines if angle % 90 == 0 else ():
            (x, y), (next_x, next_y) = (turned(*one, angle), turned(*other, angle)) if angle else (one, other)
            if abs(next_y - y) < 0.5:
                level.append(Rule(y, min(x, next_x), max(x, next_x)))
            else:
                upright.append(Rule(x, min(y, next_y), max(y, next_y)))
        merged = _merged(level), _merged(upright)
        return merged if sum(map(len, merged)) < 1500 else ([], [])

    def covers_text(self) -> bool:
        """Whether a box is painted over earlier text, as when a figure is blacked out or pasted over."""
        earlier = self._texts[: self._covers[-1][1]] if self._covers else []
        boxes = ((_bounds(*each), at) for at, each in enumerate(earlier))
        texts = sorted(((box.bottom + box.top) / 2, at, box) for box, at in boxes if box.area)
        return any(
            at < count and cover.shared(box) > (box.top - box.bottom) ** 2 / 2
            for cover, count in self._covers
            for _, at, box in texts[bisect(texts, (cover.bottom,)) : bisect(texts, (cover.top,))]
        )

    def _walk(self, objects: Iterator[Any], outer: Any, depth: int) -> None:
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._see_text(each, outer)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._see_path(each, outer)
            elif kind != raw.FPDF_PAGEOBJ_FORM:
                self._painted.append(box := _bounds(each, outer))
                self.pictures += [box] * (kind == raw.FPDF_PAGEOBJ_IMAGE)
            elif depth < 5:
                raw.FPDFPageObj_GetMatrix(each, self._matrix)
                own, count = pdfium.PdfMatrix.from_raw(self._matrix), raw.FPDFFormObj_CountObjects(each)
                inner = (raw.FPDFFormObj_GetObject(each, at) for at in range(min(count, _MAX_OBJECTS)))
                self._walk(inner, own.multiply(outer) if outer else own, depth + 1)

    def _colour(self, each: Any) -> tuple[int, ...]:
        red, green, blue, alpha = self._channels
        is_known = calls.fill_colour(each, *self._to_channels)
        return (red.value, green.value, blue.value, alpha.value) if is_known else (0, 0, 0, 255)

    def _see_text(self, text: Any, outer: Any) -> None:
        self._texts.append((text, outer))
        if (font := calls.font_address(text)) not in self._draws_signs:
            raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(text), name := ctypes.create_string_buffer(128), 128)
            self._draws_signs[font] = has_no_letters(name.value.decode(errors="replace"))
        if self._draws_signs[font]:
            self.sign_texts.append(text)
        mode = raw.FPDFTextObj_GetTextRenderMode(text)
        if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            self._unseen.append((text, _bounds(text, outer), False))
        elif mode == raw.FPDF_TEXTRENDERMODE_FILL and (not (colour := self._colour(text))[3] or min(colour[:3]) > 252):
            self._unseen.append((text, _bounds(text, outer), bool(colour[3])))

    def _hide_unseen_text(self) -> None:
        """Invisible text over a picture or over outlines is what OCR read there. White text shows on any paint."""
        inkless = sum(not has_ink for _, _, has_ink in self._unseen)
        is_outlined = inkless > max(20, len(self._texts) / 2) and self.paths > inkless
        for text, box, has_ink in self._unseen:
            middle = (box.left + box.right) / 2, (box.bottom + box.top) / 2
            behind = self._painted if has_ink else (each for each in self.pictures if each.area > box.area / 2)
            if any(each.holds(*middle) for each in behind) or is_outlined:
                self.has_ocr_layer |= not has_ink
            else:
                raw.FPDFPageObj_SetIsActive(text, False)
                self.hides_text |= box.area > 0

    def _see_path(self, path: Any, outer: Any) -> None:
        self.paths += 1
        is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
        colour = self._colour(path)[:3] if is_filled.value else _WHITE
        for points, has_curves in self._outlines(path, outer):
            box = Box.around(points)
            width, height = box.right - box.left, box.top - box.bottom
            if colour != _WHITE:
                self._painted.append(box)
            if min(width, height) <= NEAR and max(width, height) > NEAR:
                x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2
                self._lines.append(
                    ((box.left, y), (box.right, y)) if width > height else ((x, box.bottom), (x, box.top))
                )
                continue
            steps = [(abs(a[0] - b[0]), abs(a[1] - b[1]), a, b) for a, b in pairwise(points)]
            slants = [across + up for across, up, _, _ in steps if across >= 0.5 and up >= 0.5]
            if min(width, height) > 5 and (
                sum(slants) > (width + height) / 2 or (has_curves and max(width, height) < 99)
            ):
                self._slanted += [box] * (max(width, height) > 15)  # Smaller shapes are bullets and letters.
            elif is_stroked.value:
                self._lines += [(a, b) for across, up, a, b in steps if min(across, up) < 0.5 and across + up > NEAR]
            if is_filled.value and min(width, height) > NEAR and not slants and len(self._fills) < _MAX_FILLS:
                self._fills.append((box, colour))
                if self._texts and len(points) < 6 and not outer and not raw.FPDFPageObj_HasTransparency(path):
                    is_clipped = raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(path)) > 0
                    self._covers += [(box, len(self._texts))] * (not is_clipped)

    def _outlines(self, path: Any, outer: Any) -> Iterator[tuple[list[Point], bool]]:
        """The points of each stroke of a path, and whether it has curves."""
        x, y, m = self._x, self._y, self._matrix
        raw.FPDFPageObj_GetMatrix(path, m)
        a, b, c, d, e, f = (
            pdfium.PdfMatrix.from_raw(m).multiply(outer).get() if outer else (m.a, m.b, m.c, m.d, m.e, m.f)
        )
        points: list[Point] = []
        has_curves, to_x, to_y = False, ctypes.byref(x), ctypes.byref(y)
        for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
            segment = calls.path_segment(path, index)
            calls.segment_point(segment, to_x, to_y)
            kind = calls.segment_kind(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO and points:
                yield points, has_curves
                points, has_curves = [], False
            has_curves |= kind == raw.FPDF_SEGMENT_BEZIERTO
            points.append((a * x.value + c * y.value + e, b * x.value + d * y.value + f))
        if points:
            yield points, has_curves

    def _visible_edges(self) -> list[tuple[Point, Point]]:
        """A shaded cell is often painted in pieces. Only an edge between two colours is a line."""
        bands = defaultdict(list)
        for box, colour in reversed(self._fills):
            for band in range(max(-9, int(box.bottom // _BAND)), min(999, int(box.top // _BAND)) + 1):
                bands[band].append((*box, colour))

        def colour_at(x: float, y: float) -> tuple[int, ...]:
            for left, bottom, right, top, colour in bands[int(y // _BAND)]:
                if left <= x <= right and bottom <= y <= top:
                    return colour
            return _WHITE

        edges = []
        for (left, bottom, right, top), _ in self._fills:
            x, y = (left + right) / 2, (bottom + top) / 2
            edges += [
                ((left, at), (right, at)) for at in (bottom, top) if colour_at(x, at - 0.4) != colour_at(x, at + 0.4)
            ]
            edges += [
                ((at, bottom), (at, top)) for at in (left, right) if colour_at(at - 0.4, y) != colour_at(at + 0.4, y)
            ]
        return edges

    def _bars(self) -> list[Box]:
        """Fills that stand apart on one baseline, of one thickness and many lengths, as no table's cells do."""
        groups = defaultdict(list)
        for box, colour in self._fills:
            if colour != _WHITE:
                groups["up", round(box.bottom), round(box.right - box.left)].append((box.top, box))
                groups["across", round(box.left), round(box.top - box.bottom)].append((box.right, box))
        bars = []
        for (_, _, thickness), members in groups.items():
            if thickness < 80 and len({round(end / 3) for end, _ in members}) >= max(3, 0.6 * len(members)):
                whole = Box.around([corner for _, box in members for corner in (box[:2], box[2:])])
                bars += [whole] * (sum(box.area for _, box in members) > whole.area / 8)
        return bars


def distinct(values: list[float]) -> list[float]:
    found: list[float] = []
    for value in sorted(values):
        if not found or value - found[-1] > NEAR:
            found.append(value)
    return found


def _merged(rules: list[Rule]) -> list[Rule]:
    """Each cell may draw its own borders."""
    places = distinct([rule.at for rule in rules])
    merged: list[Rule] = []
    for rule in sorted(Rule(places[bisect(places, at) - 1], start, end) for at, start, end in rules):
        if merged and merged[-1].at == rule.at and rule.start <= merged[-1].end + NEAR:
            merged[-1] = Rule(rule.at, merged[-1].start, max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return merged


def _bounds(each: Any, outer: Any) -> Box:
    edges = [ctypes.c_float() for _ in Box._fields]
    raw.FPDFPageObj_GetBounds(each, *edges)
    values = [edge.value for edge in edges]
    return Box(*(outer.on_rect(*values) if outer else values))


def _clusters(marks: list[Box]) -> list[Box]:
    clusters: list[Box] = []
    for box in marks:
        for other in [each for each in clusters if each.shared(box.grown(_CHART_GAP))]:
            clusters.remove(other)
            box = Box.around([box[:2], box[2:], other[:2], other[2:]])
        clusters.append(box)
    return [box for box in clusters if min(box.right - box.left, box.top - box.bottom) > _MIN_CHART_SIDE]
