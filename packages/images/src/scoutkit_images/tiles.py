"""Cuts a large picture into overlapping parts that stay legible when each is sent alone."""

import math

from scoutkit_images.geometry import Region, Size
from scoutkit_images.limits import DEFAULT_SIDE

# More than a line of text, so that every line is whole in some tile.
_OVERLAP_SHARE = 0.04
_ELONGATED = 2


def is_elongated(size: Size) -> bool:
    return max(size) > _ELONGATED * min(size)


def tiles_of(area: Region) -> list[Region]:
    """Equal tiles in reading order. They do not depend on the size asked for, so a number always means one place."""
    side = DEFAULT_SIDE
    if is_elongated(area.size) and min(area.size) <= 2 * side:
        # A page captured on a high-density screen reads better at half size than with its lines cut in two.
        side = max(side, min(area.size))
    return [
        Region(area.x + x, area.y + y, width, height)
        for y, height in spans(area.height, side, round(side * _OVERLAP_SHARE))
        for x, width in spans(area.width, side, round(side * _OVERLAP_SHARE))
    ]


def spans(length: int, longest: int, overlap: int) -> list[tuple[int, int]]:
    """Start and length of the fewest equal pieces that cover a line."""
    if length <= longest:
        return [(0, length)]
    count = math.ceil((length - overlap) / (longest - overlap))
    piece = math.ceil((length - overlap) / count) + overlap
    return [(index * (length - piece) // (count - 1), piece) for index in range(count)]
