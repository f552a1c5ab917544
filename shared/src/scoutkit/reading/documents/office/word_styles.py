"""What Word's styles and numbering make of a paragraph or a run of text."""

import re
from itertools import islice
from typing import Any, NamedTuple

from scoutkit.reading.documents.office.archive import attribute, name_of
from scoutkit.reading.documents.office.numbering import Counters, Level

_NUMBER_STYLES = {
    "bullet": "bullet", "none": "", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
    "decimalZero": "01",
}  # fmt: skip
_CODE_STYLE = re.compile(r"preformatted|\bcode\b|source ?(?:code|text)|verbatim", re.IGNORECASE)
_TAGS = {"b": "b", "i": "i", "strike": "s", "dstrike": "s", "superscript": "sup", "subscript": "sub"}
_OFF = ("0", "false", "off", "baseline")


class Look(NamedTuple):
    heading: int
    label: str
    depth: int
    is_code: bool


class Styles:
    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._lists = _by(numbering, "num", "numId")
        self._schemes = _by(numbering, "abstractNum", "abstractNumId")
        self._lineages: dict[str, list[Any]] = {}
        self._levels: dict[str, list[Level]] = {}
        self._counters = Counters()

    def paragraph(self, own: Any) -> Look:
        """It counts the paragraph if it is numbered, so ask once for each, in order."""
        lineage = self._lineage(value_of(own, "pStyle"))
        settings = [own, *(style.find("{*}pPr") for style in lineage)]
        names = [value_of(style, "name") for style in lineage]
        named = re.fullmatch(r"heading (\d)|title", names[0] if names else "", re.IGNORECASE)
        outline = _first(settings, "outlineLvl")
        heading = int(named[1] or 1) if named else int(outline) + 1 if outline.isdecimal() and int(outline) < 9 else 0
        depth = min(8, int(_first(settings, "numPr/{*}ilvl") or 0))
        label = self._label(_first(settings, "numPr/{*}numId"), depth)
        return Look(min(heading, 6), label, depth, any(map(_CODE_STYLE.search, names)))

    def run(self, own: Any) -> list[str] | None:
        """The HTML tags for a run, or None if it is hidden."""
        if own is None or not len(own):
            return []
        lineage = self._lineage(value_of(own, "rStyle"))
        settings = [*(style.find("{*}rPr") for style in reversed(lineage)), own]
        values = {name_of(each): attribute(each, "val") for group in settings if group is not None for each in group}
        is_on = {value if name == "vertAlign" else name for name, value in values.items() if value not in _OFF}
        if abs(rise := int(values["position"]) if values.get("position", "").lstrip("-").isdecimal() else 0) > 2:
            is_on.add("superscript" if rise > 0 else "subscript")
        if "vanish" in is_on:
            return None
        is_code = any(_CODE_STYLE.search(value_of(style, "name")) for style in lineage)
        return [tag for name, tag in _TAGS.items() if name in is_on] + ["code"] * is_code

    def _lineage(self, name: str) -> list[Any]:
        if name not in self._lineages:
            lineage = self._lineages[name] = []
            style = self._styles.get(name)
            while style is not None and len(lineage) < 20:
                lineage.append(style)
                style = self._styles.get(value_of(style, "basedOn"))
        return self._lineages[name]

    def _label(self, list_id: str, depth: int) -> str:
        """Lists of one scheme go on from each other, unless one says where it starts."""
        if (own := self._lists.get(list_id)) is None:
            return ""
        scheme = value_of(own, "abstractNumId")
        if list_id not in self._levels:
            levels = _by(self._schemes.get(scheme), "lvl", "ilvl") | _by(own, "lvlOverride/{*}lvl", "ilvl")
            self._levels[list_id] = [_level(levels.get(str(at))) for at in range(9)]
            for override in islice(own.iterfind("{*}lvlOverride"), 9):
                if start := value_of(override, "startOverride"):
                    self._counters.restart(scheme, int(attribute(override, "ilvl") or 0), int(start))
        return self._counters.label(scheme, self._levels[list_id], depth)


def value_of(parent: Any, name: str, missing: str = "") -> str:
    """A child's `val`. A child without one is a switch that is on."""
    child = None if parent is None else parent.find(f"{{*}}{name}")
    return missing if child is None else attribute(child, "val") or ("1" if not child.attrib else "")


def _first(settings: list[Any], name: str) -> str:
    return next(filter(None, (value_of(each, name) for each in settings)), "")


def _by(root: Any, name: str, key: str) -> dict[str, Any]:
    return {} if root is None else {attribute(each, key): each for each in root.iterfind(f"{{*}}{name}")}


def _level(element: Any) -> Level:
    if element is None:
        return Level()
    return Level(
        _NUMBER_STYLES.get(value_of(element, "numFmt"), "1"),
        value_of(element, "lvlText"),
        int(value_of(element, "start") or 1),
    )
