"""Word 97-2003 documents (.doc)."""

from collections.abc import Callable, Iterator
from functools import partial

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.old_office.doc import read_doc

    return read_doc(document)


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    from scoutkit.reading.documents.old_office.doc import doc_pictures

    return {name: partial(bytes, data) for name, data in doc_pictures(document).items()}


FORMAT = Format(
    "Word",
    "application/msword",
    lambda document: "WordDocument" in document.streams,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=_members,
)
