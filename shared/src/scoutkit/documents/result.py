"""What extraction makes of a document."""

from dataclasses import dataclass

from scoutkit.documents.block_pages import Wall

MAX_TEXT_CHARS = 5_000_000


@dataclass(frozen=True)
class Extracted:
    text: str
    title: str = ""
    author: str = ""
    date: str = ""
    notices: tuple[str, ...] = ()
    wall: Wall | None = None
    refresh_to: str = ""  # where the page sends its reader at once
    needs_scripts: bool = False


class UnreadableError(Exception):
    """Its message completes the sentence that begins with the document's address."""
