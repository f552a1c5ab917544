"""Numbers and dates in text, compared by value: "3.5 million" agrees with "3,512,000" and "350万"."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from scoutkit_research.checks.units import Unit, unit_of

_SCALES = {
    1e3: "thousand|k|тыс\\w*|tausend|mil|千",
    1e4: "万|萬",
    1e5: "lakhs?",
    1e6: "millions?|millones|millón|millionen|mn|mio|m|млн|миллион\\w*|百万",
    1e7: "crores?|千万",
    1e8: "亿|億",
    1e9: "billions?|bn|b|milliarden?|milliards?|млрд|миллиард\\w*",
    1e12: "trillions?|tn|трлн|万亿",
}
_SCALE_WORDS = sorted((word for words in _SCALES.values() for word in words.split("|")), key=len, reverse=True)
_NUMBER = re.compile(
    r"(?P<digits>\d{1,3}(?:[ ']\d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,30}){0,6})"
    rf"(?:[ -]?(?P<scale>{'|'.join(_SCALE_WORDS)})(?![a-zа-я]))?",
    re.IGNORECASE,
)
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_WORD_VALUES = (
    {word: value for value, word in enumerate(_UNITS.split())}
    | {word: value for value, word in enumerate(_ORDINALS.split())}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate("零一二三四五六七八九十")}
    | {"dozen": 12, "twice": 2, "两": 2}
)
_NUMBER_WORD = re.compile(
    rf"(?<![a-z])({'|'.join(_WORD_VALUES)})(?:-({'|'.join(_UNITS.split()[1:10])}))?(?![a-z])"
    r"(?: (hundred|thousand|million|billion))?",
    re.IGNORECASE | re.ASCII,
)
_CARDINALS = frozenset(f"{_UNITS} {_TENS}".split())
_CHINESE_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_CHINESE_STEPS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_KILO = "[瓦米克卡焦赫伏]"  # after these "千" is the unit's own "kilo"
_CHINESE_NUMBER = re.compile(f"[一二两三四五六七八九十](?:[〇零一二两三四五六七八九十百万亿]|千(?!{_KILO})){{0,20}}")
_CHINESE_MEASURE = re.compile(f"[台座名人家艘辆元吨年岁米倍秒天周行]|公[里斤]|分钟|小时|千{_KILO}")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH_NAME = re.compile(
    rf"\b({'|'.join(month[:3] for month in MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
_MONTH_IN_DIGITS = re.compile(r"\d{4}[-/.年](\d\d?)[-/.月]|(\d\d?)[/.](\d\d?)[/.]\d\d|(\d\d?)月")
_HEDGE = re.compile(
    r"(?:about|around|roughly|approximately|approx\.|nearly|almost|some|close to"
    r"|just (?:over|under)|~|≈|约|近|около)\W*$",
    re.IGNORECASE,
)
_HEDGE_AFTER = re.compile(r"\D{0,4}?左右|[多余]| or so")
_VERSION = re.compile(r"(?:\b[Vv]ersions?|\breleases?|\bv|(?<=\w )[A-Z]\w+|版本) ?$")
_SHORT_YEAR_RANGE = re.compile(r"\b(\d\d)(\d\d)([-–/])(\d\d)\b(?![-/]\d)")


@dataclass(frozen=True)
class Number:
    """`values` are its possible readings, since "1,234" is a thousand or about one, by country."""

    text: str
    values: frozenset[float]
    slack: float = 0  # how far a source's figure may lie and still round to this one
    unit: Unit | None = None
    start: int = 0
    is_spelled: bool = False

    @property
    def is_year(self) -> bool:
        return not self.unit and bool(re.fullmatch(r"1[0-9]{3}|20[0-9]{2}", self.text))

    def converts_from(self, other: "Number") -> bool:
        """Whether the other is the same amount in another unit, as nearly as this one's digits can say."""
        if not (self.unit and other.unit) or self.unit == other.unit or self.unit.measures != other.unit.measures:
            return False
        whole = 0.5 if min(self.values) >= 10 else 0
        return any(
            abs(own - converted) <= max(self.slack, whole, abs(own) * 1e-9)
            for value in other.values
            for converted in other.unit.converted(value, self.unit)
            for own in self.values
        )

    def is_stated_by(self, other: "Number") -> bool:
        if self.unit and other.unit and self.unit != other.unit:
            return self.converts_from(other)
        unit = self.unit or other.unit
        if unit and unit.measures == "share" and self.unit != other.unit:  # 0.2 is 20%
            factor = 100 if self.unit else 0.01
            return self.is_among(
                other.values | {round(v * factor, 9) for v in other.values if 0 < v * min(1, factor) < 1}
            )
        return self.is_among(other.values)

    def is_among(self, values: frozenset[float]) -> bool:
        if self.values & values:
            return True
        return bool(self.slack) and any(abs(own - other) <= self.slack for own in self.values for other in values)


def numbers_in(text: str) -> list[Number]:
    """Those written in digits."""
    text = _SHORT_YEAR_RANGE.sub(r"\1\2\3\1\4", unicodedata.normalize("NFKC", text))
    return [_number(found) for found in _NUMBER.finditer(text)]


def spelled_numbers_in(text: str) -> list[Number]:
    """Those written in words. "One" counts only before a unit, and the ordinals never, being so often no counts."""
    chinese = [
        _spelled(found, _chinese_value(found[0]))
        for found in _CHINESE_NUMBER.finditer(text)
        if _CHINESE_MEASURE.match(text, found.end()) or found[0][-1] in "万亿"
    ]
    english = [
        _spelled(found, _spelled_value(found))
        for found in _NUMBER_WORD.finditer(text)
        if found[1].lower() in _CARDINALS
    ]
    return [number for number in (*chinese, *english) if number.unit or 1 not in number.values]


def figures_in(text: str) -> list[Number]:
    return sorted([*numbers_in(text), *spelled_numbers_in(text)], key=lambda number: number.start)


def _spelled(found: re.Match[str], value: float) -> Number:
    return Number(found[0], frozenset([value]), 0, unit_of(*_around(found)), found.start(), is_spelled=True)


def values_in(text: str) -> frozenset[float]:
    """Every value that a source's text can back, read generously."""
    values = {value for number in numbers_in(text) for value in number.values}
    for found in _NUMBER.finditer(unicodedata.normalize("NFKC", text)):
        values |= _readings(found["digits"])
        if " " in found["digits"] or found["digits"].count(".") > 1 or found["digits"].count(",") > 1:
            values |= {float(part) for part in re.findall(r"\d+", found["digits"])}
    values |= {_spelled_value(found) for found in _NUMBER_WORD.finditer(text)}
    values |= set(map(_chinese_value, _CHINESE_NUMBER.findall(text)))
    return frozenset(values | months_in(text))


def months_in(text: str) -> set[int]:
    named = {[month[:3] for month in MONTHS].index(name) + 1 for name in _MONTH_NAME.findall(text)}
    return named | {int(digits) for found in _MONTH_IN_DIGITS.findall(text) for digits in found if digits}


def _number(found: re.Match[str]) -> Number:
    digits, word = found["digits"], (found["scale"] or "").lower()
    before, after = _around(found)
    if word == "千" and re.match(_KILO, after):
        word, after = "", word + after
    scale = _scale_of(word)
    readings = _readings(digits)
    values = {round(value * scale, 6) for value in readings}
    unit = unit_of(before, after)
    if len(word) == 1 and word.isascii():  # "5 m" may be metres
        values, unit = values | readings, unit or unit_of(before, word)
    if digits.isdecimal() and re.match(r"(?:st|nd|rd|th)[ -]centur", after):
        return Number(found[0], frozenset([int(digits) * 100 - 50]), 50, start=found.start())
    if re.fullmatch(r"\d{3}0", digits) and re.match(r"s\b", after):
        return Number(found[0], frozenset([int(digits) + 4.5]), 4.5, start=found.start())
    decimals = re.fullmatch(r"\d+[.,](\d\d?)", digits)
    slack = 0.0
    if _HEDGE.search(before) or _HEDGE_AFTER.match(after):
        # "About 6,400" is rounded to its last digit that is not zero, but never by more than a twentieth.
        zeros = 0 if decimals else len(re.sub(r"\D", "", digits)) - len(re.sub(r"\D", "", digits).rstrip("0"))
        slack = min(scale * 10**zeros / 2 / 10 ** len(decimals[1] if decimals else ""), max(values) / 20)
    is_version = not word and not unit and (_VERSION.search(before) or after.lstrip().startswith("版"))
    if (decimals and not is_version) or len(word) > 1 or not word.isascii():
        slack = max(slack, scale / 2 / 10 ** len(decimals[1] if decimals else ""))
    return Number(found[0], frozenset(values), slack, unit, found.start())


def _around(found: re.Match[str]) -> tuple[str, str]:
    return found.string[max(0, found.start() - 20) : found.start()], found.string[found.end() : found.end() + 20]


@cache
def _scale_of(word: str) -> float:
    return next((size for size, words in _SCALES.items() if re.fullmatch(words, word)), 1)


def _readings(digits: str) -> set[float]:
    bare = re.sub(r"[ ']", "", digits)
    readings = set()
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?", bare):
            readings.add(float(bare.replace(group, "").replace(point, ".")))
    # What is left is a version or a date, which only the same digits can back.
    return readings or {-float(re.sub(r"\D", "", bare)[:15])}


def _chinese_value(numeral: str) -> float:
    total = group = digits = 0
    for sign in numeral:
        step = _CHINESE_STEPS.get(sign)
        if step is None:
            digits = digits * 10 + _CHINESE_DIGITS[sign]  # years are spelled digit by digit
        elif step < _CHINESE_STEPS["万"]:
            group, digits = group + (digits or 1) * step, 0
        else:
            rest = group + digits
            total, group, digits = (total + rest) * step if total < step else total + rest * step, 0, 0
    return total + group + digits


def _spelled_value(found: re.Match[str]) -> float:
    scale = {"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}.get((found[3] or "").lower(), 1)
    return (_WORD_VALUES[found[1].lower()] + _WORD_VALUES.get((found[2] or "").lower(), 0)) * scale
