"""OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.office.archive import CHILD_MEMORY_BYTES, has_member, open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.opendocument import read_opendocument

    return read_opendocument(open_archive(document.data), document.data)


FORMAT = Format(
    "OpenDocument",
    "application/vnd.oasis.opendocument",
    lambda document: has_member(document.data, "META-INF/manifest.xml"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
