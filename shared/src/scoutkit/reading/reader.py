"""The reader that every tool shares."""

import asyncio
import os
from typing import TYPE_CHECKING, Self

from scoutkit.cache import Cache, DiskCache
from scoutkit.config import Settings
from scoutkit.fetch.address import with_route
from scoutkit.models.ocr import Ocr
from scoutkit.reading.documents.extractor import Extractor
from scoutkit.reading.local_files import LocalFiles
from scoutkit.reading.page import Excerpt, Page
from scoutkit.reading.site_map import SiteMapper
from scoutkit.reading.views import Views
from scoutkit.reading.web_pages import WebPages

if TYPE_CHECKING:
    from httpcore import AsyncNetworkBackend

    from scoutkit.fetch.guard import Resolver


class Reader:
    """Reads web pages and local documents as Markdown.

    `ocr` reads scanned pages. `resolver` and `connector` stand in for DNS and TCP, below the guard.
    The attributes `views` and `sites` serve Scoutkit's own tools, and are not public.
    """

    def __init__(
        self,
        settings: Settings,
        cache: Cache | None = None,
        *,
        resolver: "Resolver | None" = None,
        connector: "AsyncNetworkBackend | None" = None,
        ocr: Ocr | None = None,
    ) -> None:
        self._timeout_s = settings.mcp_fetch_timeout_s
        self._owns_cache = cache is None
        self._cache = DiskCache(settings.scoutkit_home / "cache") if cache is None else cache
        extractor = Extractor(ocr)
        self._web = WebPages(settings, self._cache, extractor, resolver, connector)
        self._files = LocalFiles(settings, extractor)
        self.views = Views(self._web, self._files, extractor)
        self.sites = SiteMapper(self._web)

    @property
    def cache_hits(self) -> int:
        return self._web.cache_hits

    @property
    def cache_misses(self) -> int:
        return self._web.cache_misses

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._web.aclose()
        if self._owns_cache:
            await self._cache.aclose()

    async def read(self, url: str, *, timeout_s: float | None = None, obey_robots: bool = False) -> Page:
        """A whole web page, and never a file. `timeout_s` bounds the download, and again each later step."""
        return (await self._web.read(with_route(url), timeout_s or self._timeout_s, obey_robots=obey_robots)).page

    async def read_file(self, path: str | os.PathLike[str], *, timeout_s: float | None = None) -> Page:
        """A whole document under `DOCUMENT_ROOTS`, by its path or `file:` address. Its `url` is that address."""
        real, _ = await asyncio.to_thread(self._files.locate, os.fspath(path))
        return (await self._files.read(real, timeout_s or self._timeout_s)).page

    async def excerpt(
        self, url: str, *, max_chars: int, start: int = 0, query: str = "", timeout_s: float | None = None
    ) -> Excerpt:
        """The part of a web page from `start` or the address's `#section`, or its passages that answer `query`."""
        target = await self.views.target(url, allow_files=False)
        return await self.views.text(target, max_chars, timeout_s or self._timeout_s, start=start, query=query)
