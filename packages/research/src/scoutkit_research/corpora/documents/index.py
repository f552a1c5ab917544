"""A full-text index of documents, in SQLite. It holds their words, so only the user may read it."""

import re
import sqlite3
from collections.abc import Collection, Container, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from scoutkit.errors import ConfigError
from scoutkit.paths.private import make_database_file
from scoutkit.paths.trouble import DamagedIndexError, index_error
from scoutkit.text.language import FILLER
from scoutkit.text.lines import one_line
from scoutkit.text.markdown import without_links
from scoutkit.text.splitting import split_passages
from scoutkit.text.words import terms
from scoutkit_search import Hit

FORMAT_VERSION = 1
# A passage's row is its file's id times this, plus its place, so that a file's rows are one range.
_ROWS_A_FILE = 1 << 20
_SNIPPET_CHARS = 500
_HEADING_LINE = re.compile(r"\A(?:#{1,6} .*\n+)+")
_MOST_QUERY_TERMS = 60
_BUSY_TIMEOUT_S = 20
_EACH_TIME = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, url TEXT, title TEXT, date TEXT, problem TEXT
);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(words, snippet UNINDEXED, tokenize = 'ascii');
PRAGMA user_version = {FORMAT_VERSION};
"""


class DocumentIndex:
    """A `stamp` names a file's size and time, and changes when the file does. Every method blocks."""

    def __init__(self, home: Path) -> None:
        self._path = home / "documents.sqlite3"

    def stamps(self) -> dict[bytes, tuple[str, str]]:
        """Each indexed file's stamp, and why it could not be read."""
        with self._open_to_read() as db:
            return {
                path: (stamp, problem) for path, stamp, problem in db.execute("SELECT path, stamp, problem FROM files")
            }

    def put(self, path: bytes, stamp: str, about: Hit, rows: list[tuple[str, str]], problem: str = "") -> None:
        with self._open() as db:
            _remove(db, path)
            values = (path, stamp, about.url, about.title, about.published, problem)
            first = (
                db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0
            ) * _ROWS_A_FILE
            db.executemany(
                "INSERT INTO passages (rowid, words, snippet) VALUES (?, ?, ?)",
                ((first + at, *row) for at, row in enumerate(rows[:_ROWS_A_FILE])),
            )

    def remove(self, paths: Collection[bytes]) -> None:
        """Their words are overwritten, since their folder may have been disallowed."""
        if not paths:
            return
        with self._open() as db:
            for path in paths:
                _remove(db, path)
            db.execute("INSERT INTO passages (passages) VALUES ('optimize')")

    def search(self, query: str, among: Container[bytes]) -> Generator[Hit, None, None]:
        """The files `among` those, best first, each with its best passage."""
        wanted = terms(" ".join(word for word in query.split() if word.lower() not in FILLER)) or terms(query)
        match = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(wanted))[:_MOST_QUERY_TERMS])
        seen = set()
        with self._open_to_read() as db:
            for (row,) in db.execute("SELECT rowid FROM passages(?) ORDER BY rank", (match,)) if match else ():
                if (file := row // _ROWS_A_FILE) not in seen:
                    seen.add(file)
                    path, url, title, date = db.execute(
                        "SELECT path, url, title, date FROM files WHERE id = ?", (file,)
                    ).fetchone()
                    if path in among:
                        snippet = db.execute("SELECT snippet FROM passages WHERE rowid = ?", (row,)).fetchone()[0]
                        yield Hit(url, title, snippet, published=date)

    @contextmanager
    def _open_to_read(self) -> Iterator[sqlite3.Connection]:
        """SQLite makes side files even to read. In a full or read-only home, the index is read without them."""
        with ExitStack() as stack:
            try:
                db = stack.enter_context(self._open())
            except DamagedIndexError:
                raise
            except ConfigError:
                if not self._path.is_file() or not self._path.stat().st_size:
                    raise
                db = stack.enter_context(self._open("?immutable=1"))
            yield db

    @contextmanager
    def _open(self, options: str = "") -> Iterator[sqlite3.Connection]:
        try:
            make_database_file(self._path)
            address = self._path.absolute().as_uri() + options
            with closing(
                sqlite3.connect(address, timeout=_BUSY_TIMEOUT_S, isolation_level="IMMEDIATE", uri=True)
            ) as db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise ConfigError(f"{self._path} was written by a newer Scoutkit. Upgrade Scoutkit.")
                db.executescript((_SCHEMA if version < FORMAT_VERSION else "") + _EACH_TIME)
                with db:
                    yield db
        except (sqlite3.DatabaseError, OSError) as error:
            raise index_error(self._path, error) from None


def rows_of(title: str, text: str) -> list[tuple[str, str]]:
    """Each passage's index terms and its snippet."""
    return [
        (
            " ".join(terms(f"{title} {each.heading} {each.shown}")),
            one_line(f"{each.heading}: {_HEADING_LINE.sub('', each.text)}".removeprefix(": "), _SNIPPET_CHARS),
        )
        for each in split_passages(without_links(text))
    ]


def _remove(db: sqlite3.Connection, path: bytes) -> None:
    for (file,) in db.execute("DELETE FROM files WHERE path = ? RETURNING id", (path,)).fetchall():
        db.execute(
            "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (file * _ROWS_A_FILE, (file + 1) * _ROWS_A_FILE - 1)
        )
