"""An OpenDocument chart as a table. It keeps a copy of its values, in which each series names its cells."""

import re
from typing import Any

from scoutkit.reading.documents.office.archive import attribute
from scoutkit.reading.documents.office.charts import captioned
from scoutkit.reading.documents.office.pieces import Piece


def chart_pieces(chart: Any) -> list[Piece]:
    rows = [list(map(_value, row)) for row in chart.iter("{*}table-row")]
    title = _words(chart.find("{*}title"))
    others = [
        each for each in chart.iter("{*}title", "{*}subtitle", "{*}footer", "{*}data-label") if _words(each) != title
    ]
    series = list(chart.iter("{*}series"))
    if any(each.find("{*}domain") is not None for each in series):
        rows = _by_point(series, rows, chart) or rows
    return captioned(title, list(map(_words, others)), [rows])


def _words(element: Any) -> str:
    return "" if element is None else " ".join("".join(each.itertext()) for each in element.iterfind("{*}p"))


def _value(cell: Any) -> str:
    return "" if attribute(cell, "value") == "NaN" else _words(cell)


def _by_point(series: list[Any], rows: list[list[str]], chart: Any) -> list[list[str]]:
    """A scatter chart's domain is x. A bubble chart's are y and x, and its values are the sizes."""
    # In a spreadsheet, the first cell of each column of the copy says where the column came from.
    origins = {
        cell.findtext("{*}g/{*}desc"): [each[column] for each in rows[at : len(rows) if at else 1]]
        for at, row in enumerate(chart.iter("{*}table-row"))
        for column, cell in enumerate(row)
    }

    def values(address: str) -> list[str]:
        corners = re.findall(r"\$([A-Z])\$(\d+)", address) if address.startswith("local-table") else []
        if not corners:
            return origins.get(address, [])
        (left, top), (right, bottom) = corners[0], corners[-1]
        return [cell for row in rows[int(top) - 1 : int(bottom)] for cell in row[ord(left) - 65 : ord(right) - 64]]

    found: list[list[str]] = []
    domains: list[list[str]] = []
    for each in series:
        own = [values(attribute(domain, "cell-range-address")) for domain in each.iterfind("{*}domain")]
        domains = own + domains[len(own) :]
        name = " ".join(values(attribute(each, "label-cell-address")))
        points = zip(*reversed(domains), values(attribute(each, "values-cell-range-address")), strict=False)
        found += [[name, *point] for point in points if point[-1]]
    return [["Series", "x", "y", "Size"][: len(found[0])], *found] if found else []
