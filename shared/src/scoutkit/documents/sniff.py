"""What kind of document some bytes are. The content has the last word; the header settles what it leaves open."""

import re
from urllib.parse import urlsplit

from scoutkit.documents.charsets import header_codec, unicode_signature

HTML, PDF, JSON, XML = "text/html", "application/pdf", "application/json", "application/xml"
CSV, MARKDOWN, PLAIN = "text/csv", "text/markdown", "text/plain"

_HEAD = 4096
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")
_PREAMBLE = r"\s*(?:(?:<\?.*?>|<!--.*?-->)\s*)*+"
_HTML_START = re.compile(_PREAMBLE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_XML_START = re.compile(r"\s*<\?xml\s|" + _PREAMBLE + r"<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]", re.DOTALL)
_HTML_TAG = re.compile(
    r"<(?:html|body|div|p|h[1-6]|title|meta|script|table|br|a|span|article|main|pre|ul|b)[\s>/]", re.IGNORECASE
)
_JSON_START = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*(?:[{\[\"\]]|-?\d[\d.]*\s*,))")
_BY_SUFFIX = {"csv": CSV, "tsv": CSV, "md": MARKDOWN, "markdown": MARKDOWN}
_BY_HEADER = {
    "text/tab-separated-values": CSV,
    "application/csv": CSV,
    CSV: CSV,
    "text/x-markdown": MARKDOWN,
    MARKDOWN: MARKDOWN,
}


def media_type(content_type: str) -> str:
    match = re.match(r"\s*([\w.+-]{1,40}/[\w.+-]{1,80})", content_type)
    return match[1].lower() if match else ""


def binary_type(data: bytes, content_type: str) -> str:
    """The media type of a binary file. Empty for text."""
    head = data[:_HEAD]
    if head.lstrip().startswith(b"%PDF-") or (
        re.search(rb"%PDF-\d\.\d\s+(?:%|\d+ \d+ obj)", head[:1024]) and b"<html" not in head
    ):
        return PDF
    is_wide = unicode_signature(head).startswith(("utf-16", "utf-32")) or header_codec(content_type).startswith(
        "utf-16"
    )
    controls = len(_CONTROL_BYTES.findall(head))
    if not controls or (controls <= len(head) / 100 and head.lstrip().startswith(b"<")):
        return ""
    import filetype  # type: ignore[import-untyped]

    if not head.startswith(b"\xff\xfe") and (known := filetype.guess_mime(data[:8192])):
        return str(known)
    if is_wide or controls <= max(1, len(head) / 100):
        return ""
    declared = media_type(content_type)
    return declared if declared and not declared.startswith("text/") else "application/octet-stream"


def text_type(text: str, content_type: str, url: str) -> str:
    head, declared = text[:_HEAD], media_type(content_type)
    if _HTML_START.match(head):
        return HTML
    if _XML_START.match(head):
        return HTML if "html" in declared and _HTML_START.search(head[:1000]) else XML
    if _JSON_START.match(head):
        return JSON
    suffix = urlsplit(url).path.rpartition(".")[2].lower()
    if "html" in declared and (_HTML_TAG.search(head) or head.lstrip().startswith("<")):
        return HTML
    if kind := _BY_HEADER.get(declared) or _BY_SUFFIX.get(suffix):
        return kind
    if not head.lstrip().startswith("<"):
        return PLAIN
    if declared.endswith("xml"):
        return XML
    return HTML if _HTML_TAG.match(head.lstrip()) else PLAIN
