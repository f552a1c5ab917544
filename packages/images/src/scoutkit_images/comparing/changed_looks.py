"""Says how a place looks different, where words do not tell it."""

import colorsys

from PIL import Image, ImageStat

from scoutkit_images.geometry import Region

_HUES = {15: "red", 45: "orange", 70: "yellow", 165: "green", 195: "cyan", 255: "blue", 290: "purple", 340: "pink"}
_GREYS = {0.15: "black", 0.9: "grey"}
_LEAST_CHROMA = 0.12
_MAIN_SHARE = 0.45
_PLAIN = 6  # the spread of greys in an area with nothing on it


def look_between(one: Image.Image, ours: Region | None, other: Image.Image, theirs: Region | None) -> str:
    """Such as "blue became green", or "" if neither colours nor marks tell it."""
    if not (ours and theirs):
        return ""
    parts = one.crop(ours.box), other.crop(theirs.box)
    old, new = map(_main_colour, parts)
    if old and new and old != new:
        return f"{old} became {new}"
    was_plain, is_plain = (ImageStat.Stat(each.convert("L")).stddev[0] < _PLAIN for each in parts)
    return "" if was_plain == is_plain else "a mark is new" if was_plain else "a mark is gone"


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
