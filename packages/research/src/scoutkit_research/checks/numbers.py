"""Numbers and dates in text, compared by value: "3.5 million" agrees with "3,512,000" and "350万"."""

import re
import unicodedata
from dataclasses import dataclass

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
    r"(?: (thousand|million|billion))?",
    re.IGNORECASE | re.ASCII,
)
_CHINESE_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_CHINESE_STEPS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_KILO = "[瓦米克卡焦赫伏]"  # after these "千" is the unit's own "kilo"
_CHINESE_NUMBER = re.compile(f"[一二两三四五六七八九十](?:[〇零一二两三四五六七八九十百万亿]|千(?!{_KILO})){{0,20}}")
_CHINESE_MEASURE = re.compile(f"[台座名人家艘辆元吨年岁米倍]|公[里斤]|分钟|小时|千{_KILO}")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH_NAME = re.compile(
    rf"\b({'|'.join(month[:3] for month in MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
_MONTH_IN_DIGITS = re.compile(r"\d{4}[-/.年](\d\d?)[-/.月]|(\d\d?)[/.](\d\d?)[/.]\d\d|(\d\d?)月")
_UNIT_FORMS = {
    name: f"{name}?" for name in ("seconds", "minutes", "hours", "days", "weeks", "months", "years", "miles")
} | {
    "dollars": r"\$|dollars?|usd",
    "euros": "€|euros?|eur",
    "pounds": "£|pounds?|gbp|lbs?",
    "yuan": "yuan|rmb|cny",
    "percent": "%|percent",
    "metres": "met(?:er|re)s?",
    "kilometres": "km|kilomet(?:er|re)s?",
    "feet": "ft|feet",
    "kilograms": "kg|kilograms?",
    "tonnes": "tonnes?|tons?",
}
_MEASURE = re.compile(r"(?P<sign>[$€£])?(?P<digits>\d+(?:[.,]\d+)*)(?: [mb]illion)?[ -]?(?P<unit>%|[A-Za-z]+)?")
_SHORT_YEAR_RANGE = re.compile(r"\b(\d\d)(\d\d)([-–/])(\d\d)\b(?![-/]\d)")


@dataclass(frozen=True)
class Number:
    """`values` are its possible readings, since "1,234" is a thousand or about one, by country."""

    text: str
    values: frozenset[float]
    slack: float = 0  # how far a source's figure may lie and still round to this one

    def is_among(self, values: frozenset[float]) -> bool:
        if self.values & values:
            return True
        return bool(self.slack) and any(abs(own - other) <= self.slack for own in self.values for other in values)


def numbers_in(text: str) -> list[Number]:
    """Those written in digits."""
    text = _SHORT_YEAR_RANGE.sub(r"\1\2\3\1\4", unicodedata.normalize("NFKC", text))
    return [_number(found) for found in _NUMBER.finditer(text)]


def spelled_numbers_in(text: str) -> list[Number]:
    """Those written in words. "One" and the ordinals are left out, being so often not counts."""
    chinese = [
        Number(found[0], frozenset([_chinese_value(found[0])]))
        for found in _CHINESE_NUMBER.finditer(text)
        if found[0] != "一" and _CHINESE_MEASURE.match(text, found.end())
    ]
    return chinese + [
        Number(found[0], frozenset([value]))
        for found in _NUMBER_WORD.finditer(text)
        if found[1].lower() in f"{_UNITS} {_TENS}".split() and (value := _spelled_value(found)) > 1
    ]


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


def changed_unit(claim: str, sentence: str) -> str:
    """The unit that the sentence gives for one of the claim's figures, if the claim gives another. Otherwise ""."""
    ours, theirs = _measures(claim), _measures(sentence)
    return next((unit for figure, unit in sorted(theirs - ours) if figure in dict(ours - theirs)), "")


def _measures(text: str) -> set[tuple[str, str]]:
    found = [(m["digits"], (m["sign"] or m["unit"] or "").lower()) for m in _MEASURE.finditer(text)]
    return {
        (digits, unit) for digits, word in found for unit, forms in _UNIT_FORMS.items() if re.fullmatch(forms, word)
    }


def _number(found: re.Match[str]) -> Number:
    digits, word = found["digits"], (found["scale"] or "").lower()
    scale = next((size for size, words in _SCALES.items() if re.fullmatch(words, word)), 1)
    readings = _readings(digits)
    values = {round(value * scale, 6) for value in readings}
    after = found.string[found.end() : found.end() + 10]
    if word == "千" and re.match(_KILO, after):
        return Number(digits, frozenset(values | readings))
    if len(word) == 1 and word.isascii():  # "5 m" may be metres
        values |= readings
    if digits.isdecimal() and re.match(r"(?:st|nd|rd|th)[ -]centur", after):
        return Number(found[0], frozenset([int(digits) * 100 - 50]), 50)
    if re.fullmatch(r"\d{3}0", digits) and re.match(r"s\b", after):
        return Number(found[0], frozenset([int(digits) + 4.5]), 4.5)
    decimals = re.fullmatch(r"\d+[.,](\d\d?)", digits)
    rounded = decimals or len(word) > 1 or not word.isascii()
    return Number(found[0], frozenset(values), scale / 2 / 10 ** len(decimals[1] if decimals else "") if rounded else 0)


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
    scale = {"thousand": 1e3, "million": 1e6, "billion": 1e9}.get((found[3] or "").lower(), 1)
    return (_WORD_VALUES[found[1].lower()] + _WORD_VALUES.get((found[2] or "").lower(), 0)) * scale
