"""Where jobs and reports are kept: the home folder, then SQLite, or Redis and its workers."""

import os
import tempfile
from contextlib import aclosing
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.redis_cache import connect_redis
from scoutkit_hub.checkup.finding import Finding
from scoutkit_jobs.sqlite_store import SqliteStore
from scoutkit_jobs.store import StoreError
from scoutkit_tools.services import Services

_NO_WORKER = "No worker is running, so research and deep search cannot start. Run `scoutkit worker`."


async def check_store(settings: Settings) -> list[Finding]:
    home = _check_home(settings.scoutkit_home)
    if settings.scoutkit_redis_url:
        return [home, *await _check_redis(settings)]
    return [home] if home.level == "fault" else [home, await _check_sqlite(settings.scoutkit_home)]


def _check_home(home: Path) -> Finding:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home, buffering=0) as trial:
            trial.write(b"room")
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        return Finding("fault", f"{home} cannot be written: {reason}. Set SCOUTKIT_HOME to a folder that can.")
    if os.name == "posix" and home.stat().st_mode & 0o077:
        return Finding("ok", f"{home} can be written. Other users can look into it; `chmod 700` on it stops that.")
    return Finding("ok", f"{home} can be written.")


async def _check_sqlite(home: Path) -> Finding:
    try:
        async with aclosing(SqliteStore(home)) as store:
            await store.recent(1)
    except StoreError as error:
        return Finding("fault", str(error))
    return Finding("ok", "Jobs are kept there, in SQLite.")


async def _check_redis(settings: Settings) -> list[Finding]:
    connection = connect_redis(settings)  # first, because it names the missing extra
    from redis import RedisError

    try:
        async with aclosing(connection):
            await connection.ping()
    except (RedisError, OSError) as error:
        reason = str(error).rstrip(".")
        return [Finding("fault", f"Redis cannot be used: {reason}. Start it, or correct SCOUTKIT_REDIS_URL.")]
    async with aclosing(Services(settings)) as services:
        lacks_workers = await services.jobs.lacks_workers()
    workers = Finding("fault", _NO_WORKER) if lacks_workers else Finding("ok", "A worker is running.")
    return [Finding("ok", "Jobs and the cache are kept in Redis, which answers."), workers]
