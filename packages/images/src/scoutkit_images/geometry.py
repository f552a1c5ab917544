"""Sizes and rectangles."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from scoutkit.errors import InputError


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


class Region(NamedTuple):
    """A rectangle in the pixels of the upright original, from its top left corner."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right, bottom."""
        return self.x, self.y, self.x + self.width, self.y + self.height


_NUMBER = r"(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))\s*(%|px)?"
_FIELDS = {"x": "x", "left": "x", "y": "y", "top": "y", "w": "w", "width": "w", "h": "h", "height": "h"}
_FIELDS |= {"x1": "x", "y1": "y", "x2": "right", "y2": "bottom", "right": "right", "bottom": "bottom"}


def whole(size: Size) -> Region:
    return Region(0, 0, *size)


def scaled(size: Size, factor: float) -> Size:
    return Size(max(1, round(size.width * factor)), max(1, round(size.height * factor)))


def fit(size: Size, box: Size) -> Size:
    """Shrink to lie within a box; never enlarge."""
    return scaled(size, min(1, box.width / size.width, box.height / size.height))


def turned(size: Size, orientation: int) -> Size:
    """Stored size from upright size, or the reverse: EXIF orientations 5 to 8 swap the sides."""
    return Size(size.height, size.width) if orientation >= 5 else size


def as_stored(region: Region, upright: Size, orientation: int) -> Region:
    """Where an upright region lies among the pixels as the file stores them."""
    x, y, width, height = region
    if orientation in (2, 3, 6, 7):
        x = upright.width - x - width
    if orientation in (3, 4, 7, 8):
        y = upright.height - y - height
    return Region(y, x, height, width) if orientation >= 5 else Region(x, y, width, height)


def choose_region(given: str | Sequence[float] | None, size: Size) -> tuple[Region, list[str]]:
    """The asked part of a picture, and a note if it had to be trimmed to the edges."""
    if not given:
        return whole(size), []
    x, y, width, height = _parse_region(given if isinstance(given, str) else ",".join(map(str, given)), size)
    left, top, right, bottom = max(0, x), max(0, y), min(size.width, x + width), min(size.height, y + height)
    if width <= 0 or height <= 0:
        raise InputError("`region` needs a width and a height above 0. Give x,y,width,height in pixels.")
    if right <= left or bottom <= top:
        raise InputError(
            f"`region` {x},{y},{width},{height} lies outside the picture, which is {size}. Move it inside."
        )
    region = Region(left, top, right - left, bottom - top)
    return region, [] if region == (x, y, width, height) else ["region trimmed to the picture's edges"]


def _parse_region(text: str, size: Size) -> Region:
    values, corners = _four_numbers(text.lower().strip()) if len(text) < 200 else ([], False)
    if len(values) != 4:
        raise InputError(f"`region` should be x,y,width,height in pixels, such as 0,0,800,600; got {text[:60]!r}.")
    # Nobody asks for a part of one pixel, so 0.5,0,0.5,1 means shares of the picture.
    shares = all(0 <= float(number) <= 1 and not unit for number, unit in values) and any("." in n for n, _ in values)
    x, y, width, height = (
        math.floor(float(number) * (side if shares else side / 100 if unit == "%" else 1) + 0.5)
        for (number, unit), side in zip(values, (*size, *size), strict=True)
    )
    return Region(x, y, width - x, height - y) if corners else Region(x, y, width, height)


def _four_numbers(text: str) -> tuple[list[tuple[str, str]], bool]:
    """Each number with its unit, in the order x, y, width, height; and whether the last two are a corner instead."""
    if geometry := re.fullmatch(r"(\d+)[x×](\d+)\+(\d+)\+(\d+)", text):  # ImageMagick's WxH+X+Y
        return [(geometry[group], "") for group in (3, 4, 1, 2)], False
    if named := re.findall(rf"([a-z]+[12]?)[\"']?\s*[:=]\s*[\"']?{_NUMBER}", text):
        fields = {_FIELDS.get(name): (number, unit) for name, number, unit in named}
        corners = "right" in fields and "w" not in fields
        order = ("x", "y", "right", "bottom") if corners else ("x", "y", "w", "h")
        return [fields[name] for name in order if name in fields], corners
    if re.search(r"[^\s,;，x×()\[\]\"']", re.sub(_NUMBER, "", text)):
        return [], False
    return re.findall(_NUMBER, text), False
