"""Folders and files that only their user can open. A folder that is already there keeps its mode."""

import os
from contextlib import suppress
from pathlib import Path

FOLDER_MODE = 0o700
FILE_MODE = 0o600
SQLITE_SIDE_FILES = ("-wal", "-shm")


def make_folder(folder: Path) -> None:
    """`mkdir(parents=True)` would leave the parents, the home among them, open to all."""
    if not folder.parent.exists() and folder.parent != folder:
        make_folder(folder.parent)
    folder.mkdir(FOLDER_MODE, exist_ok=True)


def make_database_file(path: Path) -> None:
    """SQLite gives its side files the mode of this one. Those that an earlier release left open are closed too."""
    make_folder(path.parent)
    # A file that is there is not opened, because closing it would drop this process's SQLite locks.
    with suppress(FileExistsError):
        path.touch(FILE_MODE, exist_ok=False)
    for each in (path, *(Path(f"{path}{suffix}") for suffix in SQLITE_SIDE_FILES)):
        with suppress(OSError):
            if (mode := each.stat().st_mode) & 0o077:
                each.chmod(mode & 0o700)


def write_whole(path: Path, content: bytes, draft: Path | None = None) -> None:
    """The file gets all of `content`, or stays as it was. `draft` is its name meanwhile."""
    draft = draft or path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, FILE_MODE)) as file:
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
