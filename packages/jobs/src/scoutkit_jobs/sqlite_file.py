"""The job store's SQLite file: its format, its connection and what to say when it fails. Every method blocks."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from scoutkit.paths.private import FILE_MODE, SQLITE_SIDE_FILES, make_database_file, make_folder
from scoutkit.paths.trouble import is_damaged, is_locked, write_trouble
from scoutkit_jobs.store import StoreError, stored_text

T = TypeVar("T")

FORMAT_VERSION = 1
# Scoutkit's own writes take milliseconds. A longer lock is waited for once, and then not until a write has succeeded.
_LOCK_WAIT_MS = 1000
_OPENING_WAIT_S = 5
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, fingerprint TEXT, lane TEXT, listed INTEGER, delivered INTEGER,
    state TEXT, updated REAL, request TEXT, work TEXT
);
CREATE INDEX IF NOT EXISTS jobs_by_fingerprint ON jobs (fingerprint, delivered);
CREATE INDEX IF NOT EXISTS jobs_by_state ON jobs (state);
CREATE INDEX IF NOT EXISTS jobs_by_age ON jobs (listed, updated);
CREATE TABLE IF NOT EXISTS steps (
    job TEXT REFERENCES jobs ON DELETE CASCADE, key TEXT, entry BLOB, PRIMARY KEY (job, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Readers that do not know this table are not disturbed by it, so it needs no new version.
_ATTACHMENTS = """
CREATE TABLE IF NOT EXISTS attachments (
    job TEXT REFERENCES jobs ON DELETE CASCADE, name TEXT, entry BLOB, PRIMARY KEY (job, name)
);
"""


class SqliteFile:
    """If the file is moved away or replaced, `on_replaced` gets a last look at it, and its path is opened anew."""

    def __init__(self, home: Path, on_replaced: Callable[[sqlite3.Connection], None]) -> None:
        self.lock_folder = home / "locks"
        self._path = home / "jobs.sqlite3"
        self._side_files = [Path(f"{self._path}{suffix}") for suffix in SQLITE_SIDE_FILES]
        self._on_replaced = on_replaced
        self._connection: sqlite3.Connection | None = None
        self._opened: dict[Path, tuple[int, int] | None] = {}
        self._is_locked = False

    def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with self._open() as db:
                outcome, has_written = work(db), db.in_transaction
        except (sqlite3.Error, OSError) as error:
            if is_locked(error):
                self._note_locked(True)
            advice = "is damaged. Move it away, and a new one will be made."
            raise StoreError(f"{self._path} {advice if is_damaged(error) else write_trouble(error)}") from None
        if has_written and self._is_locked:
            self._note_locked(False)
        return outcome

    def close(self) -> None:
        with suppress(sqlite3.Error, OSError):
            if self._is_replaced():
                with self._opening_turn():
                    self._leave_old_file()
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._connection and not self._is_replaced():
            return self._connection
        with self._opening_turn():
            if self._connection:
                self._on_replaced(self._connection)
                self._leave_old_file()
            if not self._path.exists():
                for path in self._side_files:  # another process may still use them, with the file that was moved
                    path.unlink(missing_ok=True)
            make_database_file(self._path)
            db = sqlite3.connect(self._path, timeout=self._wait_ms / 1000, isolation_level="IMMEDIATE")
            try:
                self._prepare(db)
            except BaseException:
                db.close()
                raise
            self._opened = {path: _identity(path) for path in (self._path, *self._side_files)}
        self._connection = db
        return db

    def _opening_turn(self) -> FileLock:
        """Changing the journal mode does not wait for other processes, so they take turns."""
        make_folder(self.lock_folder)
        return FileLock(self.lock_folder / "opening", 0 if self._is_locked else _OPENING_WAIT_S, FILE_MODE)

    def _prepare(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise StoreError(f"{self._path} was written by a newer Scoutkit and is left untouched. Upgrade Scoutkit.")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
        if version < FORMAT_VERSION:
            db.executescript(_SCHEMA)
        db.executescript(_ATTACHMENTS)
        db.row_factory, db.text_factory = sqlite3.Row, stored_text

    def _is_replaced(self) -> bool:
        return self._connection is not None and _identity(self._path) != self._opened[self._path]

    def _leave_old_file(self) -> None:
        """Its newest rows are still in its side files, which SQLite would take for those of the new file."""
        db, self._connection = self._connection, None
        if db:
            with suppress(sqlite3.Error):
                db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            stale = [path for path in self._side_files if _identity(path) == self._opened[path]]
            db.close()
            for path in stale:
                path.unlink(missing_ok=True)

    @property
    def _wait_ms(self) -> int:
        return 0 if self._is_locked else _LOCK_WAIT_MS

    def _note_locked(self, is_now: bool) -> None:
        self._is_locked = is_now
        if self._connection:
            self._connection.execute(f"PRAGMA busy_timeout = {self._wait_ms}")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino
