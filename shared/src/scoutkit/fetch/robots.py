"""robots.txt, as RFC 9309 reads it."""

import asyncio
import time
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from scoutkit.concurrency import SingleFlight
from scoutkit.errors import RefusedError, UpstreamError
from scoutkit.fetch.address import shown, without_login
from scoutkit.fetch.download import AGENT_NAME, Downloader, Visit

if TYPE_CHECKING:
    from protego import Protego

REMEMBER_S = 3600
MAX_HOSTS = 500
MAX_RULES_BYTES = 512_000


class Robots:
    def __init__(self, downloader: Downloader) -> None:
        self._downloader = downloader
        self._known: dict[str, tuple[float, Protego | None]] = {}
        self._flights: SingleFlight[Protego | None] = SingleFlight()

    async def check(self, url: str) -> None:
        """Raise `RefusedError` if the site asks robots to keep away from this address."""
        source = urljoin(without_login(url), "/robots.txt")
        expires, rules = self._known.get(source, (0, None))
        if expires <= time.monotonic():
            rules = await self._flights.join(source, lambda: self._load(source))
        if rules is not None and not rules.can_fetch(url, AGENT_NAME):
            raise RefusedError(f"The site's robots.txt does not let robots read {shown(url)}. Use another source.")

    async def _load(self, source: str) -> "Protego | None":
        download = await self._downloader.fetch(source, Visit())
        if download.status >= 500:
            raise UpstreamError(
                f"{shown(source)} answered HTTP {download.status}, so the site's rules are unknown. Try again later."
            )
        rules = await asyncio.to_thread(_parse, download.body) if download.status < 300 else None
        if len(self._known) >= MAX_HOSTS:
            del self._known[next(iter(self._known))]
        self._known[source] = (time.monotonic() + REMEMBER_S, rules)
        return rules


def _parse(body: bytes) -> "Protego":
    from protego import Protego

    return Protego.parse(body[:MAX_RULES_BYTES].decode("utf-8-sig", "replace"))
