"""Pages from the web, by way of the cache."""

from typing import TYPE_CHECKING

from scoutkit.cache import Cache
from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import Downloader, Visit
from scoutkit.fetch.robots import Robots
from scoutkit.reading.documents.extractor import Extractor
from scoutkit.reading.hidden_keys import without_keys
from scoutkit.reading.loader import Loader
from scoutkit.reading.page import Reading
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
        self._flights: SingleFlight[Reading] = SingleFlight()

    async def read(self, url: str, timeout_s: float, *, obey_robots: bool = False, patient: bool = False) -> Reading:
        """`url` is a clean one. Concurrent reads of it share the work."""
        key = (url, timeout_s, obey_robots, patient)
        return self.wayback.labelled(await self._flights.join(key, lambda: self._read(*key)))

    async def aclose(self) -> None:
        await self.loader.aclose()
        await self.downloader.aclose()

    async def _read(self, url: str, timeout_s: float, obey_robots: bool, patient: bool) -> Reading:
        async def check_robots(address: str) -> None:
            await self.robots.check(address, timeout_s)

        stored = await self.cache.load(url)
        stored = None if stored and stored.reading.needs_more_time and patient else stored
        if stored and self.cache.is_fresh(stored):
            if obey_robots:
                await check_robots(url)
                await check_robots(stored.reading.page.final_url)
            self.cache_hits += 1
            return stored.reading
        visit = Visit(
            deadline=Deadline(timeout_s),
            before_request=check_robots if obey_robots else None,
            headers_for={stored.reading.page.final_url: stored.validators} if stored else {},
        )
        self.cache_misses += 1  # a revalidation too, since it asks the site
        try:
            loaded = await self.loader.load(url, visit, stored.reading if stored else None, patient=patient)
        except ScoutkitError as error:
            error.args = (self._settings.redact(str(error)),)  # it may name the address that a redirect gave
            raise
        reading = without_keys(loaded.reading, self._settings)
        if loaded.reusable:
            await self.cache.save(url, reading, loaded.headers, stored if loaded.unchanged else None)
        return reading
