"""Redis: the connection, and the cache that replicas and workers share."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING

from scoutkit.config import Settings
from scoutkit.errors import ConfigError

if TYPE_CHECKING:
    from redis.asyncio import Redis

log = logging.getLogger(__name__)

# The format version is part of every key, so a newer Scoutkit's data is never touched.
PREFIX = "scoutkit:1"
_TIMEOUT_S = 5
_RETRY_PAUSE_S = 0.5
_CACHE_WAIT_S = 2
_REST_S = 5


def connect_redis(settings: Settings, patience_s: float = 0, *, as_text: bool = False) -> "Redis":
    """A client whose commands wait up to `patience_s` for a Redis that is restarting."""
    try:
        from redis.asyncio import BlockingConnectionPool, Redis
        from redis.asyncio.retry import Retry
        from redis.backoff import ConstantBackoff
    except ImportError:
        raise ConfigError(
            "SCOUTKIT_REDIS_URL needs the `redis` extra. Install `scoutkit[redis]`, or unset it."
        ) from None
    try:
        pool = BlockingConnectionPool.from_url(
            settings.scoutkit_redis_url.get_secret_value(),
            decode_responses=as_text,
            socket_timeout=_TIMEOUT_S,
            socket_connect_timeout=_TIMEOUT_S,
            retry=Retry(ConstantBackoff(_RETRY_PAUSE_S if patience_s else 0), max(1, int(patience_s / _RETRY_PAUSE_S))),
        )
    except ValueError:
        raise ConfigError("SCOUTKIT_REDIS_URL is not a Redis address. Write it as redis://host:6379/0.") from None
    return Redis.from_pool(pool)


class RedisCache:
    """Entries expire by themselves. A Redis that is away is only a cache that misses."""

    def __init__(self, settings: Settings) -> None:
        self._redis = connect_redis(settings)
        self._away_until = 0.0

    async def get(self, key: str) -> bytes | None:
        value = await self._command("GET", f"{PREFIX}:cache:{key}")
        return value if isinstance(value, bytes) else None

    async def set(self, key: str, value: bytes, keep_s: float) -> None:
        if keep_s > 0:
            await self._command("SET", f"{PREFIX}:cache:{key}", value, "PX", max(1, int(keep_s * 1000)))

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _command(self, *words: str | bytes | int) -> object:
        from redis import RedisError

        if time.monotonic() < self._away_until:
            return None
        try:
            async with asyncio.timeout(_CACHE_WAIT_S):
                return await self._redis.execute_command(*words)  # type: ignore[no-untyped-call]
        except (RedisError, OSError) as error:
            self._away_until = time.monotonic() + _REST_S
            log.warning("The cache in Redis failed (%s). Going on without it.", str(error) or "no reply")
            return None
