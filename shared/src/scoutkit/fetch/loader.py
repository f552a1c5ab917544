"""From an address to a page: download, extract, follow a refresh, and render if nothing else will do."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from scoutkit.config import Settings
from scoutkit.errors import UpstreamError
from scoutkit.fetch.address import shown, without_login
from scoutkit.fetch.download import Downloader, Visit
from scoutkit.fetch.page import Page


@dataclass(frozen=True)
class Loaded:
    page: Page
    headers: Mapping[str, str]
    reusable: bool = True
    unchanged: bool = False


@asynccontextmanager
async def deadline(url: str, timeout_s: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(timeout_s):
            yield
    except TimeoutError:
        raise UpstreamError(f"{shown(url)} timed out after {timeout_s:g} s. Try again later.") from None


class Loader:
    def __init__(self, settings: Settings, downloader: Downloader) -> None:
        self._downloader = downloader

    async def load(self, url: str, visit: Visit, timeout_s: float, stored: Page | None) -> Loaded:
        async with deadline(url, timeout_s):
            download = await self._downloader.fetch(url, visit)
        if download.status == 304 and stored:
            return Loaded(stored, download.headers, unchanged=True)
        if download.status >= 300:
            raise UpstreamError(f"{shown(download.url)} answered HTTP {download.status}. Try another source.")
        kind = download.headers.get("content-type", "").partition(";")[0]
        title, text = "", download.body.decode(errors="replace")
        if "html" in kind:
            import trafilatura

            found = await asyncio.to_thread(trafilatura.extract_metadata, text)
            title = found.title or ""
            text = await asyncio.to_thread(trafilatura.extract, text, download.url, output_format="markdown") or ""
        return Loaded(Page(without_login(url), without_login(download.url), title, text, kind), download.headers)

    async def aclose(self) -> None:
        pass
