"""The one way a page's bytes are fetched: guarded on every hop, polite, and bounded in size."""

import asyncio
import base64
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import httpcore
import httpx
from socksio import SOCKSError

from scoutkit.config import Settings
from scoutkit.errors import UpstreamError
from scoutkit.fetch.address import follow, shown
from scoutkit.fetch.body import BodyReader
from scoutkit.fetch.connections import Connections
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.guard import AddressGuard, Resolver, system_resolver
from scoutkit.fetch.inflate import ACCEPTED_CODINGS
from scoutkit.turns import Turns

AGENT_NAME = "Scoutkit"
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT_NAME}/1; page reader for AI assistants)"
MAX_REDIRECTS = 10
MAX_REQUESTS_PER_HOST = 6
SECOND_TRY_AFTER_S = 0.3

_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING_STATUSES = (502, 503, 504)
_DROPPED_CONNECTION = (httpcore.ReadError, httpcore.WriteError, httpcore.RemoteProtocolError)
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,text/markdown;q=0.9,*/*;q=0.8",
    "Accept-Encoding": ACCEPTED_CODINGS,
}
_NETWORK_FAULTS = (
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    httpcore.TimeoutException,
    SOCKSError,
    OSError,
)


class _PassingFaultError(Exception):
    """The next try may well succeed."""


@dataclass(frozen=True)
class Download:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    complete: bool = True


@dataclass
class Visit:
    """What one chain of redirects shares. Its cookies end with it."""

    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)
    deadline: Deadline = field(default_factory=Deadline)
    hops: int = 0
    before_request: Callable[[str], Awaitable[None]] | None = None
    # Headers for one address only, such as the validators of a stored copy.
    headers_for: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    # If given, a large body counts against the few allowed at once until this closes, not only while it downloads.
    holding: AsyncExitStack | None = None

    def hop(self, origin: str, reference: str) -> str:
        self.hops += 1
        if self.hops > MAX_REDIRECTS:
            raise UpstreamError(
                f"{shown(origin)} redirects more than {MAX_REDIRECTS} times, probably in a loop. Try another source."
            )
        return follow(origin, reference)


class Downloader:
    """The caller starts the visit's deadline, around a whole chain of requests."""

    def __init__(
        self,
        settings: Settings,
        resolver: Resolver | None = None,
        connector: httpcore.AsyncNetworkBackend | None = None,
    ) -> None:
        self._connections = Connections(settings, AddressGuard(settings, resolver or system_resolver), connector)
        self._bodies = BodyReader()
        self._host_slots: WeakValueDictionary[tuple[bytes, int | None], Turns] = WeakValueDictionary()

    async def fetch(self, url: str, visit: Visit, method: str = "GET", content: bytes | None = None) -> Download:
        """The answer at the end of the redirects, whatever its status."""
        while True:
            if visit.before_request:
                with visit.deadline.paused():  # It keeps a deadline of its own.
                    await visit.before_request(url)
            try:
                download = await self._exchange(url, visit, method, content, may_repeat=method == "GET")
            except _PassingFaultError:
                await asyncio.sleep(SECOND_TRY_AFTER_S)
                download = await self._exchange(url, visit, method, content, may_repeat=False)
            if not _is_redirect(download.status, download.headers):
                return download
            url = visit.hop(url, download.headers["location"])
            if download.status < 307:
                method, content = "GET", None

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def _exchange(
        self, url: str, visit: Visit, method: str, content: bytes | None, *, may_repeat: bool
    ) -> Download:
        request = _build_request(url, visit, method, content)
        slots = self._host_slots.setdefault((request.url.raw_host, request.url.port), Turns(MAX_REQUESTS_PER_HOST))
        try:
            async with (
                visit.deadline.turn(slots),
                self._connections.send(request) as response,
                AsyncExitStack() as held,
            ):
                headers = httpx.Headers(response.headers)
                if "set-cookie" in headers:
                    visit.cookies.extract_cookies(httpx.Response(response.status, headers=headers, request=request))
                if _is_redirect(response.status, headers):
                    return Download(url, response.status, headers, b"")
                if may_repeat and response.status in _PASSING_STATUSES and "retry-after" not in headers:
                    raise _PassingFaultError
                body, complete = await self._bodies.read(url, response, headers, visit.holding or held, visit.deadline)
                return Download(url, response.status, headers, body, complete)
        except _NETWORK_FAULTS as error:
            if may_repeat and isinstance(error, _DROPPED_CONNECTION):
                raise _PassingFaultError from None
            raise UpstreamError(f"Cannot read {shown(url)}: {_explain(error)}") from None


def _is_redirect(status: int, headers: httpx.Headers) -> bool:
    return status in _REDIRECTS and "location" in headers


def _build_request(url: str, visit: Visit, method: str, content: bytes | None) -> httpx.Request:
    request = httpx.Request(method, url, headers=_HEADERS, content=content)
    request.headers.update(visit.headers_for.get(url))
    if request.url.userinfo:
        login = f"{request.url.username}:{request.url.password}".encode()
        request.headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
    if visit.cookies:
        request.headers.encoding = "utf-8"  # sites do set cookies that are not ASCII
        visit.cookies.set_cookie_header(request)
    return request


def _explain(error: BaseException) -> str:
    cause = error.args[0] if error.args and isinstance(error.args[0], BaseException) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message}). For a private authority, set SSL_CERT_FILE."
    if isinstance(cause, ssl.SSLError):
        return "the TLS handshake failed. If the site has no https, give the address with http://."
    if isinstance(error, httpcore.ProxyError | SOCKSError):
        return "the proxy refused the request. Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY."
    if isinstance(error, httpcore.ConnectError):
        return "the connection failed. Check the address and any proxy setting, or try again later."
    return "the server closed the connection or did not answer in HTTP. Try again later."
