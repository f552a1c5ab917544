"""How a document names the files inside it."""

from collections.abc import Sequence

from scoutkit.reading.documents.format import Document, member_address

_MAX_LISTED = 10


def fragment_of(document: Document, name: str) -> str:
    """What to add to the outermost document's address to read this member."""
    return member_address("", f"{document.name}/{name}" if document.name else name)


def listed(document: Document, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(fragment_of(document, name) for name in names[:_MAX_LISTED]) + more
