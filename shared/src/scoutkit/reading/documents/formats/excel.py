"""Excel workbooks (.xlsx)."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import Document, Format
from scoutkit.reading.documents.office.archive import CHILD_MEMORY_BYTES, has_member, open_archive
from scoutkit.reading.documents.result import Extracted


def _read(document: Document) -> Iterator[Extracted]:
    from scoutkit.reading.documents.office.excel import read_workbook

    return read_workbook(open_archive(document.data), document.data)


FORMAT = Format(
    "Excel",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    lambda document: has_member(document.data, "xl/workbook.xml"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
)
