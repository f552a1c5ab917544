"""Connection pools that can reach only what the guard has passed."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import chain, zip_longest

import httpcore
import httpx

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.fetch.address import port_of
from scoutkit.fetch.guard import AddressGuard
from scoutkit.network import proxy_for, tls_context

NEXT_ADDRESS_AFTER_S = 0.25


class Connections:
    def __init__(self, settings: Settings, guard: AddressGuard, connector: httpcore.AsyncNetworkBackend | None) -> None:
        self._settings = settings
        self._guard = guard
        self._connector = connector or httpcore.AnyIOBackend()
        self._pools: dict[tuple[str, str | None], httpcore.AsyncConnectionPool] = {}
        self._tls: ssl.SSLContext | None = None

    @asynccontextmanager
    async def send(self, request: httpx.Request) -> AsyncIterator[httpcore.Response]:
        """One exchange, with the body still compressed and unread."""
        url = request.url
        host, port = url.raw_host.decode(), port_of(url)
        proxy = proxy_for(self._settings, url.scheme, host, port)
        if proxy:
            await self._guard.check_proxied(host, port)
        key = (url.scheme, proxy)
        if key not in self._pools:
            self._pools[key] = self._open_pool(*key)
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        async with self._pools[key].stream(
            request.method, target, headers=request.headers.raw, content=request.content or None
        ) as response:
            yield response

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    def _open_pool(self, scheme: str, proxy: str | None) -> httpcore.AsyncConnectionPool:
        if self._tls is None and (scheme == "https" or (proxy or "").startswith("https:")):
            self._tls = tls_context(self._settings)
        return httpcore.AsyncConnectionPool(
            ssl_context=self._tls,
            proxy=self._parse_proxy(proxy) if proxy else None,
            network_backend=self._connector if proxy else _GuardedConnector(self._guard, self._connector),
            max_connections=None,
            max_keepalive_connections=20,
            keepalive_expiry=5,
        )

    def _parse_proxy(self, address: str) -> httpcore.Proxy:
        try:
            proxy = httpx.Proxy(address)
        except (ValueError, httpx.InvalidURL):
            raise ConfigError(
                "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http, https or socks5 address. Correct or unset it."
            ) from None
        tls = self._tls if proxy.url.scheme == "https" else None
        return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=tls)


class _GuardedConnector(httpcore.AsyncNetworkBackend):
    """Judging at the moment of connecting leaves no gap for a name to be rebound in. TLS still checks the name."""

    def __init__(self, guard: AddressGuard, connector: httpcore.AsyncNetworkBackend) -> None:
        self._guard = guard
        self._connector = connector

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        waiting = _alternate_families(await self._guard.addresses(host, port))
        attempts: set[asyncio.Task[httpcore.AsyncNetworkStream]] = set()
        failure: BaseException = httpcore.ConnectError()
        try:
            # Staggered attempts, so that a dead IPv6 route costs a moment and not the whole deadline.
            while waiting or attempts:
                if waiting:
                    attempts.add(asyncio.create_task(self._connector.connect_tcp(waiting.pop(0), port)))
                done, _ = await asyncio.wait(
                    attempts, timeout=NEXT_ADDRESS_AFTER_S if waiting else None, return_when=asyncio.FIRST_COMPLETED
                )
                for attempt in done:
                    attempts.remove(attempt)
                    if (error := attempt.exception()) is None:
                        return attempt.result()
                    failure = error
            raise failure
        finally:
            for attempt in attempts:
                attempt.cancel()
            for spare in await asyncio.gather(*attempts, return_exceptions=True):
                if not isinstance(spare, BaseException):
                    await spare.aclose()


def _alternate_families(addresses: list[str]) -> list[str]:
    first = [each for each in addresses if (":" in each) == (":" in addresses[0])]
    second = [each for each in addresses if each not in first]
    return [each for each in chain.from_iterable(zip_longest(first, second)) if each]
