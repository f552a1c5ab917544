"""The units in which figures are given, in English, German and Chinese, and how they convert."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Unit:
    """`sizes` are in the smallest unit of its kind. A kilobyte has two, since writers mean either."""

    name: str
    measures: str
    sizes: tuple[float, ...] = (1,)
    zero: float = 0

    def in_base(self, value: float) -> float:
        return (value - self.zero) * self.sizes[0]

    def converted(self, value: float, to: "Unit") -> set[float]:
        count = max(len(self.sizes), len(to.sizes))
        pairs = zip((self.sizes * 2)[:count], (to.sizes * 2)[:count], strict=True)
        return {(value - self.zero) * own / other + to.zero for own, other in pairs}


def _bytes(power: int) -> tuple[float, float]:
    return 1000**power, 1024**power


_SPELLINGS = {
    Unit("nanoseconds", "time", (1e-9,)): "nanoseconds?|ns|纳秒",
    Unit("microseconds", "time", (1e-6,)): "microseconds?|μs|微秒",
    Unit("milliseconds", "time", (1e-3,)): "milliseconds?|millisekunden?|ms|毫秒",
    Unit("seconds", "time"): "seconds?|sekunden?|secs?|(?<!\\d{3}0)s|秒钟?",
    Unit("minutes", "time", (60,)): "minute[sn]?|mins?|分钟",
    Unit("hours", "time", (3600,)): "hours?|stunden?|hrs?|h|个?小时",
    Unit("days", "time", (86_400,)): "days?|tage?n?|天",
    Unit("weeks", "time", (604_800,)): "weeks?|wochen?|周|个?星期",
    Unit("months", "time", (2_628_000, 2_592_000)): "months?|monate?n?|个月",
    Unit("years", "time", (31_536_000, 31_536_000)): "years?|jahre?n?",
    Unit("decades", "time", (315_360_000,)): "decades?",
    Unit("bits", "data", (0.125,)): "bits?|比特",
    Unit("bytes", "data"): "bytes?|个?字节",
    Unit("kilobytes", "data", _bytes(1)): "kilobytes?|kb|千字节",
    Unit("megabytes", "data", _bytes(2)): "megabytes?|(?-i:MB|mb)|兆字节",
    Unit("gigabytes", "data", _bytes(3)): "gigabytes?|(?-i:GB|gb)",
    Unit("terabytes", "data", _bytes(4)): "terabytes?|tb",
    Unit("kibibytes", "data", (1024,)): "kibibytes?|kib",
    Unit("mebibytes", "data", (1024**2,)): "mebibytes?|mib",
    Unit("gibibytes", "data", (1024**3,)): "gibibytes?|gib",
    Unit("tebibytes", "data", (1024**4,)): "tebibytes?|tib",
    Unit("megabits", "data", (125_000,)): "megabits?|mbit|(?-i:Mb)",
    Unit("gigabits", "data", (125_000_000,)): "gigabits?|gbit|(?-i:Gb)",
    Unit("hertz", "frequency"): "hertz|hz",
    Unit("kilohertz", "frequency", (1e3,)): "kilohertz|khz",
    Unit("megahertz", "frequency", (1e6,)): "megahertz|mhz",
    Unit("gigahertz", "frequency", (1e9,)): "gigahertz|ghz",
    Unit("millimetres", "length", (0.001,)): "millimet(?:er|re)s?|mm|毫米",
    Unit("centimetres", "length", (0.01,)): "centimet(?:er|re)s?|cm|厘米",
    Unit("metres", "length"): "met(?:er|re)[sn]?|(?-i:m)|米",
    Unit("kilometres", "length", (1000,)): "kilomet(?:er|re)s?|km|公里|千米",
    Unit("inches", "length", (0.0254,)): "inch(?:es)?|英寸",
    Unit("feet", "length", (0.3048,)): "feet|foot|ft|英尺",
    Unit("miles", "length", (1609.344,)): "miles?|mi|英里",
    Unit("micrograms", "mass", (1e-6,)): "micrograms?|μg|mcg|微克",
    Unit("milligrams", "mass", (0.001,)): "milligrams?|mg|毫克",
    Unit("grams", "mass"): "gram[sm]?|(?-i:g)|克",
    Unit("kilograms", "mass", (1000,)): "kilo(?:gram)?s?|kg|公斤|千克",
    Unit("tonnes", "mass", (1e6,)): "tonnes?|tons?|吨",
    Unit("lb", "mass", (453.59237,)): "lbs?|磅",
    Unit("millilitres", "volume", (0.001,)): "millilit(?:er|re)s?|ml|毫升",
    Unit("litres", "volume"): "lit(?:er|re)s?|l|升",
    Unit("gallons", "volume", (3.785412, 4.54609)): "gallons?|加仑",
    Unit("hectares", "area", (1e4,)): "hectares?|ha|公顷",
    Unit("acres", "area", (4046.856,)): "acres?|英亩",
    Unit("watts", "power"): "watts?|(?-i:W)|瓦",
    Unit("kilowatts", "power", (1e3,)): "kilowatts?|kw|千瓦",
    Unit("megawatts", "power", (1e6,)): "megawatts?|(?-i:MW)|兆瓦",
    Unit("gigawatts", "power", (1e9,)): "gigawatts?|gw|吉瓦",
    Unit("°C", "temperature"): "° ?c|degrees? c(?:elsius)?|摄氏度",
    Unit("°F", "temperature", (5 / 9,), zero=32): "° ?f|degrees? f(?:ahrenheit)?|华氏度",
    Unit("percent", "share"): "%|per ?cent|prozent",
    Unit("dollars", "dollars"): r"\$|dollars?|usd|美元",
    Unit("euros", "euros"): "€|euros?|eur|欧元",
    Unit("pounds sterling", "pounds"): "£|gbp|英镑",
    Unit("yuan", "yuan"): "yuan|rmb|cny|元",
}
UNIT = "|".join(_SPELLINGS.values())


@lru_cache(1024)
def unit_named(name: str) -> Unit | None:
    return next((unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, name, re.IGNORECASE)), None)
