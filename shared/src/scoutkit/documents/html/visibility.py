"""Whether a person would see an element, as far as the page itself tells. Linked style sheets are not fetched."""

import re
from collections.abc import Mapping

from scoutkit.documents.html.styles import style_hides, without_comments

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
        if "class" in attributes and self.hides_classes(attributes["class"]):
            return True
        return "style" in attributes and style_hides(attributes["style"], may_fade_in="data-" in "".join(attributes))

    def hides_classes(self, classes: str) -> bool:
        return not self._hidden_classes.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)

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

    def hides_names(self, names: str) -> bool:
        """Whether a rule hides an element with these classes and `#`-marked ids."""
        classes, *ids = names.split(" #")
        return not self._hidden_ids.isdisjoint(ids) or self.hides_classes(classes)

    def learn(self, sheet: str) -> bool:
        """Take in a <style>, and say whether it hides anything new.

        A class or id counts as hidden if a plain rule hides it and no rule ever shows it.
        """
        known = len(self._hidden_classes) + len(self._hidden_ids)
        sheet = without_comments(sheet[:_MAX_SHEET_CHARS])
        depth = scanned = 0
        for declaration in _DECLARATION.finditer(sheet.lower() if sheet.isascii() else sheet):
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
        return len(self._hidden_classes) + len(self._hidden_ids) > known

    def _show(self, selectors: list[str]) -> None:
        for selector in selectors:
            if selector[1:] not in _HIDING_CLASSES:
                self._ever_shown.add(selector)
                self._names_like(selector).discard(selector[1:])

    def _names_like(self, selector: str) -> set[str]:
        return self._hidden_ids if selector[0] == "#" else self._hidden_classes
