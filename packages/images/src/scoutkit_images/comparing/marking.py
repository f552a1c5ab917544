"""Draws two pictures side by side, with their changes boxed and numbered."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from scoutkit_images.geometry import Region, Size, scaled
from scoutkit_images.limits import MAX_SIDE
from scoutkit_images.tiles import is_elongated

_GROUND = (58, 58, 62)
_MARK = (255, 0, 90)
_GAP = 8
_LABEL = 26
_AROUND = 90

Marks = Sequence[tuple[Region | None, Region | None, int]]
"""A change's place in each picture, and how much lower its rows lie in the second."""


def side_by_side(one: Image.Image, other: Image.Image, marks: Marks) -> tuple[Image.Image, bool]:
    """The picture, and whether it shows only the rows around the changes, as it does for a long page."""
    tall = Size(one.width, max(one.height, other.height))
    in_part = bool(marks) and tall.height > tall.width and is_elongated(tall)
    cuts = _around(marks) if in_part else [(0, tall.height, 0)]
    room = max(MAX_SIDE // 2, MAX_SIDE - len(cuts) * (_LABEL + _GAP))
    scale = min(1, (MAX_SIDE - 3 * _GAP) / 2 / tall.width, room / sum(bottom - top for top, bottom, _ in cuts))
    sizes = [scaled(Size(tall.width, bottom - top), scale) for top, bottom, _ in cuts]
    across = max(sizes[0].width, 3 * _LABEL) + _GAP
    sheet = Image.new("RGB", (2 * across + _GAP, sum(size.height + _LABEL + _GAP for size in sizes)), _GROUND)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(_LABEL - 8)
    y = _LABEL
    for (top, bottom, shift), size in zip(cuts, sizes, strict=True):
        for side, (image, start) in enumerate([(one, top), (other, top + shift)]):
            part = Image.new("RGB", (tall.width, bottom - top), _GROUND)
            part.paste(image, (0, -start))
            part = part.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
            _box(part, [place[side] for place in [mark[:2] for mark in marks]], start, scale, font)
            sheet.paste(part, (_GAP + side * across, y))
            pen.text((_GAP + side * across, y - _LABEL + 3), ("first", "second")[side], "yellow", font)
        y += size.height + _LABEL + _GAP
    sheet.thumbnail((MAX_SIDE, MAX_SIDE))
    return sheet, in_part


def _around(marks: Marks) -> list[tuple[int, int, int]]:
    cuts: list[tuple[int, int, int]] = []
    for first, second, shift in marks:
        places = [each for each in (first, second and second._replace(y=second.y - shift)) if each]
        top, bottom = max(0, min(each.y for each in places) - _AROUND), max(each.box[3] for each in places) + _AROUND
        if cuts and cuts[-1][2] == shift and cuts[-1][0] <= top <= cuts[-1][1]:
            top, bottom = cuts[-1][0], max(bottom, cuts.pop()[1])
        cuts.append((top, max(bottom, top + _AROUND), shift))
    return cuts


def _box(
    part: Image.Image,
    regions: list[Region | None],
    top: int,
    scale: float,
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont,
) -> None:
    pen = ImageDraw.Draw(part)
    for number, region in enumerate(regions, 1):
        if region:
            left, upper, right, lower = (edge * scale for edge in region._replace(y=region.y - top).box)
            pen.rectangle((left - 4, upper - 4, right + 4, lower + 4), outline=_MARK, width=2)
            if lower > 0:
                corner = (max(0, left - 4), max(0, upper - _LABEL))
                pen.text(corner, str(number), _MARK, font, stroke_width=2, stroke_fill="white")
