"""A full-text index of documents, in SQLite. It holds their words, so only the user may read it."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from scoutkit.errors import ConfigError
from scoutkit.paths.private import make_database_file
from scoutkit.paths.trouble import DamagedIndexError, index_error
from scoutkit.text.wanted import searchable
from scoutkit_research.corpora.documents.pieces import Piece
from scoutkit_search import Hit

FORMAT_VERSION = 2
MEMBER = "#member="
# A piece's row is its file's id times this, plus its place, so that a file's rows are one range. An aside's is odd.
ROWS_A_FILE = 1 << 20
_BUSY_TIMEOUT_S = 20
_EACH_TIME = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
# A new index is an empty one of version 1, migrated. That version kept only the first five letters of each word and
# the beginning of each passage. Those are searched until the file has been read again.
_MIGRATION = (
    "CREATE TABLE IF NOT EXISTS files ("
    "id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, url TEXT, title TEXT, date TEXT, problem TEXT)",
    "CREATE TABLE IF NOT EXISTS passages (words, snippet)",
    """ALTER TABLE files ADD rest TEXT DEFAULT '[""]'""",
    "CREATE VIRTUAL TABLE pieces USING fts5(heads, words, stems, text UNINDEXED, places UNINDEXED, "
    """tokenize = "porter unicode61 remove_diacritics 0 categories 'L* N* Co M*'")""",
    "INSERT INTO pieces (rowid, words, stems, text, places) "
    f"SELECT rowid + rowid % {ROWS_A_FILE}, searchable(snippet), words, snippet, '[]' FROM passages "
    f"WHERE rowid % {ROWS_A_FILE} < {ROWS_A_FILE // 2}",
    "DROP TABLE passages",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


@dataclass(frozen=True)
class Entry:
    """A file, or a document in an archive. `stamp` changes when the file does."""

    id: int
    key: bytes  # its path, with any `#member=NAME`
    stamp: str
    about: Hit
    problem: str  # why not all of it can be read
    rest: list[str]  # the parts that are still to be read, of which "" is the first

    @property
    def path(self) -> bytes:
        return self.key.removesuffix(f"{MEMBER}{self.member}".encode()) if self.member else self.key

    @property
    def member(self) -> str:
        return self.about.url.partition(MEMBER)[2]  # In an address, a "#" in the file's own name is quoted.

    @property
    def name(self) -> str:
        return f"{os.fsdecode(self.path).rpartition(os.sep)[2]} {unquote(self.member)}".strip()


class DocumentIndex:
    """Every method blocks."""

    def __init__(self, home: Path) -> None:
        self._path = home / "documents.sqlite3"

    def entries(self) -> list[Entry]:
        with self.opened_to_read() as db:
            return list(map(_entry, db.execute("SELECT * FROM files")))

    def remove(self, keys: Collection[bytes]) -> None:
        """Their words are overwritten, since their folder may have been disallowed."""
        if not keys:
            return
        with self.opened() as db:
            for key in keys:
                _remove(db, key)
            db.execute("INSERT INTO pieces (pieces) VALUES ('optimize')")

    @contextmanager
    def opened_to_read(self) -> Iterator[sqlite3.Connection]:
        """SQLite makes side files even to read. In a full or read-only home, the index is read without them."""
        with ExitStack() as stack:
            try:
                db = stack.enter_context(self.opened())
            except DamagedIndexError:
                raise
            except ConfigError:
                if not self._path.is_file() or not self._path.stat().st_size:
                    raise
                db = stack.enter_context(self.opened("?immutable=1"))
            yield db

    @contextmanager
    def opened(self, options: str = "") -> Iterator[sqlite3.Connection]:
        try:
            make_database_file(self._path)
            address = self._path.absolute().as_uri() + options
            with closing(
                sqlite3.connect(address, timeout=_BUSY_TIMEOUT_S, isolation_level="IMMEDIATE", uri=True)
            ) as db:
                db.executescript(_EACH_TIME)
                if (version := _version(db)) > FORMAT_VERSION:
                    raise ConfigError(f"{self._path} was written by a newer Scoutkit. Upgrade Scoutkit.")
                if version < FORMAT_VERSION:
                    _migrate(db)
                with db:
                    yield db
        except (sqlite3.DatabaseError, OSError) as error:
            raise index_error(self._path, error) from None


def entry_at(db: sqlite3.Connection, key: bytes) -> Entry | None:
    found = db.execute("SELECT * FROM files WHERE path = ?", (key,)).fetchone()
    return _entry(found) if found else None


def save(
    db: sqlite3.Connection, before: Entry | None, entries: list[Entry], pieces: list[Piece], *, is_first_part: bool
) -> None:
    """The first entry gets the pieces. Nothing is saved if another process has changed it since it was `before`."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        if entry_at(db, entries[0].key) != before:
            return
        for each in entries if is_first_part else ():
            _remove(db, each.key)
        for each in reversed(entries):
            about = (each.about.url, each.about.title, each.about.published)
            values = (
                None if is_first_part else each.id,
                each.key,
                each.stamp,
                *about,
                each.problem,
                json.dumps(each.rest),
            )
            file = db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0
        last = db.execute(
            "SELECT rowid FROM pieces WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC", _rows_of(file)
        ).fetchone()
        first = last[0] // 2 * 2 + 2 if last else file * ROWS_A_FILE
        db.executemany(
            "INSERT INTO pieces (rowid, heads, words, text, places) VALUES (?, ?, ?, ?, ?)",
            ((first + 2 * at + piece.is_aside, *piece[1:]) for at, piece in enumerate(pieces)),
        )


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.create_function("searchable", 1, searchable)
    with db:
        db.execute("BEGIN IMMEDIATE")
        for statement in _MIGRATION if _version(db) < FORMAT_VERSION else ():  # Another process may have been first.
            db.execute(statement)


def _entry(row: Any) -> Entry:
    number, key, stamp, url, title, date, problem, rest = row
    return Entry(number, key, stamp, Hit(url, title, published=date), problem, json.loads(rest))


def _rows_of(file: int) -> tuple[int, int]:
    return file * ROWS_A_FILE, (file + 1) * ROWS_A_FILE - 1


def _remove(db: sqlite3.Connection, key: bytes) -> None:
    for (file,) in db.execute("DELETE FROM files WHERE path = ? RETURNING id", (key,)).fetchall():
        db.execute("DELETE FROM pieces WHERE rowid BETWEEN ? AND ?", _rows_of(file))
