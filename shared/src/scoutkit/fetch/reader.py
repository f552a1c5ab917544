"""The page reader that every tool shares."""

from typing import TYPE_CHECKING, Self

from scoutkit.cache import Cache, DiskCache
from scoutkit.concurrency import SingleFlight, compute
from scoutkit.config import Settings
from scoutkit.documents.extractor import Extractor
from scoutkit.errors import InputError
from scoutkit.fetch.address import with_route
from scoutkit.fetch.download import Downloader, Visit
from scoutkit.fetch.excerpts import cut_excerpt, with_notice
from scoutkit.fetch.loader import Loader, deadline
from scoutkit.fetch.page import Excerpt, Page
from scoutkit.fetch.page_cache import PageCache
from scoutkit.fetch.paged_copies import HeldCopies, text_hash
from scoutkit.fetch.robots import Robots
from scoutkit.limits import MAX_QUERY_CHARS
from scoutkit.models.ocr import Ocr

if TYPE_CHECKING:
    from httpcore import AsyncNetworkBackend

    from scoutkit.fetch.guard import Resolver

_CHANGED = "The page has changed since the earlier part was read, and that copy is gone. Read again from start=0."
_UNKNOWN = "No earlier copy of this page is held, so it was read afresh. If it has changed, offsets have moved."


class Reader:
    """Reads documents as Markdown.

    `ocr` reads scanned pages. `resolver` and `connector` stand in for DNS and TCP, below the guard.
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
        self.cache_hits = 0
        self.cache_misses = 0
        self._timeout_s = settings.mcp_fetch_timeout_s
        self._owns_cache = cache is None
        self._cache = DiskCache(settings.scoutkit_home / "cache") if cache is None else cache
        self._store = PageCache(settings, self._cache)
        self._downloader = Downloader(settings, resolver, connector)
        self._loader = Loader(settings, self._downloader, Extractor(ocr))
        self._robots = Robots(self._downloader)
        self._copies = HeldCopies()
        self._flights: SingleFlight[Page] = SingleFlight()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._loader.aclose()
        await self._downloader.aclose()
        if self._owns_cache:
            await self._cache.aclose()

    async def read(self, url: str, *, timeout_s: float | None = None, obey_robots: bool = False) -> Page:
        """The whole page. `timeout_s` bounds the download with its redirects, and again each later step."""
        url, limit_s = with_route(url), timeout_s or self._timeout_s
        return await self._flights.join((url, limit_s, obey_robots), lambda: self._read(url, limit_s, obey_robots))

    async def excerpt(
        self, url: str, *, max_chars: int, start: int = 0, query: str = "", timeout_s: float | None = None
    ) -> Excerpt:
        """The part of the page from `start`, or its passages that answer `query`."""
        if max_chars < 1 or start < 0:
            raise InputError("The length must be at least 1 and start at least 0.")
        if len(query) > MAX_QUERY_CHARS:
            raise InputError(f"The query is over {MAX_QUERY_CHARS:,} characters. Shorten it to the question itself.")
        url, query = with_route(url), query.strip()
        page, notice = await self._resume(url, timeout_s) if start else (await self.read(url, timeout_s=timeout_s), "")
        if not start and len(page.text) <= max_chars:
            self._copies.release(url)
        elif self._copies.get(url) is not page:
            self._copies.hold(url, page)
            await self._store.note_paging(url, self._copies.hash_of(url))
        if notice:
            page = with_notice(page, notice)
        if notice == _CHANGED and start >= len(page.text):
            raise InputError(_CHANGED)
        if query:
            return await compute(cut_excerpt, page, max_chars, start, query)
        return cut_excerpt(page, max_chars, start, query)

    async def _resume(self, url: str, timeout_s: float | None) -> tuple[Page, str]:
        """The copy that earlier offsets refer to, however old; failing that, a new one and a warning."""
        if held := self._copies.get(url):
            self.cache_hits += 1
            return held, ""
        known = self._copies.hash_of(url) or await self._store.paging_text_hash(url)
        stored = await self._store.load(url)
        if stored and text_hash(stored.page) == known:
            self.cache_hits += 1
            return stored.page, ""
        page = await self.read(url, timeout_s=timeout_s)
        if not known:
            return page, _UNKNOWN
        return page, "" if text_hash(page) == known else _CHANGED

    async def _read(self, url: str, timeout_s: float, obey_robots: bool) -> Page:
        stored = await self._store.load(url)
        if stored and self._store.is_fresh(stored):
            if obey_robots:
                async with deadline(url, timeout_s):
                    await self._robots.check(url)
                    await self._robots.check(stored.page.final_url)
            self.cache_hits += 1
            return stored.page
        visit = Visit(
            before_request=self._robots.check if obey_robots else None,
            headers_for={stored.page.final_url: stored.validators} if stored else {},
        )
        self.cache_misses += 1  # a revalidation too, since it asks the site
        loaded = await self._loader.load(url, visit, timeout_s, stored.page if stored else None)
        if loaded.reusable:
            await self._store.save(url, loaded.page, loaded.headers, stored if loaded.unchanged else None)
        return loaded.page
