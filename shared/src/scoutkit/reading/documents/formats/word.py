"""Word documents (.docx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.office.archive import CHILD_MEMORY_BYTES, has_member, open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.word import read_word

    return read_word(open_archive(document.data), document.data)


FORMAT = Format(
    "Word",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    lambda document: has_member(document.data, "word/document"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
