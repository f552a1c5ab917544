"""Compares the words that a file holds with those that were read, so that no kind of part is lost without a notice.

A reader that leaves text out on purpose, or rewrites it, clears that element first.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from scoutkit.reading.documents.office.package import Package
from scoutkit.reading.documents.result import Extracted

_WORD = re.compile(r"[^\W_]+")
_MAX_EXAMPLES, _MAX_PARTS = 3, 5
# Templates and caches, which nobody sees; and a workbook's cells, which are too many to parse twice.
_NOT_COMPARED = re.compile(
    r"glossary/|(?:Layout|Master)s/|customXml/|docProps/|theme/|pivotCache/|externalLinks/|revisions/|[sS]haredStrings"
    r"|sheets/[^/]*$|diagrams/(?!data)|(?:styles\w*|numbering|settings|calcChain|Content_Types\])\.xml"
)
_NEVER_SHOWN = ("del", "moveFrom", "Fallback", "rt", "rPh", "fld", "datalabelsRange")

Holdings = Iterable[tuple[str, str]]  # the name of each part, and its text


def with_unread_named(parts: Iterable[Extracted], holdings: Callable[[], Holdings]) -> Iterator[Extracted]:
    read: set[str] = set()
    for part in parts:
        read.update(_WORD.findall(part.text))
        yield part
    # A file may store one word in several pieces.
    spelled, unread = " ".join(read), {}
    for name, text in holdings():
        lost = (word for word in dict.fromkeys(_WORD.findall(text)) if word not in read and word not in spelled)
        if examples := [word[:30] for _, word in zip(range(_MAX_EXAMPLES), lost, strict=False)]:
            unread[name] = ", ".join(f'"{word}"' for word in examples)
    if unread:
        named = "; ".join(f"{name[:80]} ({words})" for name, words in list(unread.items())[:_MAX_PARTS])
        more = f"; and {len(unread) - _MAX_PARTS} more" * (len(unread) > _MAX_PARTS)
        yield Extracted("").lacking(f"Partial: some text was not read, in these parts of the file: {named}{more}.")


def checked(package: Package, parts: Iterable[Extracted]) -> Iterator[Extracted]:
    """The parts of a Word, Excel or PowerPoint file, and then the notices of all that is not in them."""

    def holdings() -> Holdings:
        for part in package:
            if part.name.endswith(".xml") and part.size and not _NOT_COMPARED.search(part.name):
                with suppress(etree.XMLSyntaxError):  # Office cannot show it either.
                    yield part.name, _text_of(part.root)

    yield from with_unread_named(parts, holdings)
    yield package.inserts.summary()
    if package.missing:
        names = ", ".join(name[:80] for name in package.missing[:_MAX_PARTS])
        yield Extracted("").lacking(f"Partial: the file points to parts that it does not hold: {names}.")


def _text_of(root: Any) -> str:
    etree.strip_elements(root, *(f"{{*}}{name}" for name in _NEVER_SHOWN))
    return " ".join([each.text or "" for each in root.iter("{*}t", "{*}text")])
