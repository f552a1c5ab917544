"""One or several servers on one HTTP port, behind the guards."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

import uvicorn
from fastmcp import FastMCP
from fastmcp.server.http import HostOriginGuardMiddleware
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sse_starlette.sse import AppStatus
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit_serving.downloads import Downloads
from scoutkit_serving.fastmcp_internals import end_subscriptions
from scoutkit_serving.http_guard import MAX_REQUEST_BYTES, Guard
from scoutkit_serving.metrics import Activity
from scoutkit_serving.sign_in.people import wants_sign_in
from scoutkit_serving.tokens import stored_token, token_file
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_serving.sign_in.routes import SignIn

log = logging.getLogger(__name__)

MoreRoutes = Callable[[Activity], list[BaseRoute]]
_DRAIN_MARGIN_S = 15


class _McpServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, servers: Iterable[FastMCP]) -> None:
        super().__init__(config)
        self._mcp_servers = servers

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self._mcp_servers:
            end_subscriptions(server)
        await super().shutdown(sockets)


class _SideServer(uvicorn.Server):
    """Leaves signals to the program beside which it runs."""

    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        yield


async def serve_http(
    servers: Mapping[str, FastMCP], settings: Settings, host: str, port: int, more_routes: MoreRoutes | None = None
) -> None:
    """Serve each server at `<prefix>/mcp` until SIGTERM or Ctrl-C, then let running calls finish."""
    async with _signing_in(settings) as sign_in:
        app = _build_app(servers, settings, Activity(list(servers.values())), more_routes, sign_in)
        await _serve(app, servers, settings, host, port, has_console=more_routes is not None)


@asynccontextmanager
async def _signing_in(settings: Settings) -> "AsyncIterator[SignIn | None]":
    if not wants_sign_in(settings):
        yield None
        return
    from scoutkit_serving.sign_in.routes import SignIn
    from scoutkit_serving.sign_in.state import open_state

    async with open_state(settings) as state:
        yield SignIn(settings, state)


async def _serve(
    app: Starlette, servers: Mapping[str, FastMCP], settings: Settings, host: str, port: int, *, has_console: bool
) -> None:
    listener = listen(host, port)
    address = _address(host, listener)
    # By default a signal closes the event streams at once, and calls in progress would lose their answers.
    AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
    _say_how_to_get_in(settings, address, has_console=has_console)
    log.info("listening", extra={"fields": {"url": address, "mcp": [f"{address}{prefix}/mcp" for prefix in servers]}})
    server = _McpServer(_config(app, settings), servers.values())
    # Once it has drained, uvicorn raises the signal again. With a handler in place, the exit status stays 0.
    signal.signal(signal.SIGTERM, server.handle_exit)
    await server.serve([listener])


@asynccontextmanager
async def serving_metrics(services: Services, host: str, port: int) -> AsyncIterator[None]:
    """Serve `/metrics` and `/healthz` alone, behind the same guards."""
    settings = services.settings
    listener = listen(host, port)
    server = _SideServer(_config(_build_app({}, settings, Activity([], services)), settings))
    _say_how_to_get_in(settings, _address(host, listener), has_console=False)
    log.info("listening", extra={"fields": {"url": _address(host, listener)}})
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise ConfigError(f"Cannot listen on {host}:{port}: {reason}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _say_how_to_get_in(settings: Settings, address: str, *, has_console: bool) -> None:
    """On standard output, since logs are passed on to others. A token that the operator chose is never shown."""
    token = settings.scoutkit_token.get_secret_value()
    is_ours = bool(token) and token == stored_token(settings)
    address = address.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    link = f"{address}/?token={quote(token, safe='')}" if is_ours else f"{address}/"
    # With the token, the operator would pass the sign-in untried, and be another owner than in their own client.
    link = f"{settings.scoutkit_public_url}/" if settings.scoutkit_oidc_issuer else link
    lines = [f"Open the console: {link}"] if has_console and (is_ours or sys.stdout.isatty()) else []
    if is_ours:
        lines.append(f"Clients send `Authorization: Bearer TOKEN`, with the token in {token_file(settings)}")
    if settings.scoutkit_oidc_issuer and has_console:
        lines.append(f"Add this address to Claude or ChatGPT as a connector: {settings.scoutkit_public_url}/mcp")
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()


def _address(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def _config(app: Starlette, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        server_header=False,
        timeout_keep_alive=75,  # longer than clients and load balancers keep theirs
        timeout_graceful_shutdown=int(settings.scoutkit_wait_s) + _DRAIN_MARGIN_S,
    )


def _build_app(
    servers: Mapping[str, FastMCP],
    settings: Settings,
    activity: Activity,
    more_routes: MoreRoutes | None = None,
    sign_in: "SignIn | None" = None,
) -> Starlette:
    # Stateless, so that any replica can take any request. The guards below cover every route, not these alone.
    apps = {
        prefix: server.http_app(
            "/mcp",
            stateless_http=True,
            json_response=False,
            host_origin_protection=False,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        for prefix, server in servers.items()
    }

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for app in apps.values():
                await stack.enter_async_context(app.lifespan(app))
            yield

    async def healthz(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(activity.registry), media_type=CONTENT_TYPE_LATEST)

    public = urlsplit(settings.scoutkit_public_url)
    hosts = [*settings.scoutkit_allowed_hosts, *filter(None, [public.hostname])]
    # Behind a proxy that ends TLS, the page's origin is https while the request is http.
    origins = [
        *(f"https://{host}" for host in hosts),
        *([f"{public.scheme}://{public.netloc}"] if public.netloc else []),
    ]
    downloads = Downloads(settings)
    open_routes = [*(sign_in.routes if sign_in else ())]
    open_routes += [downloads.route(activity.services)] if servers and activity.services else []
    app = Starlette(
        routes=[
            Route("/healthz", healthz),
            Route("/metrics", metrics),
            *open_routes,
            *(more_routes(activity) if more_routes else ()),
            *(Mount(prefix, app) if prefix else Route("/mcp", app) for prefix, app in apps.items()),
        ],
        middleware=[
            Middleware(HostOriginGuardMiddleware, hosts, origins, "strict"),
            Middleware(Guard, settings, downloads, sign_in, {route.path for route in open_routes}),
        ],
        lifespan=lifespan,
    )
    app.state.fastmcp_server = servers.get("")  # FastMCP's consent page shows its name
    return app
