"""Replaces a file of the user's in one step, in its own encoding, after making a backup."""

import codecs
import os
import secrets
import shutil
import time
from itertools import count
from pathlib import Path

from scoutkit.errors import InputError

_MAX_BYTES = 100_000_000  # Claude Code keeps its history in the same file
# The same bytes must be written back, so the encoding is never guessed: unknown bytes pass through as they are.
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class UserFile:
    """Raises `InputError` with a reason that completes "The file was left alone: ...", or `OSError`."""

    def __init__(self, path: Path) -> None:
        self._path = Path(os.path.realpath(path))  # a link into a dotfiles folder stays a link
        self._raw = self._read()
        raw = self._raw or b""
        self._mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, "utf-8")
        try:
            self.text = raw.removeprefix(self._mark).decode(self._encoding, "surrogateescape")
        except UnicodeError:
            raise InputError("it is not text") from None

    def replace(self, text: str) -> Path | None:
        """The backup, if there was a file."""
        if self._raw is not None and not os.access(self._path, os.W_OK):
            raise InputError("it is read-only")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Beside the file, since on Windows it would keep the owner-only rights of a temporary folder.
        draft = self._path.with_name(f".scoutkit-{secrets.token_hex(4)}")
        try:
            _create(draft, self._mark + text.encode(self._encoding, "surrogateescape"))
            if self._read() != self._raw:
                raise InputError("another program changed it just now")
            backup = None
            if self._raw is not None:
                backup = self._back_up(self._raw)
                shutil.copymode(self._path, draft)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        return backup

    def _read(self) -> bytes | None:
        if not self._path.exists():
            return None
        if not self._path.is_file():
            raise InputError("it is not a file")
        if self._path.stat().st_size > _MAX_BYTES:
            raise InputError(f"it is over {_MAX_BYTES // 1_000_000} MB")
        return self._path.read_bytes()

    def _back_up(self, raw: bytes) -> Path:
        stem = f"{self._path}.{time.strftime('%Y%m%d-%H%M%S')}"
        names = (Path(f"{stem}{f'-{number}' * (number > 1)}.bak") for number in count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        _create(backup, raw)
        return backup


def _create(path: Path, content: bytes) -> None:
    """For the owner alone, since these files hold keys."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
