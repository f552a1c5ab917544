"""From an address to a page: download, extract, follow a refresh, and render if nothing else will do."""

import re
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace

from scoutkit.config import Settings
from scoutkit.errors import ConfigError, UpstreamError
from scoutkit.fetch.address import shown, without_login
from scoutkit.fetch.browser import Browser, RenderError
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.download import Download, Downloader, Visit
from scoutkit.fetch.obstacles import Obstacle
from scoutkit.fetch.statuses import GoneError, status_error
from scoutkit.reading.documents.extractor import Budget, Extractor
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import DocumentError, Extracted
from scoutkit.reading.locators import WebUrl, address_of, member_label
from scoutkit.reading.page import Page, page_of

_MAX_ERROR_PAGE_BYTES = 300_000
_BROKE_OFF = "Partial: the download broke off, so the end of the page is missing."
_RENDERED = "The page needs JavaScript, so it was rendered in a browser."


@dataclass(frozen=True)
class Loaded:
    page: Page
    headers: Mapping[str, str]
    reusable: bool = True
    unchanged: bool = False


class Loader:
    def __init__(self, settings: Settings, downloader: Downloader, extractor: Extractor) -> None:
        self._downloader = downloader
        self._extractor = extractor
        self._browser = Browser(settings, downloader)

    async def load(self, locator: WebUrl, budget: Budget, visit: Visit, stored: Page | None) -> Loaded:
        """`stored` is the copy whose validators the visit carries. A route after "#" is for the browser alone."""
        url, timeout_s = locator.url, budget.seconds
        target, _, route = url.partition("#")
        while True:
            async with AsyncExitStack() as visit.holding:
                async with visit.deadline.running(url):
                    download = await self._downloader.fetch(target, visit)
                if download.status == 304 and stored:
                    return Loaded(stored, download.headers, unchanged=True)
                await self._check_status(download, timeout_s)
                found = await self._extract(download, budget, locator.member, locator.part)
            if locator.member or not (target := _refresh_target(download, found, visit)):
                break
        final_url, headers, reusable = download.url, dict(download.headers), download.complete
        if found.needs_scripts and not found.obstacle and not locator.member:
            # What scripts show can change while the document that loads them does not.
            headers = {name: value for name, value in headers.items() if name not in ("etag", "last-modified")}
            final_url, found = await self._render(download, route, found, visit, timeout_s)
            reusable &= not found.needs_scripts
        if found.obstacle is Obstacle.MAYBE_BOT_CHECK:
            found, reusable = found.lacking(f"This {found.obstacle.value}"), False
        elif found.obstacle:
            error = GoneError if found.obstacle is Obstacle.NOT_FOUND else UpstreamError
            raise error(f"{shown(final_url)} {found.obstacle.value}")
        found = found if download.complete else found.lacking(_BROKE_OFF)
        addresses = (address_of(locator, without_login(each)) for each in (url, final_url))
        return Loaded(page_of(found, *addresses), headers, reusable)

    async def download(self, url: str, timeout_s: float) -> Download:
        """The bytes at an address. A status other than success is an error."""
        visit = Visit(deadline=Deadline(timeout_s))
        async with visit.deadline.running(url):
            download = await self._downloader.fetch(url.partition("#")[0], visit)
        await self._check_status(download, timeout_s)
        return download

    async def screenshot(self, download: Download, fragment: str, timeout_s: float) -> bytes:
        try:
            return (await self._browser.render(download, fragment, Visit(), timeout_s, as_picture=True))[1]
        except RenderError as error:
            raise UpstreamError(f"{shown(download.url)} could not be drawn. {error} Use view=text.") from None

    async def aclose(self) -> None:
        await self._browser.aclose()

    async def _extract(self, download: Download, budget: Budget, member: str = "", part: str = "") -> Extracted:
        try:
            return await self._extractor.extract(replace(document_of(download), part=part), budget, member)
        except DocumentError as error:
            raise UpstreamError(f"{shown(download.url)}{member_label(member)} {error}") from None

    async def _check_status(self, download: Download, timeout_s: float) -> None:
        if download.status < 300:
            return
        obstacle = None
        if download.status in (403, 429, 503):
            with suppress(UpstreamError):
                beginning = replace(download, body=download.body[:_MAX_ERROR_PAGE_BYTES])
                obstacle = (await self._extract(beginning, Budget(timeout_s))).obstacle
        raise status_error(download, obstacle)

    async def _render(
        self, download: Download, route: str, shell: Extracted, visit: Visit, timeout_s: float
    ) -> tuple[str, Extracted]:
        """The page after its scripts have run; or, if they cannot, what it showed before and the reason."""
        try:
            url, html = await self._browser.render(download, route, visit, timeout_s)
        except (ConfigError, RenderError) as error:
            notice = f"The page needs JavaScript, so its content may be missing. {error}"
            return download.url, shell.lacking(notice)
        found = await self._extractor.extract(
            Document(html, "text/html; charset=utf-8", without_login(url)), Budget(timeout_s)
        )
        if not found.text:
            return url, found.lacking("The page needs JavaScript, and showed no text in a browser either.")
        return url, replace(found, notices=(*found.notices, _RENDERED), needs_scripts=False)


def document_of(download: Download) -> Document:
    return Document(download.body, download.headers.get("content-type", ""), without_login(download.url))


def _refresh_target(download: Download, found: Extracted, visit: Visit) -> str:
    """Where a meta refresh or a Refresh header leads. A page that only reloads itself is read as it is."""
    header = re.fullmatch(r"0\s*[;,]\s*url\s*=\s*(.+)", download.headers.get("refresh", ""), re.IGNORECASE)
    reference = found.refresh_to or (header[1] if header else "")
    if not reference or re.match(r"(?!https?:)[a-z][a-z+.-]*:", reference, re.IGNORECASE):
        return ""
    target = visit.hop(download.url, reference)
    is_reload = target == download.url and (found.text or "set-cookie" not in download.headers)
    return "" if is_reload else target
