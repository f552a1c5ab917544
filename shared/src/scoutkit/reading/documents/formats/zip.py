"""A ZIP archive as a list of its members, each of which can be read by its own address."""

from collections.abc import Iterator

from scoutkit.reading.documents.format import CHILD_MEMORY_BYTES, Document, Format
from scoutkit.reading.documents.markup import escaped, markdown_table
from scoutkit.reading.documents.members import fragment_of
from scoutkit.reading.documents.office.archive import open_archive
from scoutkit.reading.documents.office.package import stored_files
from scoutkit.reading.documents.result import DocumentError, Extracted

_HOW = "This is a list of the archive's files. To read one, add its #member=NAME to the address."


def _read(document: Document) -> Iterator[Extracted]:
    if "xl/workbook.bin" in document.entries:
        raise DocumentError("is a binary Excel workbook (.xlsb). Save it as .xlsx.")
    files = [each for each in open_archive(document).infolist() if not each.is_dir()]
    files = [each for each in files if not each.filename.startswith("__MACOSX/")]
    rows = [[escaped(each.filename), f"{each.file_size:,}", fragment_of(document, each.filename)] for each in files]
    text = markdown_table([["File", "Bytes", "Address"], *rows]) if rows else "The archive is empty."
    yield Extracted(text, notices=(_HOW,) * bool(rows), members=[each.filename for each in files])


FORMAT = Format(
    "ZIP",
    "application/zip",
    lambda document: document.is_container and document.start.startswith(b"PK"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=stored_files,
)
