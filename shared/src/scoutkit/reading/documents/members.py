"""The files inside a document: how they are addressed, and the marks that stand for them in its text."""

from collections.abc import Sequence

from scoutkit.reading.documents.format import Document, member_address
from scoutkit.reading.documents.result import Extracted

_MAX_LISTED = 10
_PICTURES = "Pictures are not in the text. To see one, add its #member=NAME to the address and use view=image."
_FILES = "Partial: embedded files, such as old-style equations, were not read. Those with a #member=NAME can be."


def fragment_of(document: Document, name: str) -> str:
    """What to add to the outermost document's address to read this member."""
    return member_address("", f"{document.name}/{name}" if document.name else name)


def listed(document: Document, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(fragment_of(document, name) for name in names[:_MAX_LISTED]) + more


class Inserts:
    """Marks where pictures and embedded files stand. An empty name is for one that cannot be fetched."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.pictures: list[str] = []
        self.files: list[str] = []

    def picture(self, name: str) -> str:
        self.pictures.append(name)
        return f" [Picture: {fragment_of(self._document, name) if name else 'not available'}] "

    def file(self, name: str) -> str:
        self.files.append(name)
        return f" [Embedded file: {fragment_of(self._document, name) if name else 'not read'}] "

    def summary(self) -> Extracted:
        names = list(dict.fromkeys(filter(None, self.pictures + self.files)))
        found = Extracted("", notices=(_PICTURES,) * any(self.pictures), members=names)
        return found.lacking(_FILES) if self.files else found
