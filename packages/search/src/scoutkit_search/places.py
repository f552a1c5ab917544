"""A place, from an object or from Chinese or English text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from scoutkit.errors import InputError
from scoutkit.loose_json import parse_json
from scoutkit.text.lines import one_line
from scoutkit_search.countries import country_name

_MAX_PLACE_CHARS = 500
_FIELDS = {"country": "country", "region": "region", "province": "region", "state": "region", "city": "city"}
_MUNICIPALITIES = "北京|上海|天津|重庆"
_PROVINCES = (
    "河北|山西|辽宁|吉林(?!市)|黑龙江|江苏|浙江|安徽|福建|江西|山东|河南|湖北|湖南|广东|海南|四川|贵州|云南|陕西|甘肃|青海"
    "|台湾|内蒙古|广西|西藏|宁夏|新疆"
)
_CHINESE_REGION = re.compile(rf".+?(?:省|自治区|特别行政区)|(?:{_MUNICIPALITIES})(?:市|(?=.))|{_PROVINCES}")
_CHINESE_CITY = re.compile(r".{2,}?(?:市|自治州|地区|盟)|.+")


@dataclass(frozen=True)
class Place:
    country: str = ""
    region: str = ""
    city: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.city, self.region, self.country)))


def parse_place(location: str | Mapping[str, object] | None) -> Place | None:
    if isinstance(location, str) and len(location) > _MAX_PLACE_CHARS:
        raise InputError(f"`location` is over {_MAX_PLACE_CHARS} characters. Give a place, such as Wuhan, China.")
    if isinstance(location, str) and location.lstrip().startswith("{"):
        location = parse_json(location) or parse_json(location.replace("'", '"'))
        if location is None:
            raise InputError('`location` is not valid JSON. Give text, or {"country": "", "region": "", "city": ""}.')
    place = _from_text(location) if isinstance(location, str) else _from_object(location or {})
    return place if str(place) else None


def _from_object(location: Mapping[str, object]) -> Place:
    parts = {
        _FIELDS[key.lower()]: one_line(value, 80)
        for key, value in location.items()
        if key.lower() in _FIELDS and isinstance(value, str) and value.strip()
    }
    if not parts and any(value for key, value in location.items() if key != "type"):
        raise InputError("`location` names no country, region or city. Give at least one of them, as text.")
    return Place(**parts)


def _from_text(text: str) -> Place:
    parts = [name for part in re.split(r"[,，、;；/\n]", text) if (name := one_line(part, 80))]
    if all(re.fullmatch(r"[\u3400-\u9fff ]+", part) for part in parts):
        return _from_chinese([word for part in parts for word in part.split()])
    if len(parts) == 1 and not country_name(parts[0]):
        head, _, tail = parts[0].rpartition(" ")
        parts = [head, tail] if head and tail.lower() in ("china", "中国") else parts
    country = parts.pop() if len(parts) > 2 or country_name(parts[-1]) else ""
    # MiMo is given China's name in Chinese.
    country = "中国" if country_name(country) == "china" else country
    return Place(country, parts[-1] if len(parts) > 1 else "", parts[-2:][0] if parts else "")


def _from_chinese(words: list[str]) -> Place:
    country = next((word for word in words if country_name(word)), "")
    # A region may be written after its city; put it first.
    rest = "".join(sorted((w for w in words if w != country), key=lambda w: not _CHINESE_REGION.match(w)))
    if not country:
        country = next((rest[:length] for length in (2, 3, 4) if country_name(rest[:length])), "")
        rest = rest.removeprefix(country)
    region = _CHINESE_REGION.match(rest)
    city = _CHINESE_CITY.match(rest[region.end() :] if region else rest)
    return Place(country, region[0] if region else "", city[0] if city else "")
