"""OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.archive import open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.opendocument import read_opendocument

    return read_opendocument(open_archive(document.data), document.data)


FORMAT = Format(
    "OpenDocument",
    "application/vnd.oasis.opendocument",
    lambda document: "META-INF/manifest.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
