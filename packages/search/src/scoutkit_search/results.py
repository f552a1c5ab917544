"""What a search gives back."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.text.lines import one_line
from scoutkit.text.links import page_identity

MAX_SNIPPET_CHARS = 1500
BEIJING = timezone(timedelta(hours=8))


@dataclass(frozen=True)
class Hit:
    """One result. Unknown text is ""; `published` is an ISO date or time; `score` runs from 0 to 1."""

    url: str
    title: str = ""
    snippet: str = ""
    site_name: str = ""
    published: str = ""
    score: float | None = None


@dataclass
class Answer:
    """`text` is "" when only hits were asked for. With `is_extract`, it is quotes that no model has rewritten."""

    hits: list[Hit]
    text: str = ""
    backend: str = ""
    is_extract: bool = False
    usage: Json = field(default_factory=dict)
    attempts: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def restore_answer(stored: Json) -> Answer:
    return from_record(Answer, stored, hits=[from_record(Hit, hit) for hit in stored["hits"]])


def merge_hits(hits: Iterable[Hit]) -> list[Hit]:
    """Tidy hits, one a page, each filled in from its duplicates. Anything but a web address is dropped."""
    merged: dict[str, Hit] = {}
    for hit in map(_tidy, hits):
        if identity := page_identity(hit.url):
            first = merged.get(identity, hit)
            merged[identity] = replace(
                first,
                title=first.title or hit.title,
                snippet=max(first.snippet, hit.snippet, key=len),
                site_name=first.site_name or hit.site_name,
                published=first.published or hit.published,
            )
    return list(merged.values())


def iso_day(stamp: str, zone: timezone | None = None) -> str:
    """The day of an ISO or e-mail style date, or ""."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(stamp.strip())
            return (moment.astimezone(zone) if zone and moment.tzinfo else moment).date().isoformat()
        except (ValueError, OverflowError):
            continue
    return ""


def _tidy(hit: Hit) -> Hit:
    return replace(
        hit,
        url=hit.url.strip().partition("#")[0].replace(" ", "%20"),
        title=_plain(hit.title, 200),
        snippet=_plain(hit.snippet, MAX_SNIPPET_CHARS),
        site_name=_plain(hit.site_name, 80),
        published=one_line(hit.published, 40),
    )


def _plain(text: str, limit: int) -> str:
    return one_line(html.unescape(re.sub(r"</?(?:em|b|strong|mark)>", "", text)), limit)
