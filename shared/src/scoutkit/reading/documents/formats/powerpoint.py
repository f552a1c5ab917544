"""PowerPoint presentations (.pptx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.archive import open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.powerpoint import read_slides

    return read_slides(open_archive(document.data), document.data)


FORMAT = Format(
    "PowerPoint",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    lambda document: "ppt/presentation.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
