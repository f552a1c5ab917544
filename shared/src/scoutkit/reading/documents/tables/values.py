"""Numbers and dates as people write them. A whole column decides what 1,234 and 01/02/2025 mean."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

Value = str | int | float  # An empty cell is "".

_SHARE_OF_A_TYPE = 0.6
_UNIT = r"(?:[A-Z]{0,2}[$€£¥￥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč|元|円|%)"
_NUMBER = re.compile(rf"([-−–+(]?)\s*({_UNIT}?)\s*([-−(]?)([\d.,][\d.,'’\s]*?)([eE][-+]\d\d?)?\s*({_UNIT}?)\s*([-)]?)")
_DIGITS = {
    mark: re.compile(rf"(?:[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}}|\d*)(?:[{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_IDENTIFIER = re.compile(r"[0０]\d+|\d{16,}|\+\d[\d ]{7,}")
_NOTHING = re.compile(r"[-–—?.]*|n[/.]?a\.?|null|none|nan|tb[cd]|#.*", re.IGNORECASE)
_TIME = r"(?:[T, ]+(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)(?P<zone>Z|[-+]\d\d:\d\d)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?{_TIME}")
_YEAR_LAST = re.compile(rf"(?!\d\.\d\d?\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,9})\.?"
_WORDED = [
    re.compile(rf"(?:[A-Za-z]+,? )?{first}[- /]{second},?[- /](?P<year>\d{{4}}|\d\d){_TIME}")
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
# How each month's name begins in English, German, French, Spanish and Italian.
_MONTHS = (
    "jan|ene|gen f[eé][bv] m[aä]r a[pbv]r ma[yig] jun|juin|giu jul|juil|lug aug|ao|ago se[pt] o[ckt]t nov d[eéi][cz]"
)


@dataclass
class Reading:
    """How a column's cells become values. `read` gives None for a cell that is not of its kind."""

    kind: str
    read: Callable[[Value], Value | None] | None = None  # With none, SQLite's own conversion is right.
    doubts: list[str] = field(default_factory=list)


def reading_of(cells: Collection[Value], decimal_mark: str) -> Reading:
    """For a column with these different cells. `decimal_mark` is the sheet's, for a column that leaves it open."""
    filled = [cell for cell in cells if not is_nothing(cell)]
    texts = [cell.strip() for cell in filled if isinstance(cell, str)]
    if filled and not any(map(_IDENTIFIER.fullmatch, texts)):
        for choose in (_numbers, _dates):
            reading = choose(texts, decimal_mark)
            assert reading.read
            if sum(reading.read(cell) is not None for cell in filled) >= _SHARE_OF_A_TYPE * len(filled):
                return reading
    return Reading("text")


def is_nothing(cell: Value) -> bool:
    """Whether it is empty, or only says that there is no value."""
    return isinstance(cell, str) and bool(_NOTHING.fullmatch(cell.strip()))


def decimal_marks(texts: Iterable[str]) -> Counter[str]:
    """How many numbers can be read with only one of the two marks. Under "" are those that the mark would change."""
    marks: Counter[str] = Counter()
    for text in texts:
        if (point := _number(text, ".")) != (comma := _number(text, ",")):
            marks["," if point is None else "." if comma is None else ""] += 1
    return marks


def written(value: object) -> str:
    """A number has the 15 digits that a spreadsheet keeps."""
    if isinstance(value, float):
        return format(Decimal(f"{value + 0:.15g}"), "f" if 1e-9 < abs(value) < 1e21 else "g")
    return "" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def _numbers(texts: list[str], sheets_mark: str) -> Reading:
    marks, doubts = decimal_marks(texts), []
    mark = max(sheets_mark + ".,", key=marks.__getitem__)
    other, name = (",", "point") if mark == "." else (".", "comma")
    if marks[""] and bool(marks["."]) == bool(marks[","]):
        example = next(text for text in texts if decimal_marks([text])[""])
        doubts.append(f"{example} could be read two ways, and was read with a decimal {name}")
    units = {found[2] or found[6] for found in map(_NUMBER.fullmatch, texts) if found} - {""}
    if len(units) > 1:
        doubts.append(f"it mixes {', '.join(sorted(units))}, and nothing was converted")
    elif "%" in units:
        doubts.append("percentages are fractions, so 5% is 0.05")

    def read(cell: Value) -> Value | None:
        if not isinstance(cell, str):
            return cell
        number = _number(cell.strip(), mark)
        return _number(cell.strip(), other) if number is None else number

    return Reading("number", read, doubts)


def _number(text: str, mark: str) -> float | None:
    if not (found := _NUMBER.fullmatch(text if text.isascii() else text.translate(_FULL_WIDTH))) or not _DIGITS[
        mark
    ].fullmatch(found[4]):
        return None
    signs = (found[1] + found[3] + found[7]).removeprefix("+")
    if signs not in ("", "-", "−", "–", "()"):
        return None
    number = Decimal(re.sub(rf"[^\d{mark}]", "", found[4]).replace(",", ".") + (found[5] or ""))
    return float((-number if signs else number) / (100 if "%" in (found[2], found[6]) else 1))


def _dates(texts: list[str], decimal_mark: str) -> Reading:
    open_ones = [found for found in map(_YEAR_LAST.fullmatch, texts) if found and found[2] != "."]
    by_day, by_month = (any(int(found[at]) > 12 for found in open_ones) for at in (1, 3))
    is_day_first = by_day if by_day != by_month else decimal_mark == ","
    example = next((found[0] for found in open_ones if 12 >= int(found[1]) != int(found[3]) <= 12), "")
    doubt = f"{example} could be read two ways, and was read with the {'day' if is_day_first else 'month'} first"
    doubts = [doubt] if example and by_day == by_month else []
    return Reading("date", lambda cell: _date(str(cell).strip(), is_day_first=is_day_first), doubts)


def _date(text: str, *, is_day_first: bool) -> str | None:
    """As SQLite writes dates, which sort and compare as text."""
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, found.group(1, 2, 3))
    elif found := _YEAR_LAST.fullmatch(text):
        day, month, year = map(int, found.group(1, 3, 4))
        if month > 12 or (day <= 12 and not is_day_first and found[2] != "."):
            day, month = month, day
    elif found := _WORDED[0].fullmatch(text) or _WORDED[1].fullmatch(text):
        fitting = (at for at, start in enumerate(_MONTHS.split(), 1) if re.match(start, found["month"].lower()))
        year, month, day = int(found["year"]), next(fitting, 0), int(found["day"])
    else:
        return None
    time = (found["time"] or "0:0").lower()
    hour, minute, second, *_ = map(int, [*re.findall(r"\d+", time), "0"])
    hour = hour % 12 + 12 * ("p" in time) if "m" in time else hour
    try:
        moment = datetime(year + (0 if year > 99 else 2000 if year < 50 else 1900), month, day, hour, minute, second)
    except ValueError:
        return None
    return f"{moment}{found['zone'] or ''}".removesuffix(" 00:00:00")
