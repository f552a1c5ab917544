"""A folder as a page: a table of its subfolders and documents."""

from datetime import date
from pathlib import Path

from scoutkit.errors import InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.documents import entries_in
from scoutkit.paths.forms import printable
from scoutkit.reading.documents.markup import markdown_table
from scoutkit.reading.page import Page


def folder_page(roots: AllowedRoots, folder: Path, home: Path, query: str) -> Page:
    """A query keeps the names that hold each of its words. Names are not escaped, since they are to be copied."""
    try:
        entries = list(entries_in(roots, folder, home))
    except OSError as error:
        raise InputError(f"Cannot list {printable(str(folder))}: {error.strerror}. Check its permissions.") from None
    entries = [each for each in entries if all(word in each[0].name.casefold() for word in query.casefold().split())]
    rows = [
        [printable(path.name), kind, "" if kind == "folder" else _size(status.st_size), _day(status.st_mtime)]
        for path, kind, status in sorted(entries, key=lambda each: (each[1] != "folder", each[0].name.casefold()))
        if kind
    ]
    folders = sum(row[1] == "folder" for row in rows)
    text = f"Documents: {len(rows) - folders:,}. Subfolders: {folders:,}. Other files: {len(entries) - len(rows):,}."
    if query:
        text += " Only names were searched. quick_search with sources=documents searches the text."
    if rows:
        text += "\n\n" + markdown_table([["Name", "Kind", "Size", "Changed"], *rows])
    return Page(folder.as_uri(), folder.as_uri(), printable(folder.name), text, "inode/directory")


def _size(count: int) -> str:
    return f"{count} B" if count < 1000 else f"{count / 1000:.0f} kB" if count < 999_500 else f"{count / 1e6:.1f} MB"


def _day(stamp: float) -> str:
    try:
        return date.fromtimestamp(stamp).isoformat()
    except (OverflowError, OSError, ValueError):
        return ""
