"""Rewrites the colours of CSS Color 4, which resvg paints black, as `rgba()`. Figma and Tailwind write them."""

import colorsys
import math
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

_FUNCTION = re.compile(r"(?i)(?<![\w-])(rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\(([^(),]{1,120})\)")
_PAINTED = ("style", "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color")
_UNITS = {"": 1, "deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
# What 100% means in each channel.
_FULL = {
    "rgb": (255, 255, 255),
    "hsl": (360, 100, 100),
    "hwb": (360, 100, 100),
    "lab": (100, 125, 125),
    "lch": (100, 150, 360),
    "oklab": (1, 0.4, 0.4),
    "oklch": (1, 0.4, 360),
    "srgb": (1, 1, 1),
    "srgb-linear": (1, 1, 1),
    "display-p3": (1, 1, 1),
}
_OKLAB_TO_CONES = ((1, 0.396338, 0.215804), (1, -0.105561, -0.063854), (1, -0.089484, -1.291486))
# These three lead to linear sRGB.
_FROM_CONES = ((4.076742, -3.307712, 0.230970), (-1.268438, 2.609757, -0.341319), (-0.004196, -0.703419, 1.707615))
_FROM_D50 = ((3.133856, -1.616867, -0.490615), (-0.978768, 1.916142, 0.033454), (0.071945, -0.228991, 1.405243))
_FROM_P3 = ((1.224940, -0.224940, 0), (-0.042057, 1.042057, 0), (-0.019638, -0.078636, 1.098274))
_D50_WHITE = (0.96422, 1, 0.82521)


def simplify_colours(root: Element) -> None:
    for element in root.iter():
        if element.tag == "style" and element.text:
            element.text = _FUNCTION.sub(_as_rgba, element.text)
        for key, value in element.items():
            if key in _PAINTED and "(" in value:
                element.set(key, _FUNCTION.sub(_as_rgba, value))


def _as_rgba(function: re.Match[str]) -> str:
    channels, _, opacity = function[2].lower().partition("/")
    space, words = function[1].lower().removesuffix("a"), channels.split()
    try:
        space = words.pop(0) if space == "color" else space
        values = [_number(word, full) for word, full in zip(words, _FULL[space], strict=True)]
        red, green, blue = (round(255 * min(1, max(0, each))) for each in _to_srgb(space, *values))
        return f"rgba({red},{green},{blue},{_number(opacity.strip() or '1', 1):.4f})"
    except (ValueError, LookupError, ArithmeticError):
        return function[0]


def _number(word: str, full: float) -> float:
    if word == "none":
        return 0
    digits = word.rstrip("%adegnrtu")
    unit = word[len(digits) :]
    return float(digits) * (full / 100 if unit == "%" else _UNITS[unit])


def _to_srgb(space: str, first: float, second: float, third: float) -> Sequence[float]:
    values = (first, second, third)
    match space:
        case "rgb" | "srgb":
            return [each / _FULL[space][0] for each in values]
        case "hsl":
            return colorsys.hls_to_rgb(first / 360 % 1, third / 100, second / 100)
        case "hwb":
            white, black = (each / max(100, second + third) for each in (second, third))
            return [white + each * (1 - white - black) for each in colorsys.hls_to_rgb(first / 360 % 1, 0.5, 1)]
        case "lch" | "oklch":
            hue = math.radians(third)
            return _to_srgb(space.replace("lch", "lab"), first, second * math.cos(hue), second * math.sin(hue))
        case "oklab":
            linear = _times(_FROM_CONES, [each**3 for each in _times(_OKLAB_TO_CONES, values)])
        case "lab":
            light = (first + 16) / 116
            roots = (light + second / 500, light, light - third / 200)
            xyz = [each**3 if each > 6 / 29 else (116 * each - 16) / 903.3 for each in roots]
            linear = _times(_FROM_D50, [each * white for each, white in zip(xyz, _D50_WHITE, strict=True)])
        case "display-p3":
            linear = _times(_FROM_P3, [((v + 0.055) / 1.055) ** 2.4 if v > 0.04045 else v / 12.92 for v in values])
        case _:
            linear = values
    return [1.055 * each ** (1 / 2.4) - 0.055 if each > 0.0031308 else 12.92 * each for each in linear]


def _times(matrix: Sequence[Sequence[float]], vector: Sequence[float]) -> Sequence[float]:
    return [sum(weight * value for weight, value in zip(row, vector, strict=True)) for row in matrix]
