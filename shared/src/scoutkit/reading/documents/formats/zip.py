"""A ZIP archive as a list of its members, each of which can be read by its own address."""

import re
from collections.abc import Callable, Iterator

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
    hidden = sum(_is_hidden(document, each.filename) for each in files)
    files = [each for each in files if not _is_hidden(document, each.filename)]
    notices = (_HOW,) * bool(files) + (f"{hidden} hidden files are neither listed nor read.",) * bool(hidden)
    rows = [[escaped(each.filename), f"{each.file_size:,}", fragment_of(document, each.filename)] for each in files]
    text = markdown_table([["File", "Bytes", "Address"], *rows]) if rows else "The archive has no visible file."
    yield Extracted(text, notices=notices, members=[each.filename for each in files])


def _members(document: Document) -> dict[str, Callable[[], bytes]]:
    return {name: read for name, read in stored_files(document).items() if not _is_hidden(document, name)}


def _is_hidden(document: Document, name: str) -> bool:
    """A packed folder keeps its `.env` and `.ssh` as secret as an open one does. What the web serves is no secret."""
    return document.locator.startswith("file:") and bool(re.search(r"(?:^|[/\\])\.(?!\.?[/\\])", name))


FORMAT = Format(
    "ZIP",
    "application/zip",
    lambda document: document.is_container and document.start.startswith(b"PK"),
    _read,
    child_memory_bytes=CHILD_MEMORY_BYTES,
    members=_members,
)
