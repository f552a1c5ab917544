"""robots.txt, as RFC 9309 reads it."""

import asyncio
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from cachetools import TTLCache

from scoutkit.concurrency import SingleFlight
from scoutkit.errors import RefusedError, UpstreamError
from scoutkit.fetch.address import shown, without_login
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import AGENT_NAME, Downloader, Visit

if TYPE_CHECKING:
    from protego import Protego

REMEMBER_S = 3600
MAX_HOSTS = 500
MAX_RULES_BYTES = 512_000


class Robots:
    def __init__(self, downloader: Downloader) -> None:
        self._downloader = downloader
        self._known: TTLCache[str, Protego | None] = TTLCache(MAX_HOSTS, REMEMBER_S)
        self._flights: SingleFlight[Protego | None] = SingleFlight()

    async def check(self, url: str, timeout_s: float) -> None:
        """Raise `RefusedError` if the site asks robots to keep away from this address."""
        if not await self.allows(url, timeout_s):
            raise RefusedError(f"The site's robots.txt does not let robots read {shown(url)}. Use another source.")

    async def allows(self, url: str, timeout_s: float) -> bool:
        rules = await self._rules(url, timeout_s)
        return rules is None or bool(rules.can_fetch(url, AGENT_NAME))

    async def sitemaps(self, url: str, timeout_s: float) -> list[str]:
        rules = await self._rules(url, timeout_s)
        return list(rules.sitemaps) if rules else []

    async def _rules(self, url: str, timeout_s: float) -> "Protego | None":
        source = urljoin(without_login(url), "/robots.txt")
        try:
            return self._known[source]
        except KeyError:
            return await self._flights.join(source, lambda: self._load(source, timeout_s))

    async def _load(self, source: str, timeout_s: float) -> "Protego | None":
        visit = Visit(deadline=Deadline(timeout_s))
        async with visit.deadline.running(source):
            download = await self._downloader.fetch(source, visit)
        if download.status >= 500:
            raise UpstreamError(
                f"{shown(source)} answered HTTP {download.status}, so the site's rules are unknown. Try again later."
            )
        rules = await asyncio.to_thread(_parse, download.body) if download.status < 300 else None
        self._known[source] = rules
        return rules


def _parse(body: bytes) -> "Protego":
    from protego import Protego

    return Protego.parse(body[:MAX_RULES_BYTES].decode("utf-8-sig", "replace"))
