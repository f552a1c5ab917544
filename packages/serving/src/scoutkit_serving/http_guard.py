"""What every HTTP request must pass: a rate limit, the token and a size limit."""

import base64
import hmac
import time

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from scoutkit.config import Settings

MAX_REQUEST_BYTES = 4_000_000
_CLIENTS_TRACKED = 10_000
_SIGNED_IN_S = 30 * 24 * 3600
_HOW_TO_GET_IN = (
    "This server needs its token: SCOUTKIT_TOKEN, or else the file `token` in SCOUTKIT_HOME. Send it as "
    "`Authorization: Bearer TOKEN`. In a browser, open the link that the server printed, or give it as the password.\n"
)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.scoutkit_token.get_secret_value().encode()
        # Browsers share cookies between ports, so this one is not the token, and its name differs between servers.
        proof = hmac.new(self._token, b"browser", "sha256").hexdigest()
        self._cookie = f"scoutkit-{proof[:8]}", proof[8:]
        self._per_minute = settings.scoutkit_rate_limit
        self._allowances: LRUCache[str, tuple[float, float]] = LRUCache(_CLIENTS_TRACKED)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._own_answer(scope) if scope["type"] == "http" and scope["path"] != "/healthz" else None
        await (answer or self._app)(scope, receive, send)

    def _own_answer(self, scope: Scope) -> Response | None:
        """A refusal, or the answer to a sign-in link."""
        request = Request(scope)
        headers = request.headers
        # Before the token, so that guessing it is slow too.
        if wait_s := self._wait_s(scope["client"][0] if scope.get("client") else ""):
            return PlainTextResponse(f"Too many requests. Retry in {wait_s} s.\n", 429, {"Retry-After": str(wait_s)})
        linked = request.query_params.get("token", "") if scope["path"] == "/" else ""
        if linked and hmac.compare_digest(linked.encode(), self._token):
            signed_in = RedirectResponse("./", 303, {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"})
            signed_in.set_cookie(*self._cookie, _SIGNED_IN_S, httponly=True, secure=scope["scheme"] == "https")
            return signed_in
        if self._token and not (
            hmac.compare_digest(_presented_token(headers), self._token) or self._is_signed_in(request)
        ):
            # Browsers cannot send a bearer token to a page, but they can ask their user for a password.
            scheme = "Bearer" if scope["path"].endswith("/mcp") else "Basic"
            return PlainTextResponse(_HOW_TO_GET_IN, 401, {"WWW-Authenticate": f'{scheme} realm="Scoutkit"'})
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"The request is over {MAX_REQUEST_BYTES // 1_000_000} MB. Send less.\n", 413)
        return None

    def _is_signed_in(self, request: Request) -> bool:
        """A page on another port or site may link to the console, and do nothing else with the cookie."""
        name, proof = self._cookie
        is_foreign = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        is_allowed = not is_foreign or (request.method == "GET" and request.scope["path"] == "/")
        return is_allowed and hmac.compare_digest(request.cookies.get(name, "").encode(), proof.encode())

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
