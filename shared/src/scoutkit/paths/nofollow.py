"""Opens a path that was already resolved and judged, refusing any link that has appeared on it since."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":

    def open_descriptor(root: Path, path: Path) -> int:
        descriptor = os.open(path, os.O_RDONLY | os.O_BINARY)
        try:
            # Windows has no `dir_fd`, but an open file pins its folders, so a second look settles it.
            _require_unlinked(path)
            if not os.path.samestat(os.fstat(descriptor), path.stat()):
                raise OSError(errno.ELOOP, "it was replaced while being opened")
        except OSError:
            os.close(descriptor)
            raise
        return descriptor

    @contextmanager
    def scan_folder(root: Path, path: Path) -> Iterator[Iterator[os.DirEntry[str]]]:
        with os.scandir(path) as entries:
            _require_unlinked(path)
            yield entries

    def _require_unlinked(path: Path) -> None:
        if Path(os.path.realpath(path)) != path:
            raise OSError(errno.ELOOP, "it leads through a link")

else:

    def open_descriptor(root: Path, path: Path, last_flags: int = 0) -> int:
        # O_PATH passes through a folder that may be entered but not listed. O_NONBLOCK: a FIFO would wait for ever.
        folder_flags = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
        *folders, last = path.relative_to(root).parts or (".",)
        parent = os.open(root, folder_flags)
        try:
            for name in folders:
                child = os.open(name, folder_flags, dir_fd=parent)
                os.close(parent)
                parent = child
            return os.open(last, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY | last_flags, dir_fd=parent)
        finally:
            os.close(parent)

    @contextmanager
    def scan_folder(root: Path, path: Path) -> Iterator[Iterator[os.DirEntry[str]]]:
        descriptor = open_descriptor(root, path, os.O_DIRECTORY)
        try:
            with os.scandir(descriptor) as entries:
                yield entries
        finally:
            os.close(descriptor)
