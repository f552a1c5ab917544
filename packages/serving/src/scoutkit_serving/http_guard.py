"""What every HTTP request must pass: a rate limit, the token or a sign-in, and a size limit."""

import base64
import hmac
import time
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from scoutkit.config import Settings
from scoutkit_serving.downloads import Downloads, link_maker
from scoutkit_serving.sign_in.people import Person
from scoutkit_tools.call_ids import owner

if TYPE_CHECKING:
    from scoutkit_serving.sign_in.routes import SignIn

MAX_REQUEST_BYTES = 4_000_000
_CLIENTS_TRACKED = 10_000
_SIGNED_IN_S = 30 * 24 * 3600
_HOW_TO_GET_IN = (
    "This server needs its token: SCOUTKIT_TOKEN, or else the file `.token` in SCOUTKIT_HOME. Send it as "
    "`Authorization: Bearer TOKEN`. In a browser, open the link that the server printed, or give it as the password.\n"
)
_HOW_TO_SIGN_IN = (
    "You are not signed in. In a browser, reload the page. A client signs in at /mcp, or sends the token.\n"
)


class Guard:
    """The routes at `open_paths` need no token, since each checks a proof of its own."""

    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        downloads: Downloads,
        sign_in: "SignIn | None",
        open_paths: Collection[str],
    ) -> None:
        self._app = app
        self._downloads = downloads
        self._sign_in = sign_in
        self._open_paths = open_paths
        self._token = settings.scoutkit_token.get_secret_value().encode()
        # Browsers share cookies between ports, so this one is not the token, and its name differs between servers.
        proof = hmac.new(self._token, b"browser", "sha256").hexdigest()
        self._cookie = f"scoutkit-{proof[:8]}", proof[8:]
        self._per_minute = settings.scoutkit_rate_limit
        self._allowances: LRUCache[str, tuple[float, float]] = LRUCache(_CLIENTS_TRACKED)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None
        if scope["type"] == "http" and scope["path"] != "/healthz":
            request = Request(scope)
            person = request.state.person = await self._person(request)
            owner.set(person.id if person else "")
            link_maker.set(partial(self._downloads.link, request))
            answer = self._own_answer(request, person)
        await (answer or self._app)(scope, receive, send)

    async def _person(self, request: Request) -> Person | None:
        """None for the token's holder, and for a stranger."""
        if not self._sign_in or self._has_token(request):
            return None
        if presented := _presented_token(request.headers):
            return await self._sign_in.person_by_token(presented.decode(errors="replace"))
        return self._sign_in.person_by_cookie(request) if _may_use_cookies(request) else None

    def _own_answer(self, request: Request, person: Person | None) -> Response | None:
        """A refusal, or the answer to a sign-in link."""
        path = request.scope["path"]
        # Before the token, so that guessing it is slow too.
        if wait_s := self._wait_s(person.id if person else request.client.host if request.client else ""):
            return PlainTextResponse(f"Too many requests. Retry in {wait_s} s.\n", 429, {"Retry-After": str(wait_s)})
        linked = request.query_params.get("token", "") if path == "/" else ""
        if linked and hmac.compare_digest(linked.encode(), self._token):
            signed_in = RedirectResponse("./", 303, {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"})
            signed_in.set_cookie(*self._cookie, _SIGNED_IN_S, httponly=True, secure=request.url.scheme == "https")
            return self._sign_in.signed_out(signed_in) if self._sign_in else signed_in
        is_open = not self._token or path in self._open_paths
        if not (is_open or person or self._has_token(request) or self._has_token_cookie(request)):
            return self._challenge(path)
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"The request is over {MAX_REQUEST_BYTES // 1_000_000} MB. Send less.\n", 413)
        return None

    def _challenge(self, path: str) -> Response:
        if not self._sign_in:
            # Browsers cannot send a bearer token to a page, but they can ask their user for a password.
            scheme = "Bearer" if path.endswith("/mcp") else "Basic"
            return PlainTextResponse(_HOW_TO_GET_IN, 401, {"WWW-Authenticate": f'{scheme} realm="Scoutkit"'})
        if path == "/":
            return RedirectResponse(self._sign_in.login_url, 303, {"Cache-Control": "no-store"})
        where = f'resource_metadata="{self._sign_in.metadata_url}"' if path in ("/mcp", "/mcp/") else 'realm="Scoutkit"'
        return PlainTextResponse(_HOW_TO_SIGN_IN, 401, {"WWW-Authenticate": f"Bearer {where}"})

    def _has_token(self, request: Request) -> bool:
        return hmac.compare_digest(_presented_token(request.headers), self._token)

    def _has_token_cookie(self, request: Request) -> bool:
        name, proof = self._cookie
        return _may_use_cookies(request) and hmac.compare_digest(request.cookies.get(name, "").encode(), proof.encode())

    def _wait_s(self, client: str) -> int:
        """A token bucket that holds one minute's requests."""
        if not self._per_minute:
            return 0
        now = time.monotonic()
        left, then = self._allowances.get(client, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
        self._allowances[client] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else int((1 - left) * 60 / self._per_minute) + 1


def _may_use_cookies(request: Request) -> bool:
    """A page on another port or site may link to the console, and do nothing else with a cookie."""
    is_foreign = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
    return not is_foreign or (request.method == "GET" and request.scope["path"] == "/")


def _presented_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
