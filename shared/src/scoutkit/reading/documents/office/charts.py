"""The values that a chart was drawn from, as a table."""

from html import escape
from typing import Any

from scoutkit.reading.documents.office.number_formats import shown_number
from scoutkit.reading.documents.office.pieces import Piece, table, wrapped

Points = dict[int, str]


def chart_pieces(chart: Any) -> list[Piece]:
    others = [*chart.iterfind(".//{*}plotArea//{*}title"), *chart.iter("{*}dLbl", "{*}dispUnitsLbl", "{*}trendlineLbl")]
    series = list(chart.iter("{*}ser"))
    scattered = [each for each in series if each.find("{*}yVal") is not None]
    grids = [*_by_category([each for each in series if each not in scattered]), _by_point(scattered), *_newer(chart)]
    pieces = captioned(_words(chart.find("{*}chart/{*}title")), list(map(_words, others)), grids)
    if all(len(rows) < 2 for rows in grids) and (cells := ", ".join(each.text or "" for each in chart.iter("{*}f"))):
        pieces.append(Piece(wrapped(escape(f"It is drawn from the cells {cells}."), "p")))
    return pieces


def captioned(title: str, labels: list[str], grids: list[list[list[str]]]) -> list[Piece]:
    lines = [f"Chart: {title}" if title else "Chart"]
    lines += [f"Axes and labels: {'; '.join(filter(None, labels))}"] * any(labels)
    tables = [table([(escape(cell), 1, 1) for cell in row] for row in rows) for rows in grids if len(rows) > 1]
    return [*(Piece(wrapped(escape(line), "p")) for line in lines), *tables]


def _words(element: Any) -> str:
    if element is None:
        return ""
    typed = ("".join(each.text or "" for each in line.iterfind("{*}r/{*}t")) for line in element.iter("{*}p"))
    return " ".join(filter(None, typed)) or " ".join(each.text or "" for each in element.iter("{*}v"))


def _name(series: Any) -> str:
    return _words(series.find("{*}tx"))


def _by_category(series: list[Any]) -> list[list[list[str]]]:
    """A column for each series. Those with other categories get a table of their own."""
    groups: dict[tuple[tuple[int, str], ...], list[Any]] = {}
    for each in series:
        groups.setdefault(tuple(_categories(each.find("{*}cat")).items()) or next(iter(groups), ()), []).append(each)
    grids = []
    for labels, members in groups.items():
        names, columns = dict(labels), [_points(each.find("{*}val")) for each in members]
        places = sorted({at for column in columns for at in column})
        rows = [[names.get(at, ""), *(column.get(at, "") for column in columns)] for at in places]
        grids.append([["", *map(_name, members)], *rows])
    return grids


def _by_point(series: list[Any]) -> list[list[str]]:
    """Each series of a scatter or bubble chart has its own x values."""
    has_sizes = any(each.find("{*}bubbleSize") is not None for each in series)
    rows = [["Series", "x", "y", "Size"][: 3 + has_sizes]]
    for each in series:
        xs, ys, sizes = (_points(each.find(f"{{*}}{name}")) for name in ("xVal", "yVal", "bubbleSize"))
        rows += [
            [_name(each), xs.get(at, "" if xs else str(at + 1)), y, sizes.get(at, "")][: 3 + has_sizes]
            for at, y in ys.items()
        ]
    return rows


def _newer(chart: Any) -> list[list[list[str]]]:
    """Waterfalls, treemaps and the other kinds that came with Office 2016."""
    names = {each.find("{*}dataId").get("val"): _name(each) for each in chart.iterfind(".//{*}series[{*}dataId]")}
    grids = []
    for data in chart.iterfind("{*}chartData/{*}data"):
        levels = [*reversed(data.findall("{*}strDim/{*}lvl")), *data.iterfind("{*}numDim/{*}lvl")]
        columns = [{int(point.get("idx")): point.text or "" for point in level} for level in levels]
        rows = [[column.get(at, "") for column in columns] for at in sorted({at for each in columns for at in each})]
        grids.append([[*[""] * (len(columns) - 1), names.get(data.get("id"), "")], *rows])
    return grids


def _categories(element: Any) -> Points:
    """The innermost level comes first. An outer label holds until the next one."""
    inner, *outer = [_points(each) for each in ([] if element is None else element.iter("{*}lvl"))] or [
        _points(element)
    ]
    for level in outer:
        label = ""
        for at in sorted(inner.keys() | level.keys()):
            label = level.get(at) or label
            inner[at] = f"{label} {inner.get(at, '')}".strip()
    return inner


def _points(values: Any) -> Points:
    if values is None:
        return {}
    code, points = values.findtext(".//{*}formatCode"), {}
    for point in values.iter("{*}pt"):
        text, own = point.findtext("{*}v") or "", point.get("formatCode", code)
        points[int(point.get("idx", 0))] = shown_number(text, own) if own else text
    return points
