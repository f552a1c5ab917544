"""The parts that searching and research have in common, each made when it is first needed."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Self

from scoutkit.api.client import ApiClient
from scoutkit.cache import Cache, DiskCache
from scoutkit.config import Settings
from scoutkit.models.chat import ChatModel
from scoutkit.models.choosing import choose_model
from scoutkit.models.ocr import Ocr
from scoutkit.reading import Reader
from scoutkit.redis_cache import RedisCache


class Parts:
    def __init__(self, settings: Settings, ocr: Ocr | None = None) -> None:
        self.settings = settings
        self._ocr = ocr
        self._to_close = AsyncExitStack()

    @cached_property
    def cache(self) -> Cache:
        settings = self.settings
        cache: Cache = (
            RedisCache(settings) if settings.scoutkit_redis_url else DiskCache(settings.scoutkit_home / "cache")
        )
        self._to_close.push_async_callback(cache.aclose)
        return cache

    @cached_property
    def api(self) -> ApiClient:
        api = ApiClient(self.settings)
        self._to_close.push_async_callback(api.aclose)
        return api

    @cached_property
    def reader(self) -> Reader:
        reader = Reader(self.settings, self.cache, ocr=self._ocr)
        self._to_close.push_async_callback(reader.aclose)
        return reader

    @cached_property
    def model(self) -> ChatModel | None:
        return choose_model(self.settings, self.api)

    @cached_property
    def fast_model(self) -> ChatModel | None:
        return choose_model(self.settings, self.api, fast=True) if self.settings.llm_fast_model else self.model

    def close_later(self, close: Callable[[], Awaitable[None]]) -> None:
        self._to_close.push_async_callback(close)

    async def aclose(self) -> None:
        await self._to_close.aclose()


class OwnsParts:
    """The life cycle of a public class that builds its own parts from the settings."""

    def __init__(self, settings: Settings) -> None:
        self._parts = Parts(settings)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._parts.aclose()
