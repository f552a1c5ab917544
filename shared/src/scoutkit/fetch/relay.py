"""Answers a rendered page's requests through the guarded downloader."""

import asyncio
import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scoutkit.errors import ScoutkitError, UpstreamError
from scoutkit.fetch.address import follow, shown, without_login
from scoutkit.fetch.download import Download, Downloader, Visit
from scoutkit.fetch.statuses import status_error
from scoutkit.text.decode import decode_page

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from playwright.async_api import Request, Route

MAX_REQUESTS = 200
MAX_RELAYED_BYTES = 40_000_000

_NEEDED_FOR_TEXT = ("script", "stylesheet", "xhr", "fetch")
# These describe one connection or one coding, and the downloader sets its own.
_NOT_FORWARDED = ("host", "connection", "content-length", "content-encoding", "transfer-encoding", "accept-encoding")


class Relay:
    def __init__(self, downloader: Downloader, document: Download, visit: Visit, *, with_pictures: bool) -> None:
        self.with_pictures = with_pictures
        self._wanted = (*_NEEDED_FOR_TEXT, "image", "font") if with_pictures else _NEEDED_FOR_TEXT
        self.url = without_login(document.url)
        self.tab: Tab | None = None
        self.failure: ScoutkitError | None = None  # why the page could not go where its script sent it
        self._downloader = downloader
        self._visit = visit
        self._ready: Download | None = document  # downloaded already, for the next navigation
        self._requests = self._bytes = 0
        self._open: set[asyncio.Task[Any]] = set()

    @property
    def open_requests(self) -> int:
        return len(self._open)

    def raise_if_stranded(self) -> None:
        if self.failure:
            raise self.failure

    def close(self) -> None:
        self._requests = MAX_REQUESTS
        for task in self._open:
            task.cancel()

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        task = asyncio.create_task(self._response_to(route.request))
        self._open.add(task)
        try:
            await asyncio.wait([task])
            with suppress(Error):  # the tab has closed
                if not task.cancelled() and (response := task.result()):
                    await route.fulfill(**response)
                else:
                    await route.abort()
        finally:
            self._open.discard(task)

    async def _response_to(self, request: "Request") -> dict[str, Any] | None:
        self._requests += 1
        if self._requests > MAX_REQUESTS or self._bytes > MAX_RELAYED_BYTES:
            return None
        is_page = request.is_navigation_request() and self.tab is not None and request.frame is self.tab.main_frame
        try:
            if is_page:
                return await self._navigate(request)
            if request.resource_type in self._wanted and request.method in ("GET", "HEAD", "POST"):
                return self._as_response(await self._fetch(request, None))
        except ScoutkitError as error:
            self.failure = error if is_page else self.failure
        return None

    async def _navigate(self, request: "Request") -> dict[str, Any]:
        document, self._ready = self._ready, None
        if document is None:
            url = self._visit.hop(self.url, request.url)
            document = await self._fetch(request, self._visit)
            if document.status >= 300:
                raise status_error(document, None)
            if "html" not in document.headers.get("content-type", "html"):
                raise UpstreamError(f"The page's script leads on to the file {shown(document.url)}. Read that address.")
            if document.url != url:
                # The browser would follow an HTTP redirect past the relay, so a script moves it instead.
                self._ready = document
                target = json.dumps(document.url).replace("<", "\\u003c")
                return {"content_type": "text/html", "body": f"<script>location.replace({target})</script>"}
        self.url = without_login(document.url)
        html = await asyncio.to_thread(decode_page, document.body, document.headers.get("content-type", ""), self.url)
        response = self._as_response(document)
        response["headers"]["content-type"] = "text/html; charset=utf-8"
        return response | {"status": 200, "body": html.encode(errors="replace")}

    async def _fetch(self, request: "Request", chain: Visit | None) -> Download:
        url = follow(self.url, request.url)
        headers = {
            name: value
            for name, value in (await request.all_headers()).items()
            if name not in _NOT_FORWARDED and not name.startswith(":") and value.isascii()
        }
        visit = Visit(
            self._visit.cookies, before_request=chain.before_request if chain else None, headers_for={url: headers}
        )
        return await self._downloader.fetch(url, visit, request.method, request.post_data_buffer)

    def _as_response(self, download: Download) -> dict[str, Any]:
        self._bytes += len(download.body)
        headers = {name: value for name, value in download.headers.items() if name not in (*_NOT_FORWARDED, "location")}
        if cookies := download.headers.get_list("set-cookie"):
            headers["set-cookie"] = "\n".join(cookies)
        return {"status": download.status, "headers": headers, "body": download.body}
