"""Pages from the web, by way of the cache."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from scoutkit.cache import Cache
from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import Downloader, Visit
from scoutkit.fetch.robots import Robots
from scoutkit.reading.documents.extractor import Budget, Extractor
from scoutkit.reading.hidden_keys import without_keys
from scoutkit.reading.loader import Loader
from scoutkit.reading.locators import WebUrl, key_of
from scoutkit.reading.page import Page
from scoutkit.reading.page_cache import PageCache
from scoutkit.reading.wayback import Wayback

if TYPE_CHECKING:
    from httpcore import AsyncNetworkBackend

    from scoutkit.fetch.guard import Resolver


class WebPages:
    def __init__(
        self,
        settings: Settings,
        cache: Cache,
        extractor: Extractor,
        resolver: "Resolver | None",
        connector: "AsyncNetworkBackend | None",
    ) -> None:
        self._settings = settings
        self.cache_hits = 0
        self.cache_misses = 0
        self.cache = PageCache(settings, cache)
        self.downloader = Downloader(settings, resolver, connector)
        self.loader = Loader(settings, self.downloader, extractor)
        self.robots = Robots(self.downloader)
        self.wayback = Wayback(settings)
        self._flights: SingleFlight[Page] = SingleFlight()

    async def read(self, locator: WebUrl, budget: Budget, *, obey_robots: bool = False, fresh: bool = False) -> Page:
        """Concurrent reads of one address share the work."""
        key = (key_of(locator), budget.seconds, budget.goes_on, obey_robots, fresh)
        page = await self._flights.join(key, lambda: self._read(locator, budget, obey_robots, fresh))
        return self.wayback.labelled(page)

    async def aclose(self) -> None:
        await self.loader.aclose()
        await self.downloader.aclose()

    async def _read(self, locator: WebUrl, budget: Budget, obey_robots: bool, fresh: bool) -> Page:
        async def check_robots(address: str) -> None:
            await self.robots.check(address, budget.seconds)

        stored = await self.cache.load(key_of(locator))
        stored = None if stored and stored.page.needs_more_time and budget.goes_on else stored
        if stored and not fresh and self.cache.is_fresh(stored):
            if obey_robots:
                await check_robots(locator.url)
                await check_robots(stored.page.final_url)
            self.cache_hits += 1
            return stored.page
        visit = Visit(
            deadline=Deadline(budget.seconds),
            before_request=check_robots if obey_robots else None,
            headers_for={stored.page.final_url.partition("#member=")[0]: stored.validators} if stored else {},
        )
        self.cache_misses += 1  # a revalidation too, since it asks the site
        try:
            loaded = await self.loader.load(locator, budget, visit, stored.page if stored else None)
        except ScoutkitError as error:
            error.args = (self._settings.redact(str(error)),)  # it may name the address that a redirect gave
            raise
        page = replace(without_keys(loaded.page, self._settings), fetched_at=time.time())
        if loaded.reusable:
            await self.cache.save(key_of(locator), page, loaded.headers, stored if loaded.unchanged else None)
        return page
