"""Whether some CSS declarations keep text from being read."""

import re

_END = r"\s*(?:[;!]|$)"
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|right|top|text-indent|margin-left)\s*:\s*-(?:\d{4,}|999)"
    r"|clip\s*:\s*rect\(\s*[01]\D|clip-path\s*:\s*(?:inset\(\s*(?:50|100)%\s*\)|circle\(\s*0(?:px|%)?\s*\))"
    r"|transform\s*:\s*scale\(\s*0\s*\)(?!.*(?:transition|animat))"
    r"|color\s*:\s*(?:transparent|(?:rgb|hsl)a\((?:[^,()]*,){3}\s*0\s*\))(?!.*background-clip))"
)
_NO_SIZE = re.compile(rf"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?{_END}")
_NO_OPACITY = re.compile(rf"(?<![\w-])opacity\s*:\s*(?:0|0?\.0[0-2]?\d*){_END}")
_FADES_IN = re.compile(r"transform|transition|animat|will-change|filter")
_FONT_SIZE = re.compile(rf"(?<![\w-])font-size\s*:\s*(?:(0(?:\.0+)?[a-z%]*|(?:[01]?\.\d+|[12])p[xt]){_END})?", re.I)
_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?)\s*:\s*([^;!]+)")
_COLOUR_NAMES = {"white": "#ffffff", "black": "#000000", "rgb(255,255,255)": "#ffffff", "rgb(0,0,0)": "#000000"}
_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_MAX_STYLE_CHARS = 2000


def without_comments(css: str) -> str:
    return _COMMENT.sub("", css) if "/*" in css else css


def style_hides(style: str, *, may_fade_in: bool) -> bool:
    """`may_fade_in` says that a script could be about to animate the element into view."""
    style = without_comments(style[:_MAX_STYLE_CHARS]).lower()
    if _HIDING.search(style) or ("overflow" in style and "padding" not in style and _NO_SIZE.search(style)):
        return True
    if "opacity" in style and _NO_OPACITY.search(style):
        return not (may_fade_in or _FADES_IN.search(style))
    if "background" in style:
        colours = {name[0]: _colour(value) for name, value in _COLOURS.findall(style)}
        return colours.get("c", "") == colours.get("b") not in ("inherit", "initial", "unset")
    return False


def sets_unreadable_font(style: str) -> bool | None:
    """None if the style sets no size. Layouts set zero on a wrapper and a real size inside, so this is inherited."""
    size = _FONT_SIZE.search(style)
    return bool(size[1]) if size else None


def _colour(value: str) -> str:
    value = "".join(value.split())
    if len(value) == 4 and value[0] == "#":
        return "#" + "".join([digit * 2 for digit in value[1:]])
    return _COLOUR_NAMES.get(value, value)
