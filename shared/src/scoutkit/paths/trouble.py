"""Why something under the home cannot be written, with the advice that fits."""

import errno
import sqlite3
from pathlib import Path

from scoutkit.errors import ConfigError
from scoutkit.paths.private import SQLITE_SIDE_FILES


class DamagedIndexError(ConfigError):
    """An index was damaged and has been deleted. It holds nothing of its own, so a second attempt builds it again."""


def index_error(path: Path, error: Exception) -> ConfigError:
    """Deletes the index if `error` shows that it is damaged."""
    if not is_damaged(error):
        return ConfigError(f"{path} {write_trouble(error)}")
    try:
        for suffix in (*SQLITE_SIDE_FILES, ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as refusal:
        return ConfigError(f"{path} is damaged, and {write_trouble(refusal)}")
    return DamagedIndexError(f"{path} was damaged ({error}), and has been deleted. Search again to build it anew.")


def is_locked(error: Exception) -> bool:
    """A file lock that is not got in time raises `TimeoutError`."""
    return isinstance(error, TimeoutError) or _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_damaged(error: Exception) -> bool:
    """A missing table or column gives the plain `SQLITE_ERROR`."""
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def write_trouble(error: Exception) -> str:
    """Completes the sentence that begins with the path."""
    if is_locked(error):
        return "is locked by another program. Close that program, or let it finish."
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    # SQLite reports a quota as an I/O error.
    is_full |= _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    advice = "Free some space" if is_full else "Make it writable"
    return f"cannot be written ({getattr(error, 'strerror', None) or error}). {advice}, or change SCOUTKIT_HOME."


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
