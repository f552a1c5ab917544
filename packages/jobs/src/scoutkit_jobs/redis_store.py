"""Jobs in Redis, for several machines. A claim is a lease that its holder keeps renewing; keys expire by themselves."""

import asyncio
import secrets
import time
from itertools import chain
from typing import Any, Literal

from scoutkit.config import Settings
from scoutkit.redis_cache import PREFIX, connect_redis
from scoutkit_jobs.job import OUTLINE_FIELDS, Job, changing_fields, from_record, owner_prefix, to_record
from scoutkit_jobs.store import JOINABLE_S, KEEP_LISTED_S, KEEP_UNLISTED_S, QueueFullError, StoreError, stored_text

LEASE_S = 10
_PATIENCE_S = 10
# Patience is for a restart, and is spent once: from then on Redis gets one short try after each rest.
_TRY_S = 1
_REST_S = 2

# Each script takes the job's id, this process's name and the time, then its own arguments.
_COMMON = f"""
local id, me, now = ARGV[1], ARGV[2], tonumber(ARGV[3])
local job, steps, lease = '{PREFIX}:job:' .. id, '{PREFIX}:steps:' .. id, '{PREFIX}:lease:' .. id
local waiting, listed = '{PREFIX}:waiting', '{PREFIX}:listed'
local function unfinished(key)
    local state = redis.call('HGET', key, 'state')
    return state == 'queued' or state == 'running'
end
local function hold()
    local holder = redis.call('GET', lease)
    return (not holder or holder == me) and redis.call('SET', lease, me, 'EX', {LEASE_S})
end
local function retire()
    redis.call('DEL', steps)
    redis.call('ZREM', waiting, id)
    redis.call('EXPIRE', job, redis.call('HGET', job, 'listed') == '1' and {KEEP_LISTED_S} or {KEEP_UNLISTED_S})
end
local function list()
    redis.call('ZADD', listed, now, id)
    redis.call('ZREMRANGEBYSCORE', listed, 0, now - {KEEP_LISTED_S})
    redis.call('EXPIRE', job, {KEEP_LISTED_S})
end
"""
_ADD = f"""
local request, limit = '{PREFIX}:request:' .. ARGV[4], tonumber(ARGV[5])
local twin = '{PREFIX}:job:' .. (redis.call('GET', request) or '')
local state = redis.call('HMGET', twin, 'state', 'delivered')
if unfinished(twin) or (state[1] == 'done' and state[2] == '0') then return redis.call('HGETALL', twin) end
if limit > 0 then
    redis.call('ZREMRANGEBYSCORE', waiting, 0, now - {JOINABLE_S})
    if redis.call('ZCARD', waiting) >= limit then return {{}} end
    redis.call('ZADD', waiting, now, id)
end
redis.call('HSET', job, unpack(ARGV, 6))
redis.call('EXPIRE', job, {KEEP_LISTED_S})
redis.call('SET', request, id, 'EX', {JOINABLE_S})
if redis.call('HGET', job, 'listed') == '1' then list() end
if not unfinished(job) then retire() end
return redis.call('HGETALL', job)
"""
_GET = "return redis.call('HGETALL', job)"
_RECENT = f"""
local found = {{}}
for _, each in ipairs(redis.call('ZREVRANGE', listed, 0, -1)) do
    if #found == tonumber(ARGV[4]) then break end
    local fingerprint = redis.call('HGET', '{PREFIX}:job:' .. each, 'fingerprint') or ''
    if (string.match(fingerprint, '^.*:') or '') == ARGV[5] then table.insert(found, each) end
end
return found
"""
_OUTLINES = f"""
local found = {{}}
for _, each in ipairs(redis.call('ZREVRANGE', listed, ARGV[4], ARGV[4] + ARGV[5] - 1)) do
    table.insert(found, redis.call('HMGET', '{PREFIX}:job:' .. each, unpack(ARGV, 6)))
end
return found
"""
_DELETE = f"""
redis.call('DEL', job, steps, '{PREFIX}:attachments:' .. id)
redis.call('ZREM', waiting, id)
redis.call('ZREM', listed, id)
"""
_CLAIM = "return hold() and 1 or 0"
_RELEASE = "if redis.call('GET', lease) == me then redis.call('DEL', lease) end"
_KEEP = """
if not (unfinished(job) and hold()) then return 0 end
if ARGV[4] then redis.call('HSET', job, unpack(ARGV, 4)) end
if not unfinished(job) then retire() end
return 1
"""
_CANCEL = "if unfinished(job) then redis.call('HSET', job, 'state', 'cancelled', 'updated', ARGV[3]); retire() end"
_FLAG = """
if redis.call('EXISTS', job) == 1 then
    redis.call('HSET', job, ARGV[4], 1)
    if ARGV[4] == 'listed' then list() end
end
"""
_RECALL = "return redis.call('HGET', steps, ARGV[4])"
_RECORD = f"""
if unfinished(job) and hold() then
    redis.call('HSET', steps, ARGV[4], ARGV[5])
    redis.call('EXPIRE', steps, {KEEP_LISTED_S})
end
"""
_ATTACH = f"""
redis.call('HSET', '{PREFIX}:attachments:' .. id, ARGV[4], ARGV[5])
redis.call('EXPIRE', '{PREFIX}:attachments:' .. id, {KEEP_LISTED_S})
"""
_ATTACHMENT = f"return redis.call('HGET', '{PREFIX}:attachments:' .. id, ARGV[4])"


class RedisStore:
    def __init__(self, settings: Settings) -> None:
        self._redis = connect_redis(settings, _PATIENCE_S)
        self._name = secrets.token_hex(8)
        self._outage = ""
        self._next_try = 0.0

    async def add(self, job: Job, max_unfinished: int) -> Job:
        limit = 0 if job.lane == "quick" else max_unfinished
        added = _job(await self._run(_ADD, job.id, job.fingerprint, limit, *chain(*to_record(job).items())))
        if added is None:
            raise QueueFullError(max_unfinished)
        return added

    async def get(self, job_id: str) -> Job | None:
        return _job(await self._run(_GET, job_id))

    async def recent(self, limit: int, owner: str = "") -> list[Job]:
        ids = await self._run(_RECENT, "", limit, owner_prefix(owner))
        return [job for job_id in ids if (job := await self.get(job_id.decode()))]

    async def outlines(self, offset: int, limit: int) -> list[Job] | None:
        rows = await self._run(_OUTLINES, "", offset, limit, *OUTLINE_FIELDS)
        kept = [map(stored_text, row) for row in rows if all(row)]  # a job may expire before its place in the list
        return [from_record(dict(zip(OUTLINE_FIELDS, row, strict=True))) for row in kept] if rows else None

    async def delete(self, job_id: str) -> None:
        await self._run(_DELETE, job_id)

    async def claim(self, job_id: str) -> bool:
        return bool(await self._run(_CLAIM, job_id))

    async def release(self, job_id: str) -> None:
        await self._run(_RELEASE, job_id)

    async def save_and_renew(self, job: Job, *, changed: bool) -> bool:
        return bool(await self._run(_KEEP, job.id, *(chain(*changing_fields(job).items()) if changed else ())))

    async def cancel(self, job_id: str) -> None:
        await self._run(_CANCEL, job_id)

    async def flag(self, job_id: str, name: Literal["listed", "delivered"]) -> None:
        await self._run(_FLAG, job_id, name)

    async def recall(self, job_id: str, key: str) -> bytes | None:
        entry: bytes | None = await self._run(_RECALL, job_id, key)
        return entry

    async def record(self, job_id: str, key: str, entry: bytes) -> None:
        await self._run(_RECORD, job_id, key, entry)

    async def attach(self, job_id: str, name: str, entry: bytes) -> None:
        await self._run(_ATTACH, job_id, name, entry)

    async def attachment(self, job_id: str, name: str) -> bytes | None:
        entry: bytes | None = await self._run(_ATTACHMENT, job_id, name)
        return entry

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _run(self, script: str, job_id: str, *arguments: Any) -> Any:
        import redis

        if self._outage and time.monotonic() < self._next_try:
            raise _unusable(self._outage)
        try:
            # The client counts tries, not time, so a Redis that hangs would hold a call for minutes.
            async with asyncio.timeout(_TRY_S + (0 if self._outage else _PATIENCE_S)):
                reply = await self._redis.register_script(_COMMON + script)(
                    args=[job_id, self._name, time.time(), *arguments]
                )
        except (redis.ConnectionError, redis.TimeoutError, OSError) as error:
            self._outage = str(error) or self._outage or "no reply"
            self._next_try = time.monotonic() + _REST_S
            raise _unusable(self._outage) from None
        except redis.RedisError as error:
            raise _unusable(str(error)) from None
        self._outage = ""
        return reply


def _unusable(reason: str) -> StoreError:
    return StoreError(f"Redis cannot be used ({reason.rstrip('.')}). Check it and SCOUTKIT_REDIS_URL.")


def _job(flat: list[bytes]) -> Job | None:
    words = list(map(stored_text, flat))
    return from_record({"id": ""} | dict(zip(words[::2], words[1::2], strict=True))) if words else None
