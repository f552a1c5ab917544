"""Word documents (.docx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.word import read_word

    return read_word(document)


FORMAT = Format(
    "Word",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    lambda document: not document.entries.isdisjoint(["word/document.xml", "word/document2.xml"]),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=stored_files,
)
