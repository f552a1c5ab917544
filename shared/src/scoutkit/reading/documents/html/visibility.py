"""Whether a person would see an element, as far as the page itself tells. Linked style sheets are not fetched."""

import re
from collections.abc import Mapping

from scoutkit.reading.documents.html.style_sheets import StyleSheets, selector_names
from scoutkit.reading.documents.html.styles import style_hides
from scoutkit.reading.documents.html.tree import Element

_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl|\]):!?(?:block|flex|grid|inline|table|contents)|d-(?:sm|md|lg|xl)-(?!none)"
)
_HIDING_CLASSES = frozenset({
    "hidden", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text",
    "screen-reader-only",
})  # fmt: skip
_PANEL = re.compile(r"accordion|collaps|expand|tab-?(?:pane|content)|tabbed-block|faq|spoiler", re.IGNORECASE)


class Visibility:
    def __init__(self) -> None:
        self.sheets = StyleSheets()
        self._controlled: set[str] = set()

    def look(self, tag: str, attributes: Mapping[str, str], parent: Element) -> tuple[bool, int]:
        """Whether an element is hidden, and the flags that style sheets give it."""
        if "aria-controls" in attributes:
            self._controlled.update(attributes["aria-controls"].split())
        classes = attributes.get("class", "")
        is_hidden, flags = self.sheets.look(tag, _names(attributes), parent) if self.sheets.rules else (False, 0)
        if is_hidden or not _HIDING_CLASSES.isdisjoint(classes.split()):
            is_hidden = not _SHOWN_WHEN_WIDE.search(classes)
        if "style" in attributes and not is_hidden:
            is_hidden = style_hides(attributes["style"], may_fade_in="data-" in "".join(attributes))
        return is_hidden or "hidden" in attributes or "popover" in attributes, flags

    def may_hide(self, classes: str) -> bool:
        """False if no rule can apply to these classes, whatever the element."""
        return any(name in _HIDING_CLASSES or f".{name}" in self.sheets.rules for name in classes.split())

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

    def reveal(self, attributes: Mapping[str, str]) -> None:
        """The rule that hid the whole page will be lifted, for the elements inside too."""
        self.sheets.forget(_names(attributes))

    def missed(self, element: Element) -> bool:
        """Whether a rule that came after this element applies to it."""
        if not element.names or element.tag in ("html", "body") or _SHOWN_WHEN_WIDE.search(element.names):
            return False
        is_hidden, flags = self.sheets.look(element.tag, selector_names(element.names), element.parent)
        return is_hidden or bool(flags & ~element.flags)


def _names(attributes: Mapping[str, str]) -> set[str]:
    names = {f".{name}" for name in attributes.get("class", "").split()}
    return names | {f"#{attributes['id']}"} if "id" in attributes else names
