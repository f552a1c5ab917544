"""What Word's styles and numbering make of a paragraph or a run of text."""

import re
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from scoutkit.reading.documents.office.archive import attribute, name_of
from scoutkit.reading.documents.office.numbering import Counters, Level, item
from scoutkit.reading.documents.office.pieces import Font, Piece, wrapped

_NUMBER_STYLES = {
    "bullet": "bullet", "none": "", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I",
    "decimalZero": "01",
}  # fmt: skip
_CODE_STYLE = re.compile(r"preformatted|\bcode\b|source ?(?:code|text)|verbatim", re.IGNORECASE)
_OF_PARAGRAPHS = ("rFonts", "strike", "dstrike", "vanish")
_OFF = ("0", "false", "off", "baseline")


class Look(NamedTuple):
    """How a paragraph looks."""

    heading: int = 0
    label: str = ""
    depth: int = 0
    is_code: bool = False

    def piece(self, html: str) -> Piece:
        if self.heading:
            text = f"{escape(self.label.strip('•'))} {html}" if html.strip() else ""
            return Piece(wrapped(text, f"h{min(self.heading, 6)}"))
        if self.label:
            return item(html, self.label, self.depth)
        return Piece(html, "pre") if self.is_code else Piece(wrapped(html, "p"))


class Styles:
    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by(styles, "style", "styleId")
        self._lists = _by(numbering, "num", "numId")
        self._schemes = _by(numbering, "abstractNum", "abstractNumId")
        self._lineages: dict[str, list[Any]] = {}
        self._levels: dict[str, list[Level]] = {}
        self._fonts: dict[object, Font] = {}
        self._counters = Counters()

    def paragraph(self, own: Any) -> Look:
        """It counts the paragraph if it is numbered, so ask once for each, in order."""
        lineage = self._lineage(value_of(own, "pStyle"))
        settings = [own, *(style.find("{*}pPr") for style in lineage)]
        names = [value_of(style, "name") for style in lineage]
        outline = _first(settings, "outlineLvl")
        heading = heading_level(names[0] if names else "", int(outline) if outline.isdecimal() else 9)
        depth = min(8, int(_first(settings, "numPr/{*}ilvl") or 0))
        label = self._label(_first(settings, "numPr/{*}numId"), depth)
        return Look(heading, label, depth, any(map(is_code_style, names)))

    def run(self, own: Any, paragraph_style: str) -> Font:
        """A paragraph's style may hide or strike its text. Its bold and italics are no emphasis."""
        values = {} if own is None else _settings(own)
        key = paragraph_style, *values.items()
        if key not in self._fonts:
            inherited = self._inherited(paragraph_style)
            lineage = self._lineage(values.get("rStyle", ""))
            values = {name: inherited[name] for name in _OF_PARAGRAPHS if name in inherited} | (
                self._inherited(values.get("rStyle", "")) | values
            )
            is_on = {name for name, value in values.items() if value not in _OFF}
            shift = int(values["position"]) if values.get("position", "").lstrip("-").isdecimal() else 0
            self._fonts[key] = Font(
                values.get("rFonts", ""),
                {"superscript": 1, "subscript": -1}.get(values.get("vertAlign", ""), shift * (abs(shift) > 2)),
                is_struck=bool(is_on & {"strike", "dstrike"}),
                is_bold="b" in is_on,
                is_italic="i" in is_on,
                is_code=any(is_code_style(value_of(style, "name")) for style in lineage),
                is_hidden="vanish" in is_on,
            )
        return self._fonts[key]

    def _inherited(self, style: str) -> dict[str, str]:
        groups = (group for each in reversed(self._lineage(style)) for group in each.iterfind("{*}rPr"))
        return {name: value for group in groups for name, value in _settings(group).items()}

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


def heading_level(style_name: str, outline_level: int) -> int:
    named = re.fullmatch(r"heading (\d)|title", style_name, re.IGNORECASE)
    return int(named[1] or 1) if named else outline_level + 1 if 0 <= outline_level < 9 else 0


def is_code_style(name: str) -> bool:
    return bool(_CODE_STYLE.search(name))


def _settings(group: Any) -> dict[str, str]:
    named = ((name_of(each), each) for each in group)
    settings = {name: attribute(each, "ascii" if name == "rFonts" else "val") for name, each in named}
    return {name: value for name, value in settings.items() if value or name != "rFonts"}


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
