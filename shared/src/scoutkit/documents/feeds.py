"""RSS, Atom and RDF feeds as a list of entries. Other XML is passed on as it is, since its tags carry its meaning."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.documents.dates import find_date
from scoutkit.documents.html.markdown import fragment_markdown
from scoutkit.documents.result import Extracted

MAX_ENTRIES = 1000
_MAX_FEED_CHARS = 4_000_000
_FEED_ROOT = re.compile(r"<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]")


def extract_xml(text: str, url: str) -> Extracted:
    root = _parse(text) if _FEED_ROOT.search(text[:4096]) else None
    entries = [] if root is None else list(root.iter("{*}item", "{*}entry"))
    if root is None or not entries:
        return Extracted(text)
    channel = next(root.iter("{*}channel"), root)
    title = _field(channel, "title")
    pieces = [f"# {title}" if title else "", fragment_markdown(_field(channel, "description", "subtitle"), url)]
    for entry in entries[:MAX_ENTRIES]:
        pieces += _entry(entry, url)
    is_cut = len(entries) > MAX_ENTRIES or len(text) > _MAX_FEED_CHARS
    return Extracted(
        "\n\n".join(filter(None, pieces)),
        title,
        _author(channel),
        find_date(_field(channel, "updated", "lastBuildDate", "pubDate")),
        ("Partial: the feed is very long, so only its first entries were read.",) if is_cut else (),
    )


def _parse(text: str) -> Any:
    """Entities are never expanded and nothing outside the document is loaded."""
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True, load_dtd=False)
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(text[:_MAX_FEED_CHARS].lstrip().encode(errors="replace"), parser)
    return None


def _entry(entry: Any, url: str) -> Iterator[str]:
    links = [link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    target = ""
    with suppress(ValueError, StopIteration):
        target = urljoin(url, next(filter(None, (link.get("href") or link.text for link in links))).strip())
    title = " ".join(_field(entry, "title").split()) or "Untitled"
    yield f"## [{title}]({target})" if target.startswith(("http://", "https://")) else f"## {title}"
    date = find_date(_field(entry, "published", "pubDate", "date", "updated"))
    yield ", ".join(filter(None, (_author(entry), date)))
    yield fragment_markdown(_field(entry, "encoded", "content", "description", "summary"), target or url)


def _author(element: Any) -> str:
    return _field(element, "author/{*}name", "creator", "author")


def _field(element: Any, *names: str) -> str:
    for name in names:
        for child in element.iterfind(f"{{*}}{name}"):
            is_markup = child.get("type") == "xhtml"
            text = etree.tostring(child, encoding="unicode", method="xml" if is_markup else "text", with_tail=False)
            if text.strip():
                return str(text.strip())
    return ""
