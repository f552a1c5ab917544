"""Equations and charts, which Word and PowerPoint store alike."""

from html import escape
from typing import Any

from scoutkit.reading.documents.office.archive import attribute, name_of
from scoutkit.reading.documents.office.number_formats import shown_number
from scoutkit.reading.documents.office.pieces import Piece, table, wrapped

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


def chart_pieces(chart: Any) -> list[Piece]:
    """The values that a chart was drawn from, as a table with a column for each series."""
    title = "".join(each.text or "" for each in chart.iterfind("{*}chart/{*}title//{*}t"))
    series = list(chart.iter("{*}ser"))
    columns = [_points(each, "val", "yVal") for each in series]
    labels = {at: label for each in series for at, label in _points(each, "cat", "xVal").items()}
    rows = [["", *(each.findtext("{*}tx//{*}v") or "" for each in series)]]
    rows += [
        [labels.get(at, ""), *(column.get(at, "") for column in columns)]
        for at in sorted({at for each in columns for at in each})
    ]
    return [
        Piece(wrapped(escape(f"Chart: {title}" if title else "Chart"), "p")),
        table([(escape(cell), 1, 1) for cell in row] for row in rows),
    ]


def diagram_pieces(diagram: Any) -> list[Piece]:
    """The words of a SmartArt diagram, as a list."""
    lines = ("".join(each.text or "" for each in paragraph.iter("{*}t")) for paragraph in diagram.iter("{*}p"))
    return [Piece(escape(line), "ul") for line in lines if line.strip()]


def _points(series: Any, *names: str) -> dict[int, str]:
    points = {}
    for values in (each for name in names for each in series.iterfind(f"{{*}}{name}")):
        code = values.findtext(".//{*}formatCode")
        for point in values.iter("{*}pt"):
            text = point.findtext("{*}v") or ""
            points[int(point.get("idx", 0))] = shown_number(text, code) if code else text
    return points


def _setting(element: Any, name: str, usual: str) -> str:
    found = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
    return usual if found is None else attribute(found, "val")
