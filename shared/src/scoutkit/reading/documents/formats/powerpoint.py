"""PowerPoint presentations (.pptx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.powerpoint import read_slides

    return read_slides(document)


FORMAT = Format(
    "PowerPoint",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    lambda document: "ppt/presentation.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=stored_files,
)
