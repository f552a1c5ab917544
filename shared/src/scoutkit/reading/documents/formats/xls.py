"""Excel 95-2003 workbooks (.xls)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.old_office.xls import read_xls

    return read_xls(document)


FORMAT = Format(
    "Excel",
    "application/vnd.ms-excel",
    lambda document: not document.streams.isdisjoint(["Workbook", "Book"]),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    has_sheets=True,
)
