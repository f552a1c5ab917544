"""What some CSS declarations do to text: hide it, strike it, raise it or keep its spaces."""

import re

from scoutkit.reading.documents.html.tree import CODE, PRE, SPACED, STRUCK, SUB, SUP, UNWRAPPED

_END = r"\s*(?:[;!]|$)"
_FAR = r"(?:\d{4,}|999|\d{3}(?:\.\d+)?(?:r?em|v[wh]))"
# Each group is named after the property that would show the element again.
_HIDING = re.compile(
    r"(?<![\w-])(?:(?P<display>display\s*:\s*none)|(?P<visibility>(?:content-)?visibility\s*:\s*(?:hidden|collapse))"
    rf"|(?P<place>(?:left|right|top|bottom|text-indent|margin-(?:left|top))\s*:\s*-{_FAR}"
    rf"|(?:transform\s*:[^;]*translate(?:[xy]|3d)?\(|translate\s*:)(?:[^;)]*[, ])?\s*-{_FAR}"
    r"|clip\s*:\s*rect\(\s*[01]\D|clip-path\s*:\s*(?:inset\(\s*(?:50|100)%\s*\)|circle\(\s*0(?:px|%)?\s*\))"
    r"|(?:transform\s*:\s*scale[xy]?\(\s*0\s*\)|scale\s*:\s*0(?![.\d]))(?!.*(?:transition|animat))))"
)
_NO_COLOUR = re.compile(
    r"(?<![\w-])(?:-webkit-text-fill-)?color\s*:\s*"
    rf"(?:transparent|#[0-9a-f]{{6}}00|#[0-9a-f]{{3}}0{_END}|(?:rgb|hsl)a?\((?:(?:[^,()]*,){{3}}|[^/()]*/)\s*0(?:\.0+)?%?\s*\))"
)
_NO_SIZE = re.compile(rf"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?{_END}")
_NO_OPACITY = re.compile(rf"(?<![\w-])(?:opacity\s*:\s*(?:0|[0-2]%|0?\.0[0-2]?\d*){_END}|filter\s*:\s*opacity\(0%?\))")
_FADES_IN = re.compile(r"transform|transition|animat|will-change|blur")
_SHOWING = re.compile(r"(?<![\w-])(display|visibility|opacity)\s*:\s*(?![\s0]|none|hidden|collapse)")
_FONT_SIZE = re.compile(
    r"(?<![\w-])font(?:-size)?\s*:\s*(?:(0(?:\.0+)?[a-z%]*|(?:[01]?\.\d+|[12])p[xt])\s*(?:[;!/ ]|$))?", re.IGNORECASE
)
_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?)\s*:\s*([^;!]+)")
_COLOUR_NAMES = {"white": "#ffffff", "black": "#000000", "rgb(255,255,255)": "#ffffff", "rgb(0,0,0)": "#000000"}
_MEANING = re.compile(
    r"text-decoration(?:-line)?\s*:[^;]*(line-through)|vertical-align\s*:\s*(super|sub)\b"
    r"|white-space(?:-collapse)?\s*:\s*(pre-wrap|pre-line|preserve|break-spaces|pre)"
)
_MEANING_FLAGS = {"line-through": STRUCK, "super": SUP, "sub": SUB, "pre": SPACED | UNWRAPPED}
# Word processors export raised and lowered text as a smaller font that is shifted by a part of its size.
_SHIFT = re.compile(r"(?<![\w-])(top|bottom|vertical-align)\s*:\s*(-?)(?:0?\.[1-7]\d*em|[1-7]\d%)")
# A size in points cannot be compared with the text around it, but such an export also resets the alignment.
_SMALLER = re.compile(r"font-size\s*:\s*(?:0?\.[4-8]\d*em|[4-8]\d%|smaller)|vertical-align\s*:\s*baseline")
_MONOSPACE = re.compile(r"monospace|courier|consolas|menlo")
_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_MAX_STYLE_CHARS = 2000


def without_comments(css: str) -> str:
    return _COMMENT.sub("", css) if "/*" in css else css


def style_hides(style: str, *, may_fade_in: bool) -> bool:
    """`may_fade_in` says that a script could be about to animate the element into view."""
    means = hiding_means(without_comments(style[:_MAX_STYLE_CHARS]).lower())
    return bool(means) and not (may_fade_in and means == "opacity")


def hiding_means(style: str) -> str:
    """How these lower-case declarations hide an element, or nothing if they do not."""
    if found := _HIDING.search(style):
        return found.lastgroup or ""
    if "overflow" in style and "padding" not in style and "transition" not in style and _NO_SIZE.search(style):
        return "size"
    if "opacity" in style and _NO_OPACITY.search(style) and not _FADES_IN.search(style):
        return "opacity"
    if "color" in style and "background-clip" not in style:
        colours = {name[0]: _colour(value) for name, value in _COLOURS.findall(style)}
        is_same = colours.get("c", "") == colours.get("b") not in ("inherit", "initial", "unset")
        return "colour" if is_same or _NO_COLOUR.search(style) else ""
    return ""


def showing_means(style: str) -> list[str]:
    return _SHOWING.findall(style)


def style_flags(style: str) -> int:
    """The element flags that these lower-case declarations stand for."""
    flags = 0
    for groups in _MEANING.findall(style):
        flags |= _MEANING_FLAGS.get("".join(groups), SPACED)
    if "font-size" in style and _SMALLER.search(style) and (shift := _SHIFT.search(style)) and "absolute" not in style:
        flags |= SUP if (shift[1] == "top") == bool(shift[2]) else SUB
    return flags | PRE | CODE if flags & UNWRAPPED and _MONOSPACE.search(style) else flags


def sets_unreadable_font(style: str) -> bool | None:
    """None if the style sets no size. Layouts set zero on a wrapper and a real size inside, so this is inherited."""
    size = _FONT_SIZE.search(style)
    return bool(size[1]) if size else None


def _colour(value: str) -> str:
    value = "".join(value.split())
    if len(value) == 4 and value[0] == "#":
        return "#" + "".join([digit * 2 for digit in value[1:]])
    return _COLOUR_NAMES.get(value, value)
