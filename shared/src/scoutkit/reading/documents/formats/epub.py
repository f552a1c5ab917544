"""EPUB books: the chapters in the order of the spine. Each is a web page with no furniture."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.html.markdown import whole_markdown
from scoutkit.reading.documents.members import Inserts, listed
from scoutkit.reading.documents.office.archive import locked, open_archive, parse_xml
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import Extracted
from scoutkit.text.decode import decode_page

# XHTML may close these at once. An HTML parser would take the rest of the chapter for their content.
_CLOSED_AT_ONCE = re.compile(r"<(title|script|style|a|span|div|i|b|em|sup|sub)(\s[^<>]*)?/>")
# A picture of a formula is left to the parser, which reads its source.
_PICTURE = re.compile(r"""<img\b(?![^<>]*(?:math|formula|equation|tex\b))[^<>]*?\ssrc=["']([^"'<>]+)["'][^<>]*>""")


def _read(document: Document) -> Iterator[Extracted]:
    archive = open_archive(document)
    names = set(archive.namelist())
    place = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(place))
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iter("{*}item")}
    chapters = [_beside(place, files.get(entry.get("idref"), "")) for entry in package.iter("{*}itemref")]
    if "META-INF/encryption.xml" in names:  # Many books scramble only their fonts.
        scrambled = parse_xml(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        if {unquote(each.get("URI", "")) for each in scrambled}.intersection(chapters):
            raise locked()
    authors = ", ".join(each.text for each in package.iter("{*}creator") if each.text)
    yield Extracted("", package.findtext(".//{*}title", ""), authors, find_date(package.findtext(".//{*}date", "")))
    sheets = {posixpath.basename(name): decode_page(archive.read(name)) for name in names if name.endswith(".css")}
    inserts = Inserts(document)

    def picture(tag: re.Match[str], chapter: str) -> str:
        file = _beside(chapter, unquote(tag[1]))
        return inserts.picture(file) if file in names else tag[0]

    for name in dict.fromkeys(chapters):
        if name not in names:
            yield Extracted("").lacking("Partial: some of the book's chapters are missing from the file.")
            continue
        html = _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", decode_page(archive.read(name)))
        html = _PICTURE.sub(partial(picture, chapter=name), html)
        # A style sheet may be all that raises an exponent.
        own = "".join(sheet for file, sheet in sheets.items() if file in html[:5000])
        chapter = whole_markdown(f"<style>{own.replace('<', ' ')}</style>{html}")
        yield replace(chapter, anchors={posixpath.basename(name): 0} | chapter.anchors)
    yield inserts.summary()
    pages = (item for item in package.iter("{*}item") if "html" in item.get("media-type", ""))
    others = {_beside(place, files[item.get("id")]) for item in pages if "nav" not in item.get("properties", "")}
    if unread := sorted(others.intersection(names).difference(chapters)):
        yield Extracted("").lacking(
            f"Partial: pages outside the book's order were not read: {listed(document, unread)}."
        )


def _beside(holder: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(holder), reference))


FORMAT = Format(
    "EPUB",
    "application/epub+zip",
    lambda document: "META-INF/container.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=stored_files,
)
