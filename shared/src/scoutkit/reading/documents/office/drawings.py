"""Equations, charts and diagrams, which Word, Excel and PowerPoint store alike."""

from html import escape
from typing import Any

from scoutkit.reading.documents.office.archive import attribute, link_id, name_of
from scoutkit.reading.documents.office.charts import chart_pieces
from scoutkit.reading.documents.office.package import Part
from scoutkit.reading.documents.office.pieces import Piece, wrapped

_SHAPES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}} {e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "func": "{fName} {e}",
    "bar": r"\overline{{{e}}}",
    "acc": "{e}{accent}",
}
_OPERANDS = ("num", "den", "e", "sub", "sup", "deg", "lim", "fName")


def equation_tex(element: Any) -> str:
    """Office's own maths markup as TeX."""
    name = name_of(element)
    if name == "t":
        return str(element.text or "")
    if name.endswith("Pr") or name == "del":
        return ""
    parts = [(name_of(child), equation_tex(child)) for child in element]
    rows = [text for kind, text in parts if kind in ("e", "mr")]
    if name in _SHAPES:
        sign = _setting(element, "chr", "")
        tex = _SHAPES[name].format(
            **dict.fromkeys(_OPERANDS, "") | dict(parts), sign=sign or "∫", accent=sign or "\u0302"
        )
        return tex.replace(r"\sqrt[]", r"\sqrt").replace("_{}", "").replace("^{}", "")
    if name == "d":
        return (
            _setting(element, "begChr", "(")
            + _setting(element, "sepChr", "|").join(rows)
            + _setting(element, "endChr", ")")
        )
    if name in ("m", "eqArr"):
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    return " & ".join(rows) if name == "mr" else "".join(text for _, text in parts)


def graphic_pieces(reference: Any, holder: Part) -> list[Piece]:
    """A chart, or the words of a SmartArt diagram as a list."""
    if not (part := holder.target(attribute(reference, "dm") or link_id(reference))):
        return []
    if name_of(reference) == "chart":
        boxes = [line for each in part.related("chartUserShapes") for line in _lines(each.root)]
        return chart_pieces(part.root) + [Piece(wrapped(line, "p")) for line in boxes]
    return [Piece(line, "ul") for line in _lines(part.root)]


def _lines(root: Any) -> list[str]:
    lines = ("".join(each.text or " " for each in line.iter("{*}t", "{*}br")) for line in root.iter("{*}p"))
    return [escape(line) for line in lines if line.strip()]


def _setting(element: Any, name: str, usual: str) -> str:
    found = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
    return usual if found is None else attribute(found, "val")
