"""Jobs in one SQLite file that several processes share.

A claim is a lock on a file, not a lease: the system frees it the moment its holder dies, and never while it sleeps.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from scoutkit_jobs.job import OUTLINE_FIELDS, Job, changing_fields, from_record, to_record
from scoutkit_jobs.store import JOINABLE_S, KEEP_LISTED_S, KEEP_UNLISTED_S, QueueFullError, StoreError

T = TypeVar("T")

FORMAT_VERSION = 1
_BUSY_TIMEOUT_S = 5
_PRUNE_EVERY_S = 600
_UNFINISHED = "state IN ('queued', 'running')"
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


class SqliteStore:
    def __init__(self, home: Path) -> None:
        self._path = home / "jobs.sqlite3"
        self._lock_folder = home / "locks"
        self._thread = ThreadPoolExecutor(1, "jobs")
        self._connection: sqlite3.Connection | None = None
        self._claims: dict[str, BaseFileLock] = {}
        self._pruned_at = 0.0

    async def add(self, job: Job, max_unfinished: int) -> Job:
        def add(db: sqlite3.Connection) -> Job:
            db.execute("BEGIN IMMEDIATE")
            self._prune(db)
            since = time.time() - JOINABLE_S
            twin = db.execute(
                "SELECT * FROM jobs WHERE fingerprint = ? AND delivered = 0 AND updated > ? "
                f"AND ({_UNFINISHED} OR state = 'done')",
                (job.fingerprint, since),
            ).fetchone()
            if twin:
                return from_record(twin)
            waiting = f"SELECT count(*) FROM jobs WHERE {_UNFINISHED} AND lane != 'quick' AND updated > ?"
            if job.lane != "quick" and db.execute(waiting, (since,)).fetchone()[0] >= max_unfinished:
                raise QueueFullError(max_unfinished)
            record = to_record(job)
            db.execute(f"INSERT INTO jobs ({', '.join(record)}) VALUES (:{', :'.join(record)})", record)
            return job

        return await self._transact(add)

    async def get(self, job_id: str) -> Job | None:
        found = await self._select("WHERE id = ?", job_id)
        return found[0] if found else None

    async def recent(self, limit: int) -> list[Job]:
        return await self._select("WHERE listed = 1 ORDER BY updated DESC LIMIT ?", limit)

    async def outlines(self, offset: int, limit: int) -> list[Job] | None:
        # The plus keeps SQLite from using the index on `listed`, after which it would have to sort every job.
        find = f"SELECT {', '.join(OUTLINE_FIELDS)} FROM jobs WHERE +listed = 1 ORDER BY rowid DESC LIMIT ? OFFSET ?"
        return await self._transact(lambda db: list(map(from_record, db.execute(find, (limit, offset)))) or None)

    async def delete(self, job_id: str) -> None:
        await self._transact(lambda db: db.execute("DELETE FROM jobs WHERE id = ?", (job_id,)).rowcount)

    async def claim(self, job_id: str) -> bool:
        def claim(_: sqlite3.Connection) -> bool:
            lock = FileLock(self._lock_folder / job_id)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            self._claims[job_id] = lock
            return True

        return await self._transact(claim)

    async def release(self, job_id: str) -> None:
        def release(db: sqlite3.Connection) -> None:
            if lock := self._claims.pop(job_id, None):
                lock.release()
                # Removing the file of a job that can still run would let two processes each lock their own.
                if not _is_unfinished(db, job_id):
                    with suppress(OSError):
                        (self._lock_folder / job_id).unlink()

        await self._transact(release)

    async def save_and_renew(self, job: Job, *, changed: bool) -> bool:
        if not changed:
            return await self._transact(lambda db: _is_unfinished(db, job.id))
        fields, finished = changing_fields(job) | {"id": job.id}, job.is_finished

        def keep(db: sqlite3.Connection) -> bool:
            change = (
                f"UPDATE jobs SET state = :state, updated = :updated, work = :work WHERE id = :id AND {_UNFINISHED}"
            )
            kept = db.execute(change, fields).rowcount == 1
            if finished:
                db.execute("DELETE FROM steps WHERE job = :id", fields)
            return kept

        return await self._transact(keep)

    async def cancel(self, job_id: str) -> None:
        def cancel(db: sqlite3.Connection) -> None:
            change = f"UPDATE jobs SET state = 'cancelled', updated = ? WHERE id = ? AND {_UNFINISHED}"
            db.execute(change, (time.time(), job_id))
            db.execute("DELETE FROM steps WHERE job = ?", (job_id,))

        await self._transact(cancel)

    async def flag(self, job_id: str, name: Literal["listed", "delivered"]) -> None:
        await self._transact(lambda db: db.execute(f"UPDATE jobs SET {name} = 1 WHERE id = ?", (job_id,)).rowcount)

    async def recall(self, job_id: str, key: str) -> bytes | None:
        find = "SELECT entry FROM steps WHERE job = ? AND key = ?"
        row = await self._transact(lambda db: db.execute(find, (job_id, key)).fetchone())
        return row[0] if row else None

    async def recall_all(self, job_id: str) -> list[bytes]:
        find = "SELECT entry FROM steps WHERE job = ?"
        return await self._transact(lambda db: [row[0] for row in db.execute(find, (job_id,))])

    async def record(self, job_id: str, key: str, entry: bytes) -> None:
        put = f"INSERT OR REPLACE INTO steps SELECT id, ?, ? FROM jobs WHERE id = ? AND {_UNFINISHED}"
        await self._transact(lambda db: db.execute(put, (key, entry, job_id)).rowcount)

    async def attach(self, job_id: str, name: str, entry: bytes) -> None:
        put = "INSERT OR REPLACE INTO attachments SELECT id, ?, ? FROM jobs WHERE id = ?"
        await self._transact(lambda db: db.execute(put, (name, entry, job_id)).rowcount)

    async def attachment(self, job_id: str, name: str) -> bytes | None:
        find = "SELECT entry FROM attachments WHERE job = ? AND name = ?"
        row = await self._transact(lambda db: db.execute(find, (job_id, name)).fetchone())
        return row[0] if row else None

    async def aclose(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._close))

    async def _select(self, clause: str, value: str | int) -> list[Job]:
        return await self._transact(
            lambda db: list(map(from_record, db.execute(f"SELECT * FROM jobs {clause}", (value,))))
        )

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def transact() -> T:
            try:
                with self._open() as db:
                    return work(db)
            except (sqlite3.Error, OSError, ValueError, TypeError) as error:
                raise self._trouble(error) from None

        return await asyncio.wrap_future(self._thread.submit(transact))

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock_folder.mkdir(exist_ok=True)
            db = sqlite3.connect(self._path, timeout=_BUSY_TIMEOUT_S, isolation_level="IMMEDIATE")
            try:
                self._prepare(db)
            except BaseException:
                db.close()
                raise
            self._connection = db
        return self._connection

    def _prepare(self, db: sqlite3.Connection) -> None:
        # Changing the journal mode does not wait for other processes, so they take turns here.
        with FileLock(self._lock_folder / "opening", timeout=_BUSY_TIMEOUT_S):
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise StoreError(
                    f"{self._path} was written by a newer Scoutkit and is left untouched. Upgrade Scoutkit."
                )
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
            if version < FORMAT_VERSION:
                db.executescript(_SCHEMA)
            db.executescript(_ATTACHMENTS)
        db.row_factory = sqlite3.Row

    def _prune(self, db: sqlite3.Connection) -> None:
        now = time.time()
        if now - self._pruned_at > _PRUNE_EVERY_S:
            self._pruned_at = now
            old = f"updated < ? OR (listed = 0 AND updated < ? AND NOT {_UNFINISHED})"
            db.execute(f"DELETE FROM jobs WHERE {old}", (now - KEEP_LISTED_S, now - KEEP_UNLISTED_S))
            for path in self._lock_folder.iterdir():
                if path.name != "opening" and not _is_unfinished(db, path.name):
                    with suppress(OSError):
                        path.unlink()

    def _trouble(self, error: Exception) -> StoreError:
        if isinstance(error, OSError | sqlite3.OperationalError):
            reason = getattr(error, "strerror", None) or error
            return StoreError(f"{self._path} cannot be written ({reason}). Free some space, or change SCOUTKIT_HOME.")
        return StoreError(f"{self._path} is damaged. Move it away, and a new one will be made.")

    def _close(self) -> None:
        while self._claims:
            self._claims.popitem()[1].release()
        if self._connection:
            self._connection.close()
            self._connection = None


def _is_unfinished(db: sqlite3.Connection, job_id: str) -> bool:
    return db.execute(f"SELECT 1 FROM jobs WHERE id = ? AND {_UNFINISHED}", (job_id,)).fetchone() is not None
