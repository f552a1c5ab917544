"""Word documents (.docx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.archive import open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.word import read_word

    return read_word(open_archive(document.data), document.data)


FORMAT = Format(
    "Word",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    lambda document: "word/document.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
