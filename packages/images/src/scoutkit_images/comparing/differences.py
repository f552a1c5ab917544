"""Finds where lined-up pixels differ by more than compression and resizing explain."""

import re
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

from PIL import Image, ImageChops, ImageFilter

from scoutkit_images.comparing.aligning import Band
from scoutkit_images.geometry import Region
from scoutkit_images.ocr.lines import bounds

_CELL = 8
_LEAST_LEVEL = 10
_MOST_LEVEL = 56
_TIMES_THE_NOISE = 5
_EDGE = 12
# A paragraph's words and lines, in cells, make one region.
_JOINED_ACROSS = 3
_JOINED_DOWN = 1
_LEAST_SOLID_ROWS, _SOLID_SHARE = 20, 0.85


@dataclass(frozen=True)
class Difference:
    region: Region
    shift: int


def differences(one: Image.Image, other: Image.Image, bands: list[Band]) -> list[Difference]:
    """The parts of `one` that are not in `other`. Rows that lie beyond the other's edge are not judged."""
    facing = one.copy()
    for top, bottom, shift in bands:
        top, bottom = max(top, -shift), min(bottom, other.height - shift)
        if top < bottom:
            facing.paste(other.crop((0, top + shift, other.width, bottom + shift)), (0, top))
    distance = _distance(one, facing)
    level = _level_above_noise(one, distance)
    shifts = {0, *(band.shift for band in bands)}

    def is_at(region: Region, shift: int) -> bool:
        there = region._replace(y=region.y + shift)
        if there.y < 0 or there.box[3] > other.height:
            return False
        return not any(_distance(one.crop(region.box), other.crop(there.box)).histogram()[level + 1 :])

    found = []
    for region in _regions(distance.point(lambda value: 255 * (value > level))):
        own = next(band.shift for band in bands if band.bottom > region.y + region.height // 2)
        # A bar that stays in place while the page beside it scrolls has not changed.
        if not any(is_at(region, shift) for shift in shifts - {own}):
            found.append(Difference(region, own))
    return found


def _distance(one: Image.Image, other: Image.Image) -> Image.Image:
    """Blurring cancels noise, which swings both ways. Encoders keep colour coarser than brightness."""
    (light, *colour), (other_light, *other_colour) = (image.convert("YCbCr").split() for image in (one, other))
    pairs = [(light, other_light, 1), *((ours, theirs, 3) for ours, theirs in zip(colour, other_colour, strict=True))]
    return reduce(
        ImageChops.lighter,
        (
            ImageChops.difference(ours.filter(ImageFilter.BoxBlur(radius)), theirs.filter(ImageFilter.BoxBlur(radius)))
            for ours, theirs, radius in pairs
        ),
    )


def _level_above_noise(image: Image.Image, distance: Image.Image) -> int:
    """Noise gathers at edges. Most edges are unchanged, so their usual distance measures it."""
    edges = image.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda value: 255 * (value > _EDGE))
    counts = list(accumulate(distance.histogram(edges)))
    usual = next(level for level, count in enumerate(counts) if count >= counts[-1] * 0.7)
    return min(_MOST_LEVEL, _LEAST_LEVEL + _TIMES_THE_NOISE * usual)


def _regions(changed: Image.Image) -> list[Region]:
    cells = changed.reduce(_CELL).point(lambda value: value > 0)
    data, run = cells.tobytes(), re.compile(rb"\x01(?:\x00{0,%d}\x01)*" % _JOINED_ACROSS)
    finished: list[Region] = []
    growing: list[Region] = []
    for row in range(cells.height):
        finished += [region for region in growing if region.box[3] + _JOINED_DOWN < row]
        growing = [region for region in growing if region.box[3] + _JOINED_DOWN >= row]
        for found in run.finditer(data[row * cells.width : (row + 1) * cells.width]):
            start, end = found.span()
            near = [
                each for each in growing if each.x - _JOINED_ACROSS <= end and start <= each.box[2] + _JOINED_ACROSS
            ]
            growing = [each for each in growing if each not in near]
            growing.append(bounds([Region(start, row, end - start, 1), *near]))
    regions = []
    for coarse in (Region(*(each * _CELL for each in region)) for region in finished + growing):
        left, top, right, bottom = changed.crop(coarse.box).getbbox() or (0, 0, *coarse.size)
        regions += _apart(Region(coarse.x + left, coarse.y + top, right - left, bottom - top), changed)
    return regions


def _apart(region: Region, changed: Image.Image) -> list[Region]:
    """Lines of text stay together, but an area that changed all over, such as a button, is a change of its own."""
    part, pieces = changed.crop(region.box), list[tuple[Region, bool]]()
    for rows in re.finditer(rb"\x01+", bytes(part.getprojection()[1])):
        left, _, right, _ = part.crop((0, rows.start(), part.width, rows.end())).getbbox() or (0, 0, 1, 0)
        piece = Region(region.x + left, region.y + rows.start(), right - left, len(rows[0]))
        share = changed.crop(piece.box).histogram()[255] / (piece.width * piece.height)
        is_solid = piece.height >= _LEAST_SOLID_ROWS and share >= _SOLID_SHARE
        if pieces and not is_solid and not pieces[-1][1]:
            piece = bounds([pieces.pop()[0], piece])
        pieces.append((piece, is_solid))
    return [piece for piece, _ in pieces]
