"""Finds a calendar date in text. Forms that could mean two days, such as 01/02/2024, are passed over."""

import re
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = (
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}(?!\d)",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"\b{_DAY} {_MONTH},? {_YEAR}",
    rf"\b{_DAY}\.(?P<month>\d\d)\.{_YEAR}",
    rf"^(?:D:)?{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
)

# The moments at which well-known templates were made, and those that programs write in place of the time.
_STOCK_MOMENTS = (
    "201312232315",  # python-docx
    "201301270914",  # python-pptx
    "200609160000",  # Excel's blank workbooks
    "201506051817",
    "201506051819",
    "200608160000",  # PowerPoint's blank presentation
    "200001010000",  # ReportLab
)
_FIRST_REAL_DAY = "1981"  # Clocks that were never set begin in 1601, 1970 or 1980.


def made_on(stamp: str) -> str:
    """The day in a file's own record of when it was made. It is empty if only a template or a program left it."""
    day = find_date(stamp)
    return "" if day < _FIRST_REAL_DAY or re.sub(r"\D", "", stamp).startswith(_STOCK_MOMENTS) else day


def find_date(text: str) -> str:
    """As YYYY-MM-DD, or empty."""
    for form in _FORMS:
        if match := re.search(form, text[:300], re.IGNORECASE | re.ASCII):
            month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"].lower()) + 1
            try:
                return date(int(match["year"]), month, int(match["day"])).isoformat()
            except ValueError:
                continue
    return ""
