"""Whether a person would see an element, as far as the page itself tells. Linked style sheets are not fetched."""

import re
from collections.abc import Mapping

_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|top|text-indent|margin-left)\s*:\s*-(?:\d{4,}|999)|clip\s*:\s*rect\(\s*[01]\D"
    r"|color\s*:\s*transparent(?!.*background-clip))",
    re.IGNORECASE,
)
_NO_SIZE = re.compile(r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?\s*(?:[;!]|$)", re.IGNORECASE)
_NO_OPACITY = re.compile(r"(?<![\w-])opacity\s*:\s*0(?:\.0+)?\s*(?:[;!]|$)", re.IGNORECASE)
_FADES_IN = re.compile(r"transform|transition|animat|will-change|filter")
_FONT_SIZE = re.compile(r"(?<![\w-])font-size\s*:\s*(?:(0(?:\.0+)?[a-z%]*|1px)\s*(?:[;!]|$))?", re.IGNORECASE)
_SAME_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?)\s*:\s*([^;!]+)", re.IGNORECASE)
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl|\]):!?(?:block|flex|grid|inline|table|contents)|d-(?:sm|md|lg|xl)-(?!none)"
)
_HIDING_CLASSES = frozenset({
    "hidden", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text",
    "screen-reader-only",
})  # fmt: skip
_PANEL = re.compile(r"accordion|collaps|expand|tab-?(?:pane|content)|faq|spoiler", re.IGNORECASE)
# It starts at the colon and looks back, which scans a large sheet several times faster.
_DECLARATION = re.compile(
    r":(?:(?:(?<=display:)|(?<=display :)|(?<=visibility:))\s*(\w+)|(?:(?<=left:)|(?<=indent:))\s*-\d{4})"
)
_SIMPLE_SELECTOR = re.compile(r"(?:div|span|p)?([.#][\w-]+)")
_SELECTOR_NAME = re.compile(r"[.#][\w-]+")
_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_MAX_SHEET_CHARS = 1_000_000
_MAX_SELECTOR_CHARS = 1000


class Visibility:
    def __init__(self) -> None:
        self._hidden_classes = set(_HIDING_CLASSES)
        self._hidden_ids: set[str] = set()
        self._ever_shown: set[str] = set()
        self._controlled: set[str] = set()

    def hides(self, attributes: Mapping[str, str]) -> bool:
        if "aria-controls" in attributes:
            self._controlled.update(attributes["aria-controls"].split())
        if "hidden" in attributes or attributes.get("id") in self._hidden_ids:
            return True
        classes = attributes.get("class")
        if classes and not self._hidden_classes.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes):
            return True
        return "style" in attributes and _style_hides(attributes["style"][:2000], attributes)

    def is_folded(self, attributes: Mapping[str, str]) -> bool:
        """Whether a hidden element is one click away, like a tab or an accordion, or is streamed into view by React."""
        name = attributes.get("id", "")
        return bool(
            attributes.get("hidden") == "until-found"
            or attributes.get("role") == "tabpanel"
            or name in self._controlled
            or re.fullmatch(r"S:[0-9a-f]+", name)
            or _PANEL.search(f"{attributes.get('class', '')} {attributes.get('data-testid', '')}")
        )

    def unveil(self, attributes: Mapping[str, str]) -> None:
        """The rule that hid the whole page will be lifted, for the elements inside too."""
        self._show([f".{name}" for name in attributes.get("class", "").split()])

    def learn(self, sheet: str) -> None:
        """Take in a <style>. A class or id counts as hidden if a plain rule hides it and no rule ever shows it."""
        sheet = _COMMENT.sub("", sheet[:_MAX_SHEET_CHARS])
        depth = scanned = 0
        for declaration in _DECLARATION.finditer(sheet):
            at = declaration.start()
            depth += sheet.count("{", scanned, at) - sheet.count("}", scanned, at)
            opening, scanned = sheet.rfind("{", scanned, at), at
            if opening < 0:
                continue
            before = sheet[max(0, opening - _MAX_SELECTOR_CHARS) : opening]
            selectors = before[max(before.rfind("}"), before.rfind("{"), before.rfind(";")) + 1 :].split(",")
            if declaration[1] not in (None, "none", "hidden"):
                for selector in selectors:
                    self._show(_SELECTOR_NAME.findall(selector.rstrip().rpartition(" ")[2]))
            elif depth == 1:
                for selector in selectors:
                    if (simple := _SIMPLE_SELECTOR.fullmatch(selector.strip())) and simple[1] not in self._ever_shown:
                        self._names_like(simple[1]).add(simple[1][1:])

    def _show(self, selectors: list[str]) -> None:
        for selector in selectors:
            if selector[1:] not in _HIDING_CLASSES:
                self._ever_shown.add(selector)
                self._names_like(selector).discard(selector[1:])

    def _names_like(self, selector: str) -> set[str]:
        return self._hidden_ids if selector[0] == "#" else self._hidden_classes


def sets_unreadable_font(style: str) -> bool | None:
    """None if the style sets no size. Layouts set zero on a wrapper and a real size inside, so this is inherited."""
    size = _FONT_SIZE.search(style)
    return bool(size[1]) if size else None


def _style_hides(style: str, attributes: Mapping[str, str]) -> bool:
    if _HIDING.search(style) or ("overflow" in style and "padding" not in style and _NO_SIZE.search(style)):
        return True
    if _NO_OPACITY.search(style):
        is_animated = _FADES_IN.search(style) or any(name.startswith("data-") for name in attributes)
        return not is_animated
    if "background" in style:
        colours = {name.lower()[0]: value.strip().lower() for name, value in _SAME_COLOURS.findall(style)}
        return colours.get("c", "") == colours.get("b") not in ("inherit", "initial", "unset")
    return False
