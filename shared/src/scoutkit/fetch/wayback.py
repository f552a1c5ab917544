"""The Wayback Machine's copy of a page that is gone."""

import json
import re
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import httpx

from scoutkit.config import Settings
from scoutkit.documents.dates import find_date
from scoutkit.errors import ScoutkitError
from scoutkit.fetch.address import port_of
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import Downloader, Visit
from scoutkit.fetch.guard import AddressGuard, Resolver, system_resolver
from scoutkit.fetch.page import Reading

if TYPE_CHECKING:
    from httpcore import AsyncNetworkBackend

_LOOKUP_S = 8
_REST_S = 60  # after a 429; the service allows 30 look-ups a minute


class Wayback:
    def __init__(self, settings: Settings, resolver: Resolver | None, connector: "AsyncNetworkBackend | None") -> None:
        self._base = settings.wayback_base_url
        is_chosen = "wayback_base_url" in settings.model_fields_set
        self._is_on = bool(self._base) and (settings.search_keyless != "off" or is_chosen)
        self._own_hosts = {host.rpartition(":")[0] or host for host in settings.mcp_fetch_allow_hosts}
        strict = settings.model_copy(update={"mcp_fetch_allow_private": False, "mcp_fetch_allow_hosts": ()})
        self._strict_guard = AddressGuard(strict, resolver or system_resolver)
        # The operator's own archive may be a private host.
        chosen_host = (httpx.URL(self._base).netloc.decode(),) if is_chosen else ()
        self._downloader = Downloader(
            strict.model_copy(update={"mcp_fetch_allow_hosts": chosen_host}), resolver, connector
        )
        self._rests_until = 0.0

    async def offer(self, url: str) -> str:
        """A sentence that names the newest copy and its date. Nothing if there is none, or the look-up fails."""
        with suppress(ScoutkitError, ValueError, LookupError, TypeError):
            deadline = Deadline(_LOOKUP_S)
            async with deadline.running(self._base):
                if (
                    self._is_on
                    and time.monotonic() > self._rests_until
                    and (stamp := await self._newest(url, deadline))
                ):
                    copy = f"{self._base}/web/{stamp}id_/{url}"
                    return f"The Wayback Machine has a copy from {find_date(stamp)}; read {copy}"
        return ""

    def labelled(self, reading: Reading) -> Reading:
        """An archived page says when it was copied."""
        page = reading.page
        if not (copy := re.match(rf"{re.escape(self._base)}/web/(\d{{8,14}})(?:[a-z]{{2}}_)?/(.+)", page.final_url)):
            return reading
        notice = f"This is the Wayback Machine's copy of {copy[2]} from {find_date(copy[1])}, not the live page."
        return replace(reading, page=replace(page, notices=(notice, *page.notices)))

    async def aclose(self) -> None:
        await self._downloader.aclose()

    async def _newest(self, url: str, deadline: Deadline) -> str:
        """Only a public address is ever sent: the guard raises for any other."""
        parsed = httpx.URL(url)
        if parsed.userinfo or parsed.host in self._own_hosts:
            return ""
        await self._strict_guard.check_proxied(parsed.raw_host.decode(), port_of(parsed))
        asked = {"url": url, "output": "json", "fl": "timestamp,original", "filter": "statuscode:200", "limit": -1}
        answer = await self._downloader.fetch(
            f"{self._base}/cdx/search/cdx?{urlencode(asked)}&fastLatest=true", Visit(deadline=deadline)
        )
        if answer.status == 429:
            self._rests_until = time.monotonic() + _REST_S
        stamp = json.loads(answer.body)[1:][-1][0] if answer.status == 200 else ""
        return stamp if re.fullmatch(r"\d{14}", stamp) else ""
