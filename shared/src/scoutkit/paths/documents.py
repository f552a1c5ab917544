"""Which files in a folder count as documents."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scoutkit.paths.allowed import AllowedRoots, is_hidden

_SUFFIXES_BY_KIND = {
    "PDF": ".pdf",
    "text document": ".docx .doc .odt .rtf",
    "slides": ".pptx .ppt .odp",
    "table": ".xlsx .xls .ods .csv .tsv",
    "mail": ".eml .msg",
    "notebook": ".ipynb",
    "archive": ".zip",
    "book": ".epub",
    "text": ".md .markdown .txt .rst",
    "web page": ".html .htm",
}
KINDS = {suffix: kind for kind, suffixes in _SUFFIXES_BY_KIND.items() for suffix in suffixes.split()}
SUFFIXES = tuple(KINDS)
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")


def kind_of(name: str) -> str:
    """By the suffix. It is empty for a file that is no document."""
    return KINDS.get(name[name.rfind(".") :].lower(), "")


def entries_in(roots: AllowedRoots, folder: Path, home: Path) -> Iterator[tuple[Path, str, os.stat_result]]:
    """Each entry with its kind, which may be "folder" or "". Links, hidden files and our own `home` are left out."""
    with roots.scan(folder) as entries:
        for entry in entries:
            path = folder / entry.name
            if is_hidden(path) or entry.name.startswith("~$") or entry.name in _NOT_DOCUMENTS:
                continue
            with suppress(OSError):
                if entry.is_file(follow_symlinks=False):
                    yield path, kind_of(entry.name), entry.stat(follow_symlinks=False)
                elif entry.is_dir(follow_symlinks=False) and path != home:
                    yield path, "folder", entry.stat(follow_symlinks=False)
