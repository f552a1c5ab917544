"""Word documents (.docx)."""

from collections.abc import Iterator

from scoutkit.documents.format import Document, Format
from scoutkit.documents.office.archive import CHILD_MEMORY_BYTES, has_member, open_archive
from scoutkit.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.documents.office.word import read_word

    return read_word(open_archive(document.data), document.data)


FORMAT = Format(
    "Word",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    lambda document: has_member(document.data, "word/document"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
