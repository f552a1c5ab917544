"""The index on disk. Each fact is its own transaction, so a killed process loses at most the picture in hand."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from scoutkit.paths.private import FILE_MODE, make_database_file
from scoutkit.paths.trouble import index_error

# It can always be made again, so another format gets another file, and two releases can share a home.
FORMAT_VERSION = 1
_BUSY_SECONDS = 30
_MOST_SINGLE_LOOKUPS = 5000
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
-- `value` is a time for the kind 'taken', a row of `originals` for 'copies', JSON for 'differences',
-- and otherwise a row of `contents`.
CREATE TABLE facts (kind TEXT, path BLOB, stamp TEXT, maker TEXT, problem TEXT, value, PRIMARY KEY (kind, path))
    WITHOUT ROWID;
CREATE INDEX copies ON facts (value) WHERE kind = 'copies';
CREATE TABLE contents (id INTEGER PRIMARY KEY AUTOINCREMENT, data BLOB);
CREATE VIRTUAL TABLE words USING fts5(folded, tokenize = 'trigram case_sensitive 1', columnsize = 0);
CREATE TABLE originals (id INTEGER PRIMARY KEY AUTOINCREMENT, shade REAL, shape REAL, coarse BLOB, fine BLOB);
CREATE INDEX looks ON originals (shade, shape, coarse);
CREATE TRIGGER drop_contents AFTER DELETE ON facts WHEN old.kind IN ('text', 'shows') BEGIN
    DELETE FROM contents WHERE id = old.value;
    DELETE FROM words WHERE rowid = old.value;
END;
CREATE TRIGGER drop_original AFTER DELETE ON facts WHEN old.kind = 'copies' BEGIN
    DELETE FROM originals WHERE id = old.value
        AND NOT EXISTS (SELECT 1 FROM facts INDEXED BY copies WHERE kind = 'copies' AND value = old.value);
END;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_UNDER = "FROM facts WHERE kind = ?2 AND path > ?3 AND path < ?4"

Database = sqlite3.Connection
Fact = tuple[str, str, str, Any]
"""The file's stamp, what made the fact, why the file could not be read, and the value."""


@contextmanager
def opened(home: Path) -> Iterator[Database]:
    folder = home / "pictures"
    path = folder / f"index-{FORMAT_VERSION}.sqlite3"
    try:
        make_database_file(path)
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE")) as db:
            with FileLock(folder / "opening.lock", timeout=_BUSY_SECONDS, mode=FILE_MODE):
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    db.executescript(_SCHEMA)
            db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
            yield db
    except (OSError, sqlite3.DatabaseError) as error:
        raise index_error(path, error) from None


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def values_under(db: Database, kind: str, folder: Path, makers: str) -> dict[str, Any]:
    """Every fact's value, by `stamp/name`. The stamp is left empty if the fact has a problem or other makers.

    They come as one row, which takes half the time of a row each. No name holds two slashes in a row.
    """
    keys, values = db.execute(
        "SELECT CAST(group_concat(CASE WHEN problem = '' AND maker = ?5 THEN stamp ELSE '' END"
        f" || '/' || substr(path, ?1), '//') AS BLOB), json_group_array(value) {_UNDER}",
        (*_range_of(kind, folder), makers),
    ).fetchone()
    return dict(zip(keys.decode(errors="surrogatepass").split("//"), json.loads(values), strict=True)) if keys else {}


def facts_under(db: Database, kind: str, folder: Path) -> dict[str, Fact]:
    """By their names relative to the folder."""
    rows = db.execute(f"SELECT substr(path, ?1), stamp, maker, problem, value {_UNDER}", _range_of(kind, folder))
    return {row[0].decode(errors="surrogatepass"): row[1:] for row in rows}


def facts_of(db: Database, kind: str, folder: Path, names: Collection[str]) -> dict[str, Fact]:
    """At least those of these names."""
    if len(names) > _MOST_SINGLE_LOOKUPS:
        return facts_under(db, kind, folder)
    return {name: fact for name in names if (fact := fact_of(db, kind, folder / name))}


def fact_of(db: Database, kind: str, path: Path) -> Fact | None:
    query = "SELECT stamp, maker, problem, value FROM facts WHERE kind = ? AND path = ?"
    found: Fact | None = db.execute(query, (kind, _key(path))).fetchone()
    return found


def add_fact(db: Database, kind: str, path: Path, fact: Fact) -> None:
    db.execute("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", (kind, _key(path), *fact))


def forget(db: Database, path: Path, *kinds: str) -> None:
    db.executemany("DELETE FROM facts WHERE kind = ? AND path = ?", [(kind, _key(path)) for kind in kinds])


def add_content(db: Database, data: bytes) -> int:
    return db.execute("INSERT INTO contents (data) VALUES (?)", (data,)).lastrowid or 0


def _range_of(kind: str, folder: Path) -> tuple[int, str, bytes, bytes]:
    prefix = _key(folder).rstrip(b"/") + b"/"
    return len(prefix) + 1, kind, prefix, prefix[:-1] + b"0"  # "0" follows "/".


def _key(path: Path) -> bytes:
    return path.as_posix().encode(errors="surrogatepass")
