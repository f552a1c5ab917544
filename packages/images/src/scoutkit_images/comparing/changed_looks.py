"""Says how a place looks different, where words do not tell it."""

import colorsys

from PIL import Image, ImageOps, ImageStat

from scoutkit_images.geometry import Region

_HUES = {15: "red", 45: "orange", 70: "yellow", 165: "green", 195: "cyan", 255: "blue", 290: "purple", 340: "pink"}
_GREYS = {0.15: "black", 0.9: "grey"}
_LEAST_CHROMA = 0.12
_MAIN_SHARE = 0.45
_PLAIN = 6  # the spread of greys in an area with nothing on it
_INK = 40  # how far a line's grey is from its ground
_BOX_SIDES = range(9, 29)  # inside a tick box
_BOX_RIM = 7


def look_between(one: Image.Image, ours: Region | None, other: Image.Image, theirs: Region | None) -> str:
    """Such as "blue became green", or "" if neither colours nor marks tell it."""
    if not (ours and theirs):
        return ""
    if tick := tick_between(one, ours, other, theirs):
        return tick
    parts = one.crop(ours.box), other.crop(theirs.box)
    old, new = map(_main_colour, parts)
    if old and new and old != new:
        return f"{old} became {new}"
    was_plain, is_plain = (ImageStat.Stat(each.convert("L")).stddev[0] < _PLAIN for each in parts)
    return "" if was_plain == is_plain else "a mark is new" if was_plain else "a mark is gone"


def tick_between(one: Image.Image, ours: Region | None, other: Image.Image, theirs: Region | None) -> str:
    """Says so if the change is a small box or ring that is empty in only one of the pictures."""
    if not (ours and theirs):
        return ""
    was_empty, is_empty = _is_empty_box(one, ours), _is_empty_box(other, theirs)
    return "" if was_empty == is_empty else f"a mark in a box is {'new' if was_empty else 'gone'}"


def _is_empty_box(image: Image.Image, region: Region) -> bool:
    """From the middle, a line is met in all four directions. They bound a plain square that holds the change."""
    reach = _BOX_SIDES.stop
    x, y = region.x + region.width // 2, region.y + region.height // 2
    near = image.crop((x - reach, y - reach, x + reach, y + reach)).convert("L")
    greys = near.tobytes()
    centre = reach * near.width + reach
    left, right, up, down = (
        next((n for n in range(reach) if abs(greys[centre + n * step] - greys[centre]) > _INK), reach)
        for step in (-1, 1, -near.width, near.width)
    )
    width, height = left + right - 1, up + down - 1
    if width not in _BOX_SIDES or abs(width - height) > 1 or max(region.size) > width + 2 * _BOX_RIM:
        return False
    within = near.crop((reach - left + 1, reach - up + 1, reach + right, reach + down))
    inside = ImageOps.crop(within, width // 4)
    # A radio button's dot is plain too, but not in the colour of the page.
    return ImageStat.Stat(inside).stddev[0] < _PLAIN and abs(greys[centre] - ImageStat.Stat(near).median[0]) <= _INK


def _main_colour(part: Image.Image) -> str:
    pixels = part.resize((16, 16), Image.Resampling.NEAREST).tobytes()
    names = [_name(*pixels[at : at + 3]) for at in range(0, len(pixels), 3)]
    name = max(dict.fromkeys(names), key=names.count)
    return name if names.count(name) >= _MAIN_SHARE * len(names) else ""


def _name(red: int, green: int, blue: int) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red / 255, green / 255, blue / 255)
    if saturation * value < _LEAST_CHROMA:
        return next((name for most, name in _GREYS.items() if value < most), "white")
    return next((name for most, name in _HUES.items() if hue * 360 < most), "red")
