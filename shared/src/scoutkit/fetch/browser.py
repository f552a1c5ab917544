"""Runs a page's scripts in Chromium. The browser has no network of its own: `relay` answers all its requests."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.fetch.body import MAX_DOWNLOAD_BYTES
from scoutkit.fetch.download import USER_AGENT, Download, Downloader, Visit
from scoutkit.fetch.relay import Relay
from scoutkit.turns import Turns

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Page as Tab
    from playwright.async_api import Playwright

MAX_TABS = 2
IDLE_S = 60
POLL_S = 0.1
# A page is done when no request is open and its text has stood still this long; longer while it has next to none.
QUIET_S, QUIET_WHILE_EMPTY_S = 0.5, 3
MAX_RESTLESS_S = 6

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_FLAGS = [
    # What is not relayed (sockets, prefetches, the browser's own calls) goes to a proxy whose name cannot resolve.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--js-flags=--max-old-space-size=512",
]
_NO_PEER_CONNECTIONS = (
    "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; delete window.WebTransport"
)
_TEXT_LENGTH = "() => document.body ? document.body.innerText.length : 0"
# Here the style sheets are known, so what they hide is marked for the extractor.
_SNAPSHOT = """limit => {
    const roots = [document.body], shadows = [], unseen = [];
    for (const root of roots) for (const element of root ? root.querySelectorAll("*") : []) {
        const style = getComputedStyle(element);
        if (style.display === "none" || style.visibility === "hidden") unseen.push(element);
        if (style.textDecorationLine.includes("line-through")) element.classList.add("line-through");
        if (element.shadowRoot) { shadows.push(element.shadowRoot); roots.push(element.shadowRoot); }
    }
    for (const element of unseen) element.hasAttribute("hidden") || element.setAttribute("hidden", "");
    for (const element of document.querySelectorAll("noscript, meta[http-equiv]")) element.remove();
    const page = document.documentElement;
    return ("<html>" + (page.getHTML ? page.getHTML({shadowRoots: shadows}) : page.innerHTML)).slice(0, limit);
}"""


class RenderError(Exception):
    """The browser could not show the page. Its message is a whole sentence."""


class Browser:
    """Chromium starts on first use, gives each page a fresh profile, and quits when it has been idle."""

    def __init__(self, settings: Settings, downloader: Downloader) -> None:
        self._program = settings.scoutkit_browser
        self._downloader = downloader
        self._tabs = Turns(MAX_TABS)
        self._switching = asyncio.Lock()
        self._running = AsyncExitStack()
        self._chromium: Chromium | None = None
        self._users = 0
        self._idle: asyncio.Task[None] | None = None

    async def render(
        self, document: Download, route: str, visit: Visit, timeout_s: float, *, as_picture: bool = False
    ) -> tuple[str, bytes]:
        """The address that the page ended at, and its HTML as it then stood, or a PNG of one screen."""
        if find_spec("playwright") is None:
            raise ConfigError(
                "To render such pages, install the browser extra (scoutkit[browser]) and Chrome or Chromium."
            )
        from playwright.async_api import Error

        self._users += 1
        if self._idle:
            self._idle.cancel()
        try:
            # The page's time starts when it has a tab, and a browser to open it in.
            async with self._tabs:
                # Shielded, so that a caller who gives up leaves no half-started browser that nothing would close.
                chromium = await asyncio.shield(self._start())
                async with asyncio.timeout(timeout_s) as limit:
                    relay = Relay(self._downloader, document, visit, with_pictures=as_picture)
                    return await _render(chromium, relay, route, (limit.when() or 0) - min(2, timeout_s / 4))
        except TimeoutError:
            raise RenderError(f"Its scripts did not finish within {timeout_s:g} s.") from None
        except Error:
            raise RenderError("The browser failed on it.") from None
        finally:
            self._users -= 1
            if not self._users:
                self._idle = asyncio.create_task(self._quit_when_idle())

    async def aclose(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._quit()

    async def _start(self) -> "Chromium":
        from playwright.async_api import async_playwright

        async with self._switching:
            if self._chromium is None or not self._chromium.is_connected():
                await self._running.aclose()
                self._chromium = await self._launch(await self._running.enter_async_context(async_playwright()))
                self._running.push_async_callback(self._chromium.close)
            return self._chromium

    async def _launch(self, playwright: "Playwright") -> "Chromium":
        from playwright.async_api import Error

        for choice in self._choices():
            # Chromium's sandbox cannot start as root or in most containers.
            for sandbox in (True, False):
                with suppress(Error):
                    return await playwright.chromium.launch(args=_FLAGS, chromium_sandbox=sandbox, **choice)
        if self._program:
            raise ConfigError("The program in SCOUTKIT_BROWSER did not start. Point it at Chrome or Chromium.")
        raise ConfigError("No browser was found. Install Chrome or Chromium, or name its program in SCOUTKIT_BROWSER.")

    def _choices(self) -> Iterator[dict[str, Any]]:
        if self._program:
            yield {"executable_path": shutil.which(self._program) or self._program}
            return
        yield from ({"executable_path": path} for path in map(shutil.which, _PROGRAMS) if path)
        yield from ({}, {"channel": "chrome"}, {"channel": "msedge"})

    async def _quit_when_idle(self) -> None:
        await asyncio.sleep(IDLE_S)
        await asyncio.shield(self._quit())

    async def _quit(self) -> None:
        async with self._switching:
            self._chromium = None
            await self._running.aclose()


async def _render(chromium: "Chromium", relay: Relay, route: str, settle_by: float) -> tuple[str, bytes]:
    context = await chromium.new_context(
        user_agent=USER_AGENT, service_workers="block", accept_downloads=False, viewport={"width": 1280, "height": 1500}
    )
    try:
        await context.add_init_script(_NO_PEER_CONNECTIONS)
        await context.route("**/*", relay.answer)
        tab = relay.tab = await context.new_page()
        await tab.goto(f"{relay.url}#{route}" if route else relay.url, wait_until="commit")
        await _settle(tab, relay, settle_by)
        relay.raise_if_stranded()
        if relay.with_pictures:
            return relay.url, await tab.screenshot()
        html = await tab.evaluate(_SNAPSHOT, MAX_DOWNLOAD_BYTES // 4)
        return relay.url, str(html).encode(errors="replace")
    finally:
        relay.close()
        await context.close()


async def _settle(tab: "Tab", relay: Relay, settle_by: float) -> None:
    from playwright.async_api import Error

    clock = asyncio.get_running_loop().time
    length, changed_at, started = 0, clock(), clock()
    while clock() < settle_by and not relay.failure:
        await asyncio.sleep(POLL_S)
        previous, length = length, 0
        with suppress(Error):  # the page is between two documents
            length = await tab.evaluate(_TEXT_LENGTH)
        if length != previous or relay.open_requests:
            changed_at = clock()
        has_text = length > 40
        if clock() - changed_at > (QUIET_S if has_text else QUIET_WHILE_EMPTY_S):
            return
        if length > 500 and clock() - started > MAX_RESTLESS_S:
            return
