"""Why something under the home cannot be written, with the advice that fits."""

import errno
import sqlite3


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
