"""What every HTTP request must pass: a rate limit, the token and a size limit."""

import base64
import hmac
import time

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from scoutkit.config import Settings

MAX_REQUEST_BYTES = 4_000_000
_CLIENTS_TRACKED = 10_000


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.scoutkit_token.get_secret_value().encode()
        self._per_minute = settings.scoutkit_rate_limit
        self._allowances: LRUCache[str, tuple[float, float]] = LRUCache(_CLIENTS_TRACKED)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" and scope["path"] != "/healthz" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # Before the token, so that guessing it is slow too.
        if wait_s := self._wait_s(scope["client"][0] if scope.get("client") else ""):
            return PlainTextResponse(f"Too many requests. Retry in {wait_s} s.\n", 429, {"Retry-After": str(wait_s)})
        if self._token and not hmac.compare_digest(_presented_token(headers), self._token):
            # Browsers cannot send a bearer token to a page, but they can ask their user for a password.
            scheme = "Bearer" if scope["path"].endswith("/mcp") else "Basic"
            advice = "Send `Authorization: Bearer <SCOUTKIT_TOKEN>`. In a browser, give the token as the password.\n"
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": f'{scheme} realm="Scoutkit"'})
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"The request is over {MAX_REQUEST_BYTES // 1_000_000} MB. Send less.\n", 413)
        return None

    def _wait_s(self, client: str) -> int:
        """A token bucket that holds one minute's requests."""
        if not self._per_minute:
            return 0
        now = time.monotonic()
        left, then = self._allowances.get(client, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
        self._allowances[client] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else int((1 - left) * 60 / self._per_minute) + 1


def _presented_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
