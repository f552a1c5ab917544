"""Rich Text documents (.rtf), which are often named .doc."""

from collections.abc import Callable, Iterator
from functools import partial

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.old_office.rtf import read_rtf

    return read_rtf(document)


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    from scoutkit.reading.documents.old_office.rtf import rtf_pictures

    return {name: partial(bytes, data) for name, data in rtf_pictures(document).items()}


FORMAT = Format(
    "RTF",
    "application/rtf",
    lambda document: document.start.lstrip(b"\xef\xbb\xbf \r\n").startswith(rb"{\rtf"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=_members,
)
