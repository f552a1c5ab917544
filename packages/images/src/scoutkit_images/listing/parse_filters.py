"""Byte counts and dates as people type them."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta

from scoutkit.errors import InputError

_EPOCH = datetime(1970, 1, 1)
_PREFIXES = "kmgt"
_UNITS = {"s": "seconds", "mi": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
_SPAN = (
    r"(?:(?:in |within )?(?:the )?(?:last|past) ?|-)?(\d{1,6}|an? |one )? ?"
    r"(s(?=$| |ec)|mi|h|d|w|mo|y)(?:ec|econd|n|nute|r|our|ay|k|eek|nth|ear)?s?( ago)?"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_BACK = {"today": 0, "this morning": 0, "yesterday": 1, "tomorrow": -1, "今天": 0, "昨天": 1, "hoy": 0, "ayer": 1}


def parse_bytes(argument: str, given: int | str) -> int:
    """kB and MB count in thousands, as file managers do; KiB and MiB in 1024s."""
    text = unicodedata.normalize("NFKC", str(given)).strip().lower()
    text = re.sub(r"(?<=\d)[,_ ](?=\d{3}(?!\d))", "", text).replace(",", ".")
    number = r"(\d{1,15}(?:\.\d*)?(?:e\+?\d\d?)?|\.\d+)"
    match = re.fullmatch(rf"{number} *(?:([kmgt])(i|ilo|ega|iga|era)?)?(?:b|bytes?)?", text)
    if not match:
        raise InputError(f"`{argument}` should be a size such as 50000, 500kB or 2.5MB; got {str(given)[:60]!r}.")
    power = _PREFIXES.index(match[2]) + 1 if match[2] else 0
    return round(float(match[1]) * float((1024 if match[3] == "i" else 1000) ** power))


def parse_moment(argument: str, given: date | str, now: datetime) -> float:
    """Seconds since 1970. A day, month or year stands for its first instant, in local time unless a zone is named."""
    text = " ".join(unicodedata.normalize("NFKC", str(given)).lower().strip("\"' ").split())
    try:
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):
            return float(text) / (1000 if float(text) > 1e11 else 1)
        return seconds_of(_relative(text, now) or _absolute(argument, text[:100], now))
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"`{argument}` should be a date such as 2026-03-31, 31 March 2026, yesterday or 3 days ago; "
            f"got {str(given)[:60]!r}."
        ) from None


def seconds_of(moment: datetime) -> float:
    """Windows has no local time before 1970."""
    return moment.timestamp() if 1970 < moment.year < 3000 else (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


def _relative(text: str, now: datetime) -> datetime | None:
    from dateutil.relativedelta import relativedelta  # type: ignore[import-untyped]

    today = datetime.combine(now.date(), time())
    named = {word: today - timedelta(days) for word, days in _DAYS_BACK.items()}
    for number, day in enumerate(_WEEKDAYS):
        named[day] = named[day[:3]] = today - timedelta((today.weekday() - number) % 7)
        named[f"last {day}"] = today - timedelta((today.weekday() - number) % 7 or 7)
    named |= {"now": now, "this week": named["monday"], "this month": today.replace(day=1)}
    named["this year"] = today.replace(month=1, day=1)
    if text in named:
        return named[text]
    if span := re.fullmatch(_SPAN, text):
        count = int(span[1]) if (span[1] or "").isdigit() else 1
        moment: datetime = now - relativedelta(**{_UNITS[span[2]]: count})
        return moment
    return None


def _absolute(argument: str, text: str, now: datetime) -> datetime:
    from dateutil import parser  # type: ignore[import-untyped]

    text = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text)  # as EXIF writes it
    text = re.sub(r"[年月]", "-", text).replace("日", " ").strip("- ")
    day_first = False
    if numeric := re.match(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b", text):
        first, second, day_first = int(numeric[1]), int(numeric[3]), numeric[2] == "."
        if not day_first and first != second and max(first, second) <= 12:
            raise InputError(f"`{argument}` {text!r} could be day/month or month/day. Write it as YYYY-MM-DD.")
    if re.fullmatch(r"\d{1,3}|\d{5,7}", text):
        raise ValueError("a bare number")
    is_time = re.fullmatch(r"\d\d?(:\d\d){1,2} ?([ap]m)?|\d\d? ?[ap]m", text)
    default = datetime.combine(now.date(), time()) if is_time else datetime(now.year, 1, 1)
    moment: datetime = parser.parse(text.upper(), default=default, dayfirst=day_first)
    return moment
