"""ZIP archives, within limits. A member is only ever read into memory, so its name can lead nowhere on disk."""

import zipfile
from typing import Any

from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import DocumentError

MAX_UNPACKED_BYTES = 200_000_000
MAX_SHEET_BYTES = 1_000_000_000  # A workbook's sheets are streamed, and a million rows take 400 MB.
MAX_MEMBERS = 20_000


def open_archive(document: Document) -> zipfile.ZipFile:
    """The stated sizes can be trusted, because `zipfile` never inflates a member beyond its own."""
    archive = zipfile.ZipFile(document.open())
    members = archive.infolist()
    sheets = sum(member.file_size for member in members if member.filename.startswith("xl/worksheets/sheet"))
    others = sum(member.file_size for member in members) - sheets
    if len(members) > MAX_MEMBERS or others > MAX_UNPACKED_BYTES or sheets > MAX_SHEET_BYTES:
        most = MAX_SHEET_BYTES if sheets > MAX_SHEET_BYTES else MAX_UNPACKED_BYTES
        limits = f"{most // 1_000_000} MB or {MAX_MEMBERS:,} parts"
        raise DocumentError(f"unpacks to more than the limit of {limits}. Split it, or look for a smaller version.")
    if any(member.flag_bits & 1 for member in members):
        raise locked()
    return archive


def locked() -> DocumentError:
    return DocumentError("is locked with a password or by its publisher. Use a copy that is not locked.")


def parse_xml(data: bytes) -> Any:
    """No entity is expanded, and nothing outside the document is loaded."""
    from lxml import etree  # type: ignore[import-untyped]

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)


def name_of(element: Any) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str) -> str:
    """An attribute in any namespace. It is empty if it, or the element, is missing."""
    for key, value in () if element is None else element.items():
        if key.endswith(name) and key.rpartition("}")[2] == name:
            return str(value)
    return ""


def link_id(element: Any) -> str:
    """The attribute by which an element points to another part, or to an address."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if "relationships}" in key and value), "")
