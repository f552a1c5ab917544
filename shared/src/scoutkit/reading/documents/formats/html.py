"""A web page's main content."""

from scoutkit.reading.documents.format import HTML_TAG, Document, Format
from scoutkit.reading.documents.gc_pause import collection_paused
from scoutkit.reading.documents.result import Extracted
from scoutkit.reading.documents.webpage import extract_webpage


def _read(document: Document) -> list[Extracted]:
    with collection_paused():
        return [extract_webpage(document.text, document.locator)]


def _recognises(document: Document) -> bool:
    is_named = document.is_labelled(".html", ".htm") and HTML_TAG.search(document.head)
    return document.is_html or bool(is_named or HTML_TAG.match(document.head.lstrip()))


FORMAT = Format("HTML", "text/html", _recognises, _read)
