"""The Wayback Machine's copy of a page that is gone. The archive hears of an address only when that copy is read."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import httpx

from scoutkit.config import Settings
from scoutkit.fetch.address import port_of
from scoutkit.fetch.guard import AddressGuard
from scoutkit.reading.documents.dates import find_date
from scoutkit.reading.page import Page


class Wayback:
    def __init__(self, settings: Settings) -> None:
        self._base = settings.wayback_base_url
        self._guard = AddressGuard(settings)
        self._copy = re.compile(rf"{re.escape(self._base)}/web/(\d{{1,14}})(?:[a-z]{{2}}_)?/(.+)")

    def offer(self, url: str) -> str:
        """Where a copy may be read. Nothing for an address that no public archive can have visited."""
        if copy := self._copy.match(url):
            return f"The archive has no good copy near that date. Try an earlier year in place of {copy[1]}."
        parsed = httpx.URL(url)
        if not self._base or parsed.userinfo or self._guard.is_known_private(parsed.raw_host.decode(), port_of(parsed)):
            return ""
        # The archive redirects to the copy that is nearest to the date.
        address = f"{self._base}/web/{datetime.now(UTC):%Y%m%d}id_/{parsed.copy_with(query=None, fragment=None)}"
        caution = "The query was left out, since it may hold a secret; add it if it holds none. " * bool(parsed.query)
        return (
            f"The Wayback Machine was not asked, and may have a copy. {caution}If the address is public, read {address}"
        )

    def labelled(self, page: Page) -> Page:
        """An archived page says when it was copied."""
        if not (copy := self._copy.match(page.final_url)):
            return page
        day = find_date(copy[1]) if len(copy[1]) == len("YYYYMMDDhhmmss") else "an unknown date"
        notice = f"This is the Wayback Machine's copy of {copy[2]} from {day}, not the live page."
        return replace(page, notices=(notice, *page.notices))
