"""The routes by which clients and browsers sign in, and the person behind a request."""

import secrets
from contextlib import suppress
from html import escape

from key_value.aio.protocols import AsyncKeyValue
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from scoutkit.config import Settings
from scoutkit.errors import RefusedError
from scoutkit_serving.sign_in.people import Person, admitted
from scoutkit_serving.sign_in.provider import CALLBACK_PATH, Provider
from scoutkit_serving.signing import Signer

_SIGNED_IN_S = 12 * 3600
_ATTEMPT_S = 15 * 60
_BROWSER_STATE = "console-"
_HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'"}


class SignIn:
    """A browser's sign-in is a signed cookie, so any replica knows it."""

    def __init__(self, settings: Settings, state: AsyncKeyValue) -> None:
        self._settings = settings
        self._provider = Provider(settings, state)
        self._sessions, self._attempts = Signer(settings, "session"), Signer(settings, "attempt")
        self._is_https = settings.scoutkit_public_url.startswith("https:")
        # With this prefix, a browser lets no other host of the domain set the cookie.
        self.cookie = f"{'__Host-' * self._is_https}scoutkit-person"
        self.login_url = f"{settings.scoutkit_public_url}/auth/login"
        self.metadata_url = f"{settings.scoutkit_public_url}/.well-known/oauth-protected-resource/mcp"
        own = {route.path: route for route in self._provider.get_routes("/mcp")}
        self._client_callback = own.pop(CALLBACK_PATH).endpoint
        self.routes = [
            *own.values(),
            Route("/auth/login", self._login),
            Route(CALLBACK_PATH, self._callback),
            Route("/auth/logout", self._logout),
        ]

    async def person_by_token(self, token: str) -> Person | None:
        return await self._provider.person_of(token)

    def person_by_cookie(self, request: Request) -> Person | None:
        with suppress(RefusedError):
            return admitted(self._sessions.read(request.cookies.get(self.cookie, "")), self._settings)
        return None

    async def _login(self, _: Request) -> Response:
        state = _BROWSER_STATE + secrets.token_hex(16)
        url, verifier = self._provider.browser_url(state)
        attempt = self._attempts.sign({"state": state, "verifier": verifier}, _ATTEMPT_S)
        return self._with_cookie(RedirectResponse(url, 303, _HEADERS), f"{self.cookie}-attempt", attempt, _ATTEMPT_S)

    async def _callback(self, request: Request) -> Response:
        """Clients and browsers come back to one address, so that the provider needs to know only one."""
        query = request.query_params
        if not query.get("state", "").startswith(_BROWSER_STATE):
            answer: Response = await self._client_callback(request)
            return answer
        attempt = self._attempts.read(request.cookies.get(f"{self.cookie}-attempt", ""))
        if attempt.get("state") != query["state"]:
            return _page("This sign-in has expired, or was begun in another tab or browser.", 403)
        if "code" not in query:
            return _page(f"The provider did not sign you in ({query.get('error', 'no reason given')[:100]}).", 403)
        try:
            identity = await self._provider.identity_by_code(query["code"], attempt["verifier"])
        except RefusedError as error:
            return _page(self._settings.redact(str(error)), 403)
        session = self._sessions.sign(identity, _SIGNED_IN_S)
        return self._with_cookie(RedirectResponse("/", 303, _HEADERS), self.cookie, session, _SIGNED_IN_S)

    async def _logout(self, request: Request) -> Response:
        if request.headers.get("sec-fetch-site") in ("same-site", "cross-site"):
            return _page("Only the console may sign you out.", 403)
        return self.signed_out(_page("You are signed out of Scoutkit, though not of your provider.", 200))

    def signed_out(self, response: Response) -> Response:
        return self._with_cookie(response, self.cookie, "", 0)

    def _with_cookie(self, response: Response, name: str, value: str, lasts_s: int) -> Response:
        response.set_cookie(name, value, lasts_s, httponly=True, secure=self._is_https)
        return response


def _page(message: str, status: int) -> Response:
    head = '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Scoutkit</title>'
    return HTMLResponse(f'{head}<p>{escape(message)}</p><p><a href="/auth/login">Sign in</a></p>', status, _HEADERS)
