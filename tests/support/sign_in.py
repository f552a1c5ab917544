"""A real OpenID Connect provider, and a person who signs in at it through the official Python client."""

import asyncio
import html
import re
from contextlib import asynccontextmanager, contextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx
import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.loopback import free_port
from tests.support.outside import missing, needs_program
from tests.support.processes import NODE_FOLDER, is_listening, running, wait_until

SECRET = "client-secret-0123456789abcdef"
CALLBACK = "http://127.0.0.1:9/callback"  # never asked: the walk through the pages ends before it


@contextmanager
def identity_provider(folder, *public_urls):
    """The settings that name it."""
    node, port = needs_program("node"), free_port()
    if not (NODE_FOLDER / "node_modules" / "oidc-provider").exists():
        missing("oidc-provider is not installed; run `npm ci` in tests/node")
    callbacks = [f"{url}/auth/callback" for url in public_urls]
    with running([node, "provider.mjs", port, SECRET, *callbacks], folder / "provider.log", cwd=NODE_FOLDER):
        wait_until(lambda: is_listening(port), "the provider")
        yield {
            "SCOUTKIT_OIDC_ISSUER": f"http://127.0.0.1:{port}",
            "SCOUTKIT_OIDC_CLIENT_ID": "scoutkit",
            "SCOUTKIT_OIDC_CLIENT_SECRET": SECRET,
        }


def walk(browser, url, name):
    """Follow redirects and submit each form, as `name` would. Gives the last reply."""
    reply = browser.get(url)
    while not reply.headers.get("location", "").startswith(CALLBACK):
        form = re.search(r'<form[^>]*action="([^"]*)"', reply.text)
        if reply.next_request:
            reply = browser.send(reply.next_request)
        elif form and reply.is_success:
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reply.text))
            fields = hidden | {"login": name, "password": "any", "action": "approve"}
            reply = browser.post(reply.url.join(html.unescape(form[1])), data=fields)
        else:
            break
    return reply


def way_back(url, name):
    with httpx.Client(trust_env=False) as browser:
        return walk(browser, url, name).headers["location"]


class Account:
    """What a client keeps between connections."""

    def __init__(self, name):
        self.name, self.tokens, self.registration, self._back = name, None, None, ""

    @asynccontextmanager
    async def connect(self, url, **options):
        about = OAuthClientMetadata(client_name="test", redirect_uris=[CALLBACK])
        auth = OAuthClientProvider(url, about, self, self._sign_in, self._come_back)
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            yield client

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.tokens.access_token}"}

    async def _sign_in(self, url):
        self._back = await asyncio.to_thread(way_back, url, self.name)

    async def _come_back(self):
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(self._back).query)))

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.registration

    async def set_client_info(self, registration):
        self.registration = registration


@asynccontextmanager
async def with_headers(url, headers, **options):
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client
