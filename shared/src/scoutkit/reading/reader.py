"""The reader that every tool shares."""

import asyncio
import os
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from scoutkit.cache import Cache, DiskCache
from scoutkit.config import Settings
from scoutkit.cores.pool import offload
from scoutkit.errors import InputError
from scoutkit.fetch.address import shown
from scoutkit.fetch.statuses import GoneError
from scoutkit.models.ocr import Ocr
from scoutkit.paths.documents import kind_of
from scoutkit.reading.documents.extractor import Budget, Extractor, NeedsMoreTimeError
from scoutkit.reading.documents.result import DocumentError
from scoutkit.reading.loader import document_of
from scoutkit.reading.local_files import LocalFiles
from scoutkit.reading.locators import LocalPath, Locator, WebUrl, address_of
from scoutkit.reading.navigation import asked_page
from scoutkit.reading.page import Excerpt, Page
from scoutkit.reading.paged_copies import CHANGED, HeldCopies
from scoutkit.reading.site_map import SiteMapper
from scoutkit.reading.table_questions import TableQuestions
from scoutkit.reading.views import View, view
from scoutkit.reading.web_pages import WebPages

if TYPE_CHECKING:
    from httpcore import AsyncNetworkBackend

    from scoutkit.fetch.guard import Resolver

_ROW = re.compile(r"(?:sheet=\d{1,5}&)?row=\d{1,9}")


@dataclass(frozen=True)
class Snapshot:
    """The bytes of a picture, and what it shows."""

    url: str
    data: bytes
    shows: str


class Reader:
    """Reads web pages and local documents as Markdown.

    `ocr` reads scanned pages. `resolver` and `connector` stand in for DNS and TCP, below the guard.
    `read`, `read_file` and `excerpt` are public. The rest serves Scoutkit's own tools.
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
        extractor = self._extractor = Extractor(ocr)
        self._web = WebPages(settings, self._cache, extractor, resolver, connector)
        self._files = LocalFiles(settings, extractor)
        self._copies = HeldCopies(self._web)
        self._tables = TableQuestions(settings, extractor, self._files, self._web)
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
        self._extractor.close()
        self._tables.clear()
        await self._web.aclose()
        if self._owns_cache:
            await self._cache.aclose()

    async def read(
        self, url: str, *, timeout_s: float | None = None, obey_robots: bool = False, fresh: bool = False
    ) -> Page:
        """A whole web page, and never a file. `timeout_s` bounds the download, and again each later step."""
        return await self.load(WebUrl.parse(url), self._budget(timeout_s), obey_robots=obey_robots, fresh=fresh)

    async def read_file(self, path: str | os.PathLike[str], *, timeout_s: float | None = None) -> Page:
        """A whole document under `DOCUMENT_ROOTS`, by its path or `file:` address. Its `url` is that address."""
        return await self.load(await asyncio.to_thread(self._files.locate, os.fspath(path)), self._budget(timeout_s))

    async def excerpt(
        self, url: str, *, max_chars: int, start: int = 0, query: str = "", timeout_s: float | None = None
    ) -> Excerpt:
        """The part of a web page from `start` or the address's `#section`, or its passages that answer `query`."""
        return await self.show(WebUrl.parse(url), View(max_chars, start, query), self._budget(timeout_s))

    async def locate(self, pasted: str) -> Locator:
        """For text that the user or their assistant gave, never for an address found in a page."""
        if await asyncio.to_thread(self._files.is_meant, pasted):
            return await asyncio.to_thread(self._files.locate, pasted)
        return WebUrl.parse(pasted)

    async def load(
        self, locator: Locator, budget: Budget | None = None, *, obey_robots: bool = False, fresh: bool = False
    ) -> Page:
        """The one way in. With `fresh`, the site is asked however young the cached copy is. A file is always fresh."""
        budget = budget or self._budget(None)
        if isinstance(locator, LocalPath):
            page = await self._files.read(locator, budget)
        else:
            page = await self._web.read(locator, budget, obey_robots=obey_robots, fresh=fresh)
        if page.needs_more_time and budget.if_slow == "raise":
            raise NeedsMoreTimeError
        return page

    async def show(self, locator: Locator, request: View, budget: Budget) -> Excerpt:
        """`load` and `view`, for a caller who may come back for the next part of the same copy."""
        if isinstance(locator, LocalPath) and not request.sql and await asyncio.to_thread(locator.path.is_dir):
            listing = await asyncio.to_thread(self._files.listing, locator.path, request.query)
            return view(listing, View(request.max_chars, request.start))
        if _ROW.fullmatch(locator.fragment):
            locator = replace(locator, part=locator.fragment, fragment="")
        asks_for_rows = bool(request.query.strip()) and request.kind in ("text", "all")
        is_named_table = isinstance(locator, LocalPath) and kind_of(locator.member or locator.path.name) == "table"
        try:
            is_for_tables = request.sql.strip() or (asks_for_rows and is_named_table)
            if is_for_tables and (rows := await self._tables.answer(locator, request, budget)):
                return rows
            page, notice = await self._copy(locator, request, budget)
            if asks_for_rows and page.is_table and (rows := await self._tables.answer(locator, request, budget)):
                return rows
            number = asked_page(locator.fragment) or 0
            if page.is_partial and 1 < number <= page.page_count and f"page={number}" not in page.anchors:
                locator = replace(locator, part=f"page={number}")
                page, notice = await self._copy(locator, request, budget)
        except GoneError as error:
            raise GoneError(f"{error} {self._web.wayback.offer(locator.url)}".strip()) from None
        if not request.start and len(page.text) <= request.max_chars and request.kind == "text":
            self._copies.release(locator)
        else:
            await self._copies.hold(locator, page)
        if notice == CHANGED and request.start >= len(page.text):
            raise InputError(CHANGED)
        page, request = page.with_notice(notice) if notice else page, replace(request, fragment=locator.fragment)
        is_plain = request.kind == "text" and not request.query and (request.start or not request.fragment)
        return view(page, request) if is_plain else await offload(view, page, request)

    async def picture(self, locator: Locator, side: int, budget: Budget) -> Snapshot:
        """A PDF's page, an image as it is, a picture in a document, or a web page as a browser draws it."""
        if isinstance(locator, LocalPath):
            await asyncio.to_thread(self._files.checked_version, locator.path)
            document, download = self._files.document(locator), None
        else:
            download = await self._web.loader.download(locator.url, budget.seconds)
            document = document_of(download)
        address, number = address_of(locator, document.locator), asked_page(locator.fragment)
        number = 1 if number is None else number
        try:
            data, kind = await self._extractor.picture(document, locator.member, number, side, budget.seconds)
        except DocumentError as error:
            raise InputError(f"{shown(address)} {error}") from None
        if kind == "page":
            return Snapshot(
                address, data, f"Page {number}; add {'&' if locator.member else '#'}page=N to the address for another"
            )
        if kind == "image" and (download or locator.member):
            return Snapshot(address, data, "The image")
        if kind == "text/html" and download and not locator.member:
            section = locator.url.partition("#")[2] or locator.fragment
            png = await self._web.loader.screenshot(download, section, budget.seconds)
            return Snapshot(address, png, "One screen of the page; add #section to the address for another")
        advice = "Use view=text, which gives the #member=NAME of each picture in it"
        advice = "read_image shows a local picture" if kind == "image" else advice
        raise InputError(f"{shown(address)} is no PDF, web image or web page. {advice}.")

    def _budget(self, timeout_s: float | None) -> Budget:
        return Budget(timeout_s or self._timeout_s)

    async def _copy(self, locator: Locator, request: View, budget: Budget) -> tuple[Page, str]:
        if request.start:
            return await self._copies.resume(locator, lambda: self.load(locator, budget))
        return await self.load(locator, budget), ""
