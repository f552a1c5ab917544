"""What OpenDocument's styles make of a run of text, a paragraph or a list."""

import re
from typing import Any

from scoutkit.reading.documents.office.archive import attribute, name_of
from scoutkit.reading.documents.office.numbering import Level
from scoutkit.reading.documents.office.pieces import Font

_HEADING = re.compile(r"\bHeading_20_([1-6])\b")

Settings = dict[str, str]


class Styles:
    def __init__(self, roots: list[Any]) -> None:
        def by_name(tag: str) -> dict[str, Any]:
            return {attribute(each, "name"): each for root in roots for each in root.iter(f"{{*}}{tag}")}

        self.lists = {name: _levels(each) for name, each in by_name("list-style").items()}
        self.outline = next(map(_levels, by_name("outline-style").values()), [])
        self._styles = by_name("style")
        self._families = {
            name: attribute(each, "font-family").strip("'") for name, each in by_name("font-face").items()
        }
        self._fonts: dict[tuple[str, Font], Font] = {}

    def font(self, name: str, outer: Font) -> Font:
        """A style changes the font around it only in what it names."""
        if (name, outer) not in self._fonts:
            look = self.settings(name, "text-properties")
            position = look.get("text-position", "0").partition(" ")[0].rstrip("%")
            rise = {"super": 1, "sub": -1}.get(position) or float(position or 0)
            changes: dict[str, dict[str, Any]] = {
                "font-family": {"name": look.get("font-family", "").strip("'")},
                "font-name": {"name": self._families.get(look.get("font-name", ""), look.get("font-name"))},
                "text-position": {"rise": rise},
                "text-line-through-style": {"is_struck": look.get("text-line-through-style") != "none"},
                "text-line-through-type": {"is_struck": look.get("text-line-through-type") != "none"},
                "font-weight": {"is_bold": look.get("font-weight") == "bold"},
                "font-style": {"is_italic": look.get("font-style") == "italic"},
                "display": {"is_hidden": look.get("display") == "none"},
            }
            is_code = any(each.startswith(("Preformatted", "Source_20_Text")) for each in self._lineage(name))
            own = {field: value for key, change in changes.items() if key in look for field, value in change.items()}
            self._fonts[name, outer] = outer._replace(**own, is_code=is_code or outer.is_code)
        return self._fonts[name, outer]

    def heading(self, name: str) -> str:
        """A paragraph in a heading's style looks like one, though it is not in the outline."""
        found = _HEADING.search(" ".join(self._lineage(name)[:2]))
        return f"h{found[1]}" if found else ""

    def settings(self, name: str, group: str) -> Settings:
        styles = (self._styles[each] for each in reversed(self._lineage(name)[:-1]))
        pairs = (pair for style in styles for each in style.iterfind(f"{{*}}{group}") for pair in each.items())
        return {key.rpartition("}")[2]: value for key, value in pairs}

    def _lineage(self, name: str) -> list[str]:
        names = [name]
        while names[-1] in self._styles and len(names) < 20:
            names.append(attribute(self._styles[names[-1]], "parent-style-name"))
        return names


def count(element: Any, name: str) -> int:
    return max(1, int(attribute(element, name) or 1))


def _levels(style: Any) -> list[Level]:
    levels = []
    for depth, each in enumerate(style, 1):
        shown = range(max(1, depth - count(each, "display-levels") + 1), depth + 1)
        pattern = attribute(each, "num-prefix") + ".".join(f"%{at}" for at in shown) + attribute(each, "num-suffix")
        kind = attribute(each, "num-format")
        if name_of(each).endswith(("bullet", "image")):
            levels.append(Level())
        else:
            levels.append(
                Level(
                    kind if kind in ("a", "A", "i", "I", "") else "1",
                    pattern if kind else "",
                    int(attribute(each, "start-value") or 1),
                )
            )
    return levels
