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

from scoutkit.paths.private import FILE_MODE, make_folder
from scoutkit.paths.trouble import is_damaged
from scoutkit_jobs.job import OUTLINE_FIELDS, Job, changing_fields, from_record, owner_prefix, to_record
from scoutkit_jobs.sqlite_file import SqliteFile
from scoutkit_jobs.store import JOINABLE_S, KEEP_LISTED_S, KEEP_UNLISTED_S, QueueFullError

T = TypeVar("T")

_PRUNE_EVERY_S = 600
_UNFINISHED = "state IN ('queued', 'running')"


class SqliteStore:
    def __init__(self, home: Path) -> None:
        self._file = SqliteFile(home, self._take_along)
        self._lock_folder = self._file.lock_folder
        self._thread = ThreadPoolExecutor(1, "jobs")
        self._running: dict[str, Job] = {}
        self._taken_along: list[tuple[Job, dict[str, list[sqlite3.Row]]]] = []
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
            if job.lane != "quick" and 0 < max_unfinished <= db.execute(waiting, (since,)).fetchone()[0]:
                raise QueueFullError(max_unfinished)
            _insert(db, job)
            return job

        return await self._transact(add)

    async def get(self, job_id: str) -> Job | None:
        row = await self._transact(lambda db: db.execute("SELECT * FROM jobs WHERE id = ?", (job_id,)).fetchone())
        return from_record(row) if row else None

    async def recent(self, limit: int, owner: str = "") -> list[Job]:
        is_own = "substr(fingerprint, 1, instr(fingerprint, ':')) = ?"
        find = f"SELECT rowid, id FROM jobs WHERE listed = 1 AND {is_own} ORDER BY updated DESC LIMIT ?"
        given = (owner_prefix(owner), limit)
        return await self._transact(lambda db: [_load(db, *row) for row in db.execute(find, given).fetchall()])

    async def outlines(self, offset: int, limit: int) -> list[Job] | None:
        # The plus keeps SQLite from using the index on `listed`, after which it would have to sort every job.
        find = f"SELECT {', '.join(OUTLINE_FIELDS)} FROM jobs WHERE +listed = 1 ORDER BY rowid DESC LIMIT ? OFFSET ?"
        return await self._transact(lambda db: list(map(from_record, db.execute(find, (limit, offset)))) or None)

    async def delete(self, job_id: str) -> None:
        await self._transact(lambda db: db.execute("DELETE FROM jobs WHERE id = ?", (job_id,)).rowcount)

    async def claim(self, job_id: str) -> bool:
        return await self._transact(lambda _: self._lock(job_id))

    async def release(self, job_id: str) -> None:
        def release(db: sqlite3.Connection) -> None:
            if lock := self._claims.pop(job_id, None):
                lock.release()
                self._running.pop(job_id, None)
                # Removing the file of a job that can still run would let two processes each lock their own.
                if not _is_unfinished(db, job_id):
                    with suppress(OSError):
                        (self._lock_folder / job_id).unlink()

        await self._transact(release)

    async def save_and_renew(self, job: Job, *, changed: bool) -> bool:
        fields, finished = changing_fields(job) | {"id": job.id} if changed else {}, job.is_finished

        def keep(db: sqlite3.Connection) -> bool:
            if job.id in self._claims:
                self._running[job.id] = job
            if not changed:
                return _is_unfinished(db, job.id)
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

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def transact(db: sqlite3.Connection) -> T:
            if self._taken_along:
                self._store_taken_along(db)
            return work(db)

        return await asyncio.wrap_future(self._thread.submit(self._file.transact, transact))

    def _lock(self, job_id: str) -> bool:
        make_folder(self._lock_folder)
        lock = FileLock(self._lock_folder / job_id, mode=FILE_MODE)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._claims[job_id] = lock
        return True

    def _take_along(self, old: sqlite3.Connection) -> None:
        """The jobs that run here go on in the new file, with those of their steps that can still be read."""
        for job_id, lock in list(self._claims.items()):
            job, rows = self._running.get(job_id), {}
            with suppress(sqlite3.Error):
                job = job or from_record(
                    old.execute("SELECT * FROM jobs WHERE id = ?", (job_id,)).fetchone() or {"id": job_id}
                )
                for table in ("steps", "attachments"):
                    rows[table] = old.execute(f"SELECT * FROM {table} WHERE job = ?", (job_id,)).fetchall()
            if job:
                self._taken_along.append((job, rows))
            if not (self._lock_folder / job_id).exists():  # the whole home was moved
                lock.release()
                self._lock(job_id)

    def _store_taken_along(self, db: sqlite3.Connection) -> None:
        for job, rows in self._taken_along:
            _insert(db, job)
            for table in rows:
                db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)", rows[table])
        db.commit()
        self._taken_along.clear()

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

    def _close(self) -> None:
        while self._claims:
            self._claims.popitem()[1].release()
        self._file.close()


def _insert(db: sqlite3.Connection, job: Job) -> None:
    record = to_record(job)
    db.execute(f"INSERT OR IGNORE INTO jobs ({', '.join(record)}) VALUES (:{', :'.join(record)})", record)


def _load(db: sqlite3.Connection, row: int, job_id: str) -> Job:
    """A long row has pages of the file to itself, and one of them may be damaged."""
    try:
        found = db.execute("SELECT * FROM jobs WHERE rowid = ?", (row,)).fetchone()
    except sqlite3.DatabaseError as error:
        if not is_damaged(error):
            raise
        found = None
    return from_record(found or {"id": job_id})


def _is_unfinished(db: sqlite3.Connection, job_id: str) -> bool:
    return db.execute(f"SELECT 1 FROM jobs WHERE id = ? AND {_UNFINISHED}", (job_id,)).fetchone() is not None
