"""Figures as typed values: "3.5 million" is "3,500,000" and "350万", but -12 is not 12, and version 3.10 is not 3.1."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from scoutkit_checks.units import UNIT, Unit, unit_named

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
LARGEST_COUNT = 12  # up to here a writer counts things, or spells a month

_SCALES = {
    1e3: "thousand|k|тыс\\w*|tausend|千(?![瓦米克字])",
    1e4: "万|萬",
    1e5: "lakhs?",
    1e6: "millions?|millones|millón|millionen|mn|mio|млн|миллион\\w*|百万",
    1e7: "crores?|千万",
    1e8: "亿|億",
    1e9: "billions?|bn|milliarden?|milliards?|млрд|миллиард\\w*",
    1e12: "trillions?|tn|трлн|万亿",
}
_SCALE = "|".join(sorted((word for words in _SCALES.values() for word in words.split("|")), key=len, reverse=True))
_DIGITS = r"\d{1,3}(?:[ ']\d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,30}){0,6}"
_SCALED = rf"(?P<digits>{_DIGITS})(?:[ -]?(?P<scale>{_SCALE})(?![a-zа-я]))?"
VALUE = (
    rf"(?P<sign>(?<![0-9A-Za-z)%-])-)?(?P<currency>[$€£] ?)?(?<![A-Za-z_\d])(?-i:v)?{_SCALED}"
    rf"(?:[ -]?(?P<unit>{UNIT})(?![A-Za-zäöü_]))?"
)
_VALUE = re.compile(VALUE, re.IGNORECASE)
_NAMES_A_VERSION = re.compile(r"(?:\b[Vv]ersions?|\breleases?|\b[A-Z]\w+|版本) ?$")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")
_MONTH_FIRST = re.compile(rf"\b({'|'.join(MONTHS)}) (\d\d?)(?:st|nd|rd|th)?\b(?:,(?= \d{{4}}))?")
_CHINESE_NUMERAL = re.compile("[一二两三四五六七八九十](?:[〇零一二两三四五六七八九十百万亿]|千(?![瓦米克字])){0,20}")
_SPELLED_IN = frozenset(["de", "en", "es", "fr", "pt"])
_POINT_ONLY = frozenset(["en", "ja", "zh"])
# The library would make a number of its own of the "million" in "3.5 million", and an ordinal of a second.
_NOT_FOR_THE_LIBRARY = re.compile(
    rf"( ?\b(?:second|[mb]illi[oóa]\w+|trillions?)\b ?|\d (?:{_SCALE})\b ?)", re.IGNORECASE
)
_AND_IN_A_NUMBER = re.compile(r"(?:(?<=hundred)|(?<=thousand)) and(?= (?:one|tw|th[ir]|fo|fi|six|se|eig|nin|ten|ele))")
# It leaves these as they are when they stand alone.
_SMALL_NUMBERS = {"zero": "0", "one": "1", "two": "2", "zwei": "2", "deux": "2"}
_SMALL_NUMBER = re.compile(rf"\b(?:{'|'.join(_SMALL_NUMBERS)})\b", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True, slots=True)
class Value:
    """`amounts` are its possible readings: "1,234" is a thousand or about one, by country. A version has none.

    `step` is the worth of its last digit that tells anything.
    """

    text: str
    digits: str
    amounts: frozenset[float]
    unit: Unit | None = None
    step: float = 0

    @property
    def key(self) -> str:
        """Equal only for two values that are surely the same."""
        # Without a unit, "3.10" may be a version that nothing names as one.
        if not self.amounts or (not self.unit and re.fullmatch(r"-?\d+\.\d*0", self.text)):
            return self.digits
        sizes = sorted(f"{self.unit.in_base(each) if self.unit else each:.12g}" for each in self.amounts)
        return " ".join([*sizes, self.unit.measures if self.unit else ""]).strip()

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|20\d\d", self.text))

    def may_be(self, other: "Value") -> bool:
        """Whether a writer could have made this of the other, by rounding, converting or leaving out the unit."""
        if not (self.amounts and other.amounts):
            return f"{other.digits}.".startswith(f"{self.digits}.")
        theirs = set(other.amounts)
        if self.unit and other.unit:
            if self.unit.measures != other.unit.measures:
                return False
            theirs = {each for amount in theirs for each in other.unit.converted(amount, self.unit)}
        elif (unit := self.unit or other.unit) and unit.measures == "share":  # 0.2 is 20%
            theirs |= {amount * (100 if self.unit else 0.01) for amount in theirs}
        return any(map(self.is_near, theirs))

    def is_near(self, amount: float) -> bool:
        return any(abs(own - amount) <= max(self.step / 2, abs(own) * 1e-9) for own in self.amounts)


def with_digits(text: str, language: str) -> str:
    """The text with its spelled numbers in digits, and its dates in one order."""
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", r"^\g<0>", text)).replace("−", "-")
    text = _ISO_DATE.sub(lambda date: f"{int(date[3])} {MONTHS[int(date[2]) - 1]} {date[1]}", text)
    text = _MONTH_FIRST.sub(r"\2 \1", text)
    if language != "en":  # There they are part of a name, and their library is slow to load.
        text = _CHINESE_NUMERAL.sub(lambda found: _chinese_digits(found[0]), text)
    language = language if language in _SPELLED_IN else "en"
    # Its version 2, for machines that have no wheel of version 3, reads "two hundred and forty" as two numbers.
    pieces = _NOT_FOR_THE_LIBRARY.split(_AND_IN_A_NUMBER.sub("", text.encode(errors="replace").decode()))
    text = "".join(each if at % 2 else alpha2digit(each, language) for at, each in enumerate(pieces))
    return _SMALL_NUMBER.sub(lambda found: _SMALL_NUMBERS[found[0].lower()], text)


def values_in(text: str, language: str = "") -> list[Value]:
    return [value_of(found, language) for found in _VALUE.finditer(with_digits(text, language))]


def value_of(found: re.Match[str], language: str) -> Value:
    """Of a match of `VALUE`."""
    digits, scale = found["digits"], _scale_of((found["scale"] or "").lower())
    unit = unit_named((found["currency"] or found["unit"] or "").strip())
    before = found.string[max(0, found.start() - 30) : found.start()]
    is_version = "." in digits and not unit and scale == 1 and (found[0][0] == "v" or _NAMES_A_VERSION.search(before))
    readings = set() if is_version else _readings(digits, language)
    amounts = frozenset(round(each * scale * (-1 if found["sign"] else 1), 9) for each in readings)
    value, after = Value(found[0], digits, amounts, unit), found.string[found.end() : found.end() + 12]
    if value.is_year and re.match(r"s\b", after):
        return replace(value, amounts=frozenset([int(digits) + 4.5]), step=9)
    if digits.isdecimal() and re.match(r"(?:st|nd|rd|th)[ -]centur", after):
        return replace(value, amounts=frozenset([int(digits) * 100 - 50]), step=100)
    return value if value.is_year else replace(value, step=_step(digits, scale, amounts))


@cache
def _chinese_digits(numeral: str) -> str:
    from cn2an import cn2an

    with suppress(ValueError, KeyError):
        return f"{cn2an(numeral, 'smart'):.0f}"
    return numeral


@cache
def _scale_of(word: str) -> float:
    return next((size for size, words in _SCALES.items() if re.fullmatch(words, word)), 1)


def _readings(digits: str, language: str) -> set[float]:
    bare, readings = re.sub(r"[ ']", "", digits), set[float]()
    for group, point in (",.", ".,"):
        is_number = re.fullmatch(
            rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?", bare
        )
        # A float would lose the last digits of a long identifier.
        if is_number and len(bare) < 16 and not (readings and language in _POINT_ONLY):
            readings.add(float(bare.replace(group, "").replace(point, ".")))
    return readings


def _step(digits: str, scale: float, amounts: frozenset[float]) -> float:
    if decimals := re.fullmatch(r"\d+[.,](\d\d?)", digits):
        return scale / 10.0 ** len(decimals[1])
    bare = re.sub(r"\D", "", digits)
    if re.search(r"[.,]\d{4}|^0[.,]", digits):
        return 0
    # "6,400" may be rounded to hundreds, but never by more than a twentieth.
    rounded: float = min(scale * 10 ** (len(bare) - len(bare.rstrip("0"))), max(map(abs, amounts), default=0) / 10)
    return max(scale, rounded)
