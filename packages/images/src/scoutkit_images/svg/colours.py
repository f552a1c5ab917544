"""Rewrites colours as `rgba()`, since resvg paints those of CSS Color 4 and 5 black. Figma and Tailwind write them."""

import re
from functools import cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

if TYPE_CHECKING:
    from coloraide import Color

_PAINTED = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color")
_DECLARATION = re.compile(rf"(?i)(?<![\w.#-])((?:{'|'.join(_PAINTED)})\s*:)([^;{{}}!]+)(?=[;}}!]|$)")
_SHADOW_COLOUR = re.compile(r"(?i)(?<![\w-])(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^(),]{1,120}\)")
_DRAWN_AS_IT_IS = re.compile(
    r"#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})(?: icc-color.*)?|url\(.*|rgb\(\d+, ?\d+, ?\d+\)"
    r"|none|inherit|transparent|black|white|context-fill|context-stroke|"
)
_MIX = re.compile(r"(?is)color-mix\(\s*(?:in\s+([\w-]+)(?:\s+(\w+)\s+hue)?\s*,)?(.*)\)")
_SHARE = re.compile(r"^([\d.]+)%\s+|\s+([\d.]+)%$")
_SPACES = {"xyz": "xyz-d65"}


def simplify_colours(root: Element) -> list[str]:
    """Gives the colours that could not be rewritten."""
    unknown: dict[str, None] = {}

    def simplified(written: str) -> str:
        value = re.sub(r"/\*.*?\*/", "", written).strip()
        if _DRAWN_AS_IT_IS.fullmatch(value):
            return value
        if value.lower() in ("currentcolor", "none"):
            return value.lower().replace("color", "Color")
        if not (rgba := _as_rgba(value)):
            unknown[value] = None
        return rgba or written

    def in_style(style: str) -> str:
        style = _DECLARATION.sub(lambda found: found[1] + simplified(found[2]), style)
        return _SHADOW_COLOUR.sub(lambda found: simplified(found[0]), style)

    for element in root.iter():
        if element.tag == "style" and element.text:
            element.text = in_style(element.text)
        for key, value in element.items():
            if key in ("style", "filter"):
                element.set(key, in_style(value))
            elif key in _PAINTED and not element.tag.startswith(("animate", "set")):  # There `fill` is no colour.
                element.set(key, simplified(value))
    return list(unknown)


@cache
def _as_rgba(value: str) -> str:
    try:
        colour = _parsed(value).convert("srgb").clip()
        red, green, blue = (round(255 * each) for each in colour.coords(nans=False))
    except (ValueError, LookupError, ArithmeticError, RecursionError):
        return ""
    return f"rgba({red},{green},{blue},{colour.alpha(nans=False):.4f})"


def _parsed(value: str) -> "Color":
    from coloraide import Color

    if not (mix := _MIX.fullmatch(value)):
        return Color(value)
    first, second = _arguments(mix[3])
    one, other = (float(found[1] or found[2]) if (found := _SHARE.search(each)) else None for each in (first, second))
    one = one if one is not None else 50 if other is None else 100 - other
    other = 100 - one if other is None else other
    space = (mix[1] or "oklab").lower()
    mixed = _parsed(_SHARE.sub("", first)).mix(
        _parsed(_SHARE.sub("", second)),
        other / (one + other),
        space=_SPACES.get(space, space),
        hue=mix[2] or "shorter",
        powerless=True,
    )
    # Shares that add up to less than 100% leave the rest transparent.
    return mixed.set("alpha", mixed.alpha(nans=False) * min(1, (one + other) / 100))


def _arguments(text: str) -> list[str]:
    arguments, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += letter
    return [each.strip() for each in arguments]
