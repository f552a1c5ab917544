"""Drives the console in real Chromium."""

import json
import threading
from contextlib import contextmanager
from importlib import import_module

import httpx
import pytest

from tests.support.outside import missing, needs_module, needs_program
from tests.support.processes import NODE_FOLDER

TOKEN = "console-test-token"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


@contextmanager
def launched_chromium():
    needs_module("playwright", "browser")
    program = needs_program("chromium", "chromium-browser", "google-chrome")
    api = import_module("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK, "--no-proxy-server"])


@contextmanager
def opened(chromium, url, **options):
    """A page. Afterwards: no script ran or failed, the policy had nothing to block, and no other host was asked."""
    login = {"username": "", "password": TOKEN}
    with chromium.new_context(base_url=url, http_credentials=login, **options) as context:
        page, events, addresses = context.new_page(), [], []
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: "Failed to load resource" in message.text or events.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert page.locator("body script, [onerror], [onload]").count() == 0
        assert not events
        assert all(address.startswith((f"{url}/", f"blob:{url}/", "data:image/")) for address in addresses)
        assert f"{url}/x" not in addresses


def serious_faults(page):
    """What axe-core calls serious or critical, in both themes. A frame is checked as a page of its own."""
    axe = NODE_FOLDER / "node_modules" / "axe-core" / "axe.min.js"
    if not axe.exists():
        missing("axe-core is not installed; run `npm install` in tests/node")
    if not page.evaluate("'axe' in window"):
        page.evaluate(axe.read_text(encoding="utf-8"))
    faults = []
    screen = getattr(page, "page", page)
    for theme in ("dark", "light"):
        screen.emulate_media(color_scheme=theme)
        found = page.evaluate("axe.run({iframes: false, preload: false, resultTypes: ['violations']})")
        assert found["passes"]
        serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
        faults += [(theme, each["id"], node["html"][:150]) for each in serious for node in each["nodes"]]
    return faults


def post(site, path, /, **fields):
    return httpx.post(site.url + path, json=fields, auth=("", TOKEN), trust_env=False, timeout=60)


def call_tool(site, server, name, /, **arguments):
    """As another client would. Gives the result's text."""
    params = {"name": name, "arguments": arguments}
    reply = post(site, f"/{server}/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params)
    return json.loads(reply.text.rpartition("\ndata:")[2])["result"]["content"][0]["text"]


def expect(locator):
    return import_module("playwright.sync_api").expect(locator)


def get(site, path, /, **query):
    return httpx.get(site.url + path, params=query, auth=("", TOKEN), trust_env=False, timeout=60)


def run_tool(page, server, tool, **texts):
    page.goto(f"/#tools?server={server}&tool={tool}")
    expect(page.get_by_role("heading", name=tool, exact=True, level=1)).to_be_visible()
    for name, text in texts.items():
        page.locator(f".pair [name={name}]").fill(text)
    page.get_by_role("button", name="Run", exact=True).click()
    return page.get_by_role("region", name="Result")


def tab_to(page, locator):
    expect(locator).to_be_visible()
    for _ in range(60):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("Tab never reaches it")


@contextmanager
def writing_held(model):
    """The model finishes no report until the block ends."""
    release, write = threading.Event(), model.write
    model.write = lambda body: release.wait(120) and f"{write(body)}\n\n{HOSTILE} [go](javascript:alert(6)) ![](/x)"
    try:
        yield
    finally:
        release.set()
        del model.write
