"""PowerPoint 97-2003 presentations (.ppt)."""

from collections.abc import Callable, Iterator
from functools import partial

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.old_office.ppt import read_ppt

    return read_ppt(document)


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    from scoutkit.reading.documents.old_office.ppt import ppt_pictures

    return {name: partial(bytes, data) for name, data in ppt_pictures(document).items()}


FORMAT = Format(
    "PowerPoint",
    "application/vnd.ms-powerpoint",
    lambda document: "PowerPoint Document" in document.streams,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=_members,
)
