"""A spreadsheet's value as its number format shows it, with a point for decimals and English names for months."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

# The formats that a file names by number alone. Those from 27 to 36 and from 50 are East Asian dates and times.
BUILT_IN = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd") | {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)",
    8: "#,##0.00;(#,##0.00)", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 14: "mm-dd-yy",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "m/d/yy h:mm", 32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)", 41: "#,##0;(#,##0)", 42: "#,##0;(#,##0)", 43: "#,##0.00;(#,##0.00)",
    44: "#,##0.00;(#,##0.00)", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}  # fmt: skip

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DATE_PART = re.compile(r"[ymdhs]+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_SHORT_NUMBER = re.compile(r"-?[1-9]\d{0,8}(?:\.\d{0,4}[1-9])?")
_DIGITS = ("0", "#", "?")
# These two are shown in the order of the reader's own country, so a form that cannot be misread stands in.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_EPOCH = datetime(1899, 12, 30)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown_value(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, date):
        value = (value if isinstance(value, datetime) else datetime.combine(value, time())).replace(
            tzinfo=None
        ) - _EPOCH
    if isinstance(value, timedelta):
        tokens = _sections(code)[0]
        return _date(value, tokens if any(map(_DATE_PART.fullmatch, tokens)) else _sections("yyyy-mm-dd hh:mm:ss")[0])
    return shown_number(repr(value), code) if isinstance(value, int | float) else str(value)


@lru_cache(maxsize=4096)
def shown_number(written: str, code: str, *, is_1904: bool = False) -> str:
    """A value that its format would hide, or that the format cannot be applied to, is given as it is."""
    if code == "General" and _SHORT_NUMBER.fullmatch(written):
        return written
    try:
        number = Decimal(written if written.lstrip("-").isdecimal() else f"{float(written):.15g}")
        tokens, sign = _section_for(number, _sections(code))
        if any(map(_DATE_PART.fullmatch, tokens)):
            # Excel counts a 29 February 1900, and old Macs count from 1904. Neither moves a length of time.
            is_length = any(token[0] == "[" for token in filter(_DATE_PART.fullmatch, tokens))
            shift = 0 if is_length else 1462 if is_1904 else int(1 <= number < 60)
            return _date(timedelta(days=float(number) + shift), tokens)
        return (sign + _number(abs(number), tokens).strip()) if any(map(_literal, tokens)) else _general(number)
    except (ValueError, ArithmeticError):
        return written


def typed_number(written: str, code: str, *, is_1904: bool = False) -> str | float:
    """The stored value, unless its format makes it a date, a time, or an identifier with leading zeros."""
    if code == "General" or not (shown_as := _typed_code(code)):
        number = float(written)
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return shown_number(written, shown_as, is_1904=is_1904).removesuffix(" 00:00:00")


@lru_cache(maxsize=256)
def _typed_code(code: str) -> str:
    tokens = _sections(code)[0]
    if units := {token[0].lower() for token in tokens if _DATE_PART.fullmatch(token)}:
        return "yyyy-mm-dd hh:mm:ss" if units & {"y", "d"} and "[" not in units else code
    return code if tokens.count("0") > 1 and not {".", ",", "%", "/"}.intersection(tokens) else ""


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_LOCAL_DATES.get(code, code)[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], str]:
    """The section that applies, and the minus sign unless that section marks negatives in its own way."""
    sign = "-" if number < 0 else ""
    numeric = [each for each in sections[:3] if "@" not in each] or [["General"]]
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in numeric]
    if any(conditions):
        fits = (
            each
            for each, test in zip(numeric, conditions, strict=True)
            if not test or _COMPARISONS[test[1]](number, Decimal(test[2]))
        )
        chosen = next(fits, ["General"])
    else:
        chosen = (
            numeric[1] if sign and len(numeric) > 1 else numeric[2] if not number and len(numeric) > 2 else numeric[0]
        )
    # A format may mark a negative by colour alone, which text cannot show.
    return chosen, "" if re.search(r"[-−(▲△]|\b[CD]R\b", "".join(map(_literal, chosen))) and len(numeric) > 1 else sign


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return token[1:-1] if token[0] == '"' else token[1:] if token[0] == "\\" else "" if token[0] in "_*" else token


def _general(number: Decimal) -> str:
    return format(number, "f") if -10 < number.adjusted() < 21 else format(number, "E")


def _number(number: Decimal, tokens: list[str]) -> str:
    number *= 100 ** tokens.count("%")
    if not number and "0" not in tokens and "?" in tokens and "/" not in tokens:  # the accountant's dash for zero
        return "".join(_literal(token) for token in tokens if token not in _DIGITS) or "0"
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(_general(number) if token.lower() == "general" else _literal(token) for token in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    is_fraction = "/" in tokens[start : end + 1] and "?" in tokens
    while is_fraction and end < len(tokens) and (tokens[end] == "/" or tokens[end].isdecimal()):
        end += 1
    while tokens[end : end + 1] == [","]:  # Each comma after the digits shows the value in thousands.
        number, tokens = number / 1000, tokens[:end] + tokens[end + 1 :]
    core = tokens[start:end]
    exponent_at = next((at for at, token in enumerate(core) if token.lower() in ("e+", "e-")), 0)
    body = (
        _fraction(number, core)
        if is_fraction
        else _scientific(number, core, exponent_at)
        if exponent_at
        else _fixed(number, core)
    )
    return "".join([*map(_literal, tokens[:start]), body, *map(_literal, tokens[end:])])


def _fixed(number: Decimal, core: list[str]) -> str:
    point = core.index(".") if "." in core else len(core)
    whole, decimals = core[:point], [token for token in core[point:] if token in _DIGITS]
    digits, _, after = format(number.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT), "f").partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    if "," in whole:
        digits = f"{int(digits):,}"
    else:
        # Digits fill the places from the right, around any literals, as in a telephone number.
        left, pieces = list(digits.zfill(whole.count("0"))), []
        for token in reversed(whole):
            pieces.append(_literal(token) if token not in _DIGITS else left.pop() if left else "")
        digits = "".join([*left, *reversed(pieces)])
    return f"{digits}.{after}" if after else digits


def _scientific(number: Decimal, core: list[str], exponent_at: int) -> str:
    mantissa = core[:exponent_at]
    step = max(1, mantissa.index(".") if "." in mantissa else len(mantissa))
    exponent = number.adjusted() // step * step if number else 0
    if Decimal(_fixed(number.scaleb(-exponent), mantissa).replace(",", "")) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else "+" * (core[exponent_at][1] == "+")
    return f"{_fixed(number.scaleb(-exponent), mantissa)}E{sign}{abs(exponent):0{len(core) - exponent_at - 1}}"


def _fraction(number: Decimal, core: list[str]) -> str:
    above, _, below = "".join(map(_literal, core)).partition("/")
    whole = int(number) if " " in above else 0
    rest = Fraction(number - whole)
    denominator = (
        int(below) if below.isdecimal() and int(below) else rest.limit_denominator(10 ** len(below) - 1).denominator
    )
    numerator = round(rest * denominator)
    if numerator in (0, denominator):
        return str(whole + bool(numerator))
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _date(since_epoch: timedelta, tokens: list[str]) -> str:
    lower = [token.lower() for token in tokens]
    if "0" not in tokens:
        since_epoch = timedelta(seconds=round(since_epoch.total_seconds()))
    moment, seconds = _EPOCH + since_epoch, int(since_epoch.total_seconds())
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in lower or "a/p" in lower else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    elapsed = {"h": seconds // 3600, "m": seconds // 60, "s": seconds}
    month, day, half = _MONTHS[moment.month - 1], _DAYS[moment.weekday()], "PM" if moment.hour > 11 else "AM"
    words = {
        "mmm": month[:3],
        "mmmm": month,
        "mmmmm": month[0],
        "ddd": day[:3],
        "dddd": day,
        "am/pm": half,
        "a/p": half[0],
    }
    words |= {
        "y": f"{moment.year % 100:02}",
        "yy": f"{moment.year % 100:02}",
        "yyy": str(moment.year),
        "yyyy": str(moment.year),
    }
    parts = [at for at, token in enumerate(tokens) if _DATE_PART.fullmatch(token)]
    decimals = iter(f"{moment.microsecond:06}")
    pieces = []
    for at, token in enumerate(lower):
        if token in words or at not in parts:
            pieces.append(words.get(token) or (next(decimals, "0") if token == "0" else _literal(tokens[at])))
            continue
        place, letters = parts.index(at), token.strip("[]")
        before, after = (
            lower[parts[place - 1]] if place else "",
            "".join(lower[each] for each in parts[place + 1 : place + 2]),
        )
        is_minutes = token[0] == "m" and ("h" in before or "s" in after)
        value = (
            elapsed[letters[0]]
            if token[0] == "["
            else moment.minute
            if is_minutes
            else numbers.get(token[0], moment.year)
        )
        pieces.append(str(value).zfill(min(2, len(letters))))
    return "".join(pieces).strip()
