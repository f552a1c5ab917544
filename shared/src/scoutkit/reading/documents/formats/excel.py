"""Excel workbooks (.xlsx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.excel import read_workbook

    return read_workbook(document)


FORMAT = Format(
    "Excel",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    lambda document: "xl/workbook.xml" in document.entries,
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    has_sheets=True,
    members=stored_files,
)
