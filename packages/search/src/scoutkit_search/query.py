"""What to search for, and the filters that every provider must honour."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from urllib.parse import urlsplit

from scoutkit.errors import InputError
from scoutkit.limits import checked_text
from scoutkit_search.places import Place, parse_place

RECENCY_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
MAX_SITES = 50

Location = str | Mapping[str, object] | None


@dataclass(frozen=True)
class Query:
    text: str
    place: Place | None = None
    recency: str = ""
    sites: tuple[str, ...] = ()
    fast: bool = False
    thorough: bool = False
    max_results: int = 10
    max_keyword: int = 0  # MiMo's; 0 leaves it to the settings
    limit: int = 0

    @classmethod
    def parse(cls, text: str, location: Location = None, recency: str = "", sites: str | Iterable[str] = ()) -> "Query":
        recency = recency.strip().lower()
        if recency not in ("", "any", *RECENCY_DAYS):
            raise InputError(f"`recency` is {recency[:40]!r}. Use one of: {', '.join(RECENCY_DAYS)}.")
        return cls(checked_text("query", text), parse_place(location), recency.removeprefix("any"), _parse_sites(sites))

    @property
    def is_filtered(self) -> bool:
        return bool(self.recency or self.sites)

    @property
    def place_remark(self) -> str:
        """A sentence to append to a prompt, or ""."""
        return f" The user is in {self.place}." if self.place else ""

    def echo(self) -> dict[str, object]:
        """How a result names what was asked."""
        return {"query": self.text, "location": asdict(self.place) if self.place else None}

    def earliest_day(self, today: date) -> str:
        return (today - timedelta(RECENCY_DAYS[self.recency])).isoformat() if self.recency else ""

    def allows_site(self, url: str) -> bool:
        host = _ascii_host(url)
        return not self.sites or any(host == site or host.endswith(f".{site}") for site in self.sites)

    def as_keywords(self, limit: int, *operators: str, with_sites: bool = True) -> str:
        """One line of at most `limit` characters, for an engine that takes place and sites only as words."""
        sites = " OR ".join(f"site:{site}" for site in self.sites) if with_sites else ""
        place = (self.place.city or self.place.region or self.place.country)[:30] if self.place else ""
        # Too many sites to name are still filtered afterwards.
        extras = [place if place not in self.text else "", sites if len(sites) <= limit * 0.4 else "", *operators]
        tail = "".join(f" {extra}" for extra in extras if extra)
        text, room = " ".join(self.text.split()), limit - len(tail)
        if len(text) > room:
            cut = text.rfind(" ", room // 2, room + 1)
            text = text[: cut if cut > 0 else room]
        return text + tail


def _parse_sites(sites: str | Iterable[str]) -> tuple[str, ...]:
    text = sites if isinstance(sites, str) else ",".join(sites)
    hosts = []
    for word in re.findall(r"[^\s,，、;\[\]\"'<>]+", text):
        site = re.sub(r"^site:|\*\.", "", word, flags=re.IGNORECASE)
        if site in ("OR", ""):
            continue
        host = _ascii_host(site if "://" in site else f"//{site}").strip(".").removeprefix("www.")
        if not re.fullmatch(r"\w[\w.-]{0,252}", host):
            raise InputError(f"`sites` holds {word[:60]!r}, which is not a site. Give names such as example.org.")
        hosts.append(host)
    if len(hosts) > MAX_SITES:
        raise InputError(f"`sites` names {len(hosts)} sites; the limit is {MAX_SITES}. Name fewer.")
    return tuple(dict.fromkeys(hosts))


def _ascii_host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").encode("idna").decode()
    except ValueError:
        return ""
