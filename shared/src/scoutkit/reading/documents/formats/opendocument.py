"""OpenDocument texts, spreadsheets and presentations (.odt, .ods, .odp)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.opendocument import read_opendocument

    return read_opendocument(document)


FORMAT = Format(
    "OpenDocument",
    "application/vnd.oasis.opendocument",
    lambda document: "META-INF/manifest.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    has_sheets=True,
    members=stored_files,
)
