"""RSS, Atom and RDF feeds as a list of entries."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.documents.format import PREAMBLE, Document, Format
from scoutkit.reading.documents.html.inline import link_target
from scoutkit.reading.documents.html.markdown import fragment_markdown
from scoutkit.reading.documents.result import Extracted

MAX_ENTRIES = 1000
_MAX_FEED_CHARS = 4_000_000
_ROOT = re.compile(PREAMBLE + r"(?:<!DOCTYPE.*?>\s*)?(?=<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>])", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)


def _read(document: Document) -> Iterator[Extracted]:
    import feedparser  # type: ignore[import-untyped]

    text = document.text
    # Starting at the root leaves out the DOCTYPE, so no entity is ever expanded.
    start = root.end() if (root := _ROOT.match(text)) else 0
    # One bare "&" would send the whole feed to the lenient parser, which reads "AT&amp;T" less exactly.
    xml = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text[start:_MAX_FEED_CHARS])
    # It is given a stream, because it would take a string for an address or a path and open that.
    parsed = feedparser.parse(
        io.BytesIO(xml.encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.entries:
        yield Extracted(text, is_markdown=False)
        return
    feed, base = parsed.feed, document.locator
    title = _title(feed)
    about = [f"# {title}" if title else "", fragment_markdown(feed.get("subtitle", ""), base)]
    head = Extracted("\n\n".join(filter(None, about)), title, _author(feed), _date(feed))
    is_cut = len(parsed.entries) > MAX_ENTRIES or len(text) > _MAX_FEED_CHARS
    yield head.lacking("Partial: the feed is very long, so only its first entries were read.") if is_cut else head
    yield from (_entry(entry, base) for entry in parsed.entries[:MAX_ENTRIES])


def _entry(entry: Any, base: str) -> Extracted:
    title, target = _title(entry) or "Untitled", ""
    with suppress(ValueError):
        target = link_target(urljoin(base, entry["link"]), base) if entry.get("link") else ""
    body = next((each.value for each in entry.get("content", []) if each.value), entry.get("summary", ""))
    pieces = [
        f"## [{title}]({target})" if target else f"## {title}",
        ", ".join(filter(None, (_author(entry), _date(entry)))),
        fragment_markdown(body, target or base),
    ]
    return Extracted("\n\n".join(filter(None, pieces)), links={target: title} if target else {})


def _title(item: Any) -> str:
    return " ".join(fragment_markdown(item.get("title", ""), "").split())


def _author(item: Any) -> str:
    return str(item.get("author_detail", {}).get("name") or item.get("author", ""))


def _date(item: Any) -> str:
    """The day as the feed writes it. The parsed one is in UTC, where it may be another day."""
    for name in ("published", "updated"):
        if name in dict(item):
            day = item.get(f"{name}_parsed")
            return find_date(item[name]) or (f"{day[0]:04}-{day[1]:02}-{day[2]:02}" if day else "")
    return ""


FORMAT = Format("RSS, Atom", "application/xml", lambda document: bool(_ROOT.match(document.head)), _read)
