"""Sites and days, as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from urllib.parse import urlsplit

from scoutkit.errors import InputError

MAX_SITES = 50

_DAY = re.compile(r"(\d{4})(?:[-/.年 ]+(\d{1,2})(?:[-/.月 ]+(\d{1,2}))?)?[年月日]?(?:[T ]\d\d:.*)?|(\d{4})(\d\d)(\d\d)")


def parse_sites(name: str, sites: str | Iterable[str], most: int | None = MAX_SITES) -> tuple[str, ...]:
    text = sites if isinstance(sites, str) else ",".join(sites)
    hosts = []
    for word in re.findall(r"[^\s,，、;\[\]\"'<>]+", text):
        site = re.sub(r"^-?site:|\*\.", "", word, flags=re.IGNORECASE)
        if site in ("OR", ""):
            continue
        if word.startswith("-") and name == "`sites`":
            raise InputError(f"`sites` holds {word[:60]!r}. Put a site to leave out in `exclude_sites`.")
        host = _ascii_host(site if "://" in site else f"//{site}").strip(".").removeprefix("www.")
        if not re.fullmatch(r"\w[\w.-]{0,252}", host):
            raise InputError(f"{name} holds {word[:60]!r}, which is not a site. Give names such as example.org.")
        hosts.append(host)
    if most and len(hosts) > most:
        raise InputError(f"{name} names {len(hosts)} sites; the limit is {most}. Name fewer.")
    return tuple(dict.fromkeys(hosts))


def is_on_site(url: str, sites: Iterable[str]) -> bool:
    """Subdomains count."""
    host = _ascii_host(url).rstrip(".")
    return any(host == site or host.endswith(f".{site}") for site in sites)


def parse_day(name: str, text: str) -> str:
    """An ISO day, or "". The year comes first, since 01/02 is ambiguous; a year or a month means its first day."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not text:
        return ""
    found = _DAY.fullmatch(text)
    year, month, day, *_ = [*(int(part) for part in (found.groups() if found else ()) if part), 1, 1, 1]
    if year >= 1000 and 1 <= month <= 12:
        try:
            return date(year, month, day).isoformat()
        except ValueError:
            pass
    raise InputError(f"{name} is {text[:40]!r}, which is not a date. Write it as 2026-03-31, 2026-03 or 2026.")


def _ascii_host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").encode("idna").decode()
    except ValueError:
        return ""
