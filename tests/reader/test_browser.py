"""Real Chromium, on pages that call on loopback only."""

import json
import socket
import sys

import pytest

from scoutkit.errors import RefusedError
from tests.reader.documents import PROSE
from tests.support.clients import call_json, connect
from tests.support.outside import needs_module, needs_program


@pytest.fixture
def chromium():
    needs_module("playwright", "browser")
    return needs_program("chromium", "chromium-browser", "google-chrome")


def shell(script):
    return f'<!doctype html><title>App</title><div id="root"></div><script>{script}</script>'


ESCAPES = """
for (const attempt of [
    () => fetch("http://OTHER/fetch"),
    () => fetch("/bounce"),
    () => navigator.sendBeacon("http://OTHER/beacon", "x"),
    () => new WebSocket("ws://OTHER/socket"),
    () => new EventSource("http://OTHER/events"),
    () => new Worker(URL.createObjectURL(new Blob(['fetch("http://OTHER/worker"); new WebSocket("ws://OTHER/w")']))),
    () => new SharedWorker(URL.createObjectURL(new Blob(['fetch("http://OTHER/shared")']))),
    () => window.open("http://OTHER/popup"),
    () => import("http://OTHER/module.js"),
    () => document.body.insertAdjacentHTML("beforeend", `<img src="http://OTHER/i"><iframe src="http://OTHER/f"></iframe>
        <link rel=preconnect href="http://OTHER"><link rel=prefetch href="http://OTHER/p">
        <link rel=stylesheet href="http://OTHER/s">`),
]) try { attempt() } catch {}
fetch("/story", {method: "POST", body: "id=1"}).then(reply => reply.json()).then(story => {
    root.innerHTML = `<h1>Rendered</h1><p>${story.text}</p><p class="quiet">Unseen</p>`
})
"""


@pytest.mark.outside
async def test_a_script_only_page_is_read_and_cannot_reach_another_port(chromium, site):
    with socket.create_server(("127.0.0.1", 0)) as forbidden:
        other = f"127.0.0.1:{forbidden.getsockname()[1]}"
        site.add({"text": PROSE}, "/story")
        site.add(".quiet{display:none}", "/app.css", content_type="text/css")
        site.redirect("/bounce", f"http://{other}/bounced")
        url = site.add('<link rel="stylesheet" href="/app.css">' + shell(ESCAPES.replace("OTHER", other)))
        env = {"MCP_FETCH_ALLOW_HOSTS": site.host, "SCOUTKIT_BROWSER": chromium, "MCP_FETCH_TIMEOUT_S": 40}
        async with connect("scoutkit-search", env=env) as client:
            page = await call_json(client, "fetch_page", url=url)
        assert page["text"] == f"# Rendered\n\n{PROSE}"
        assert "rendered in a browser" in page["warnings"][0]
        assert (site.paths.count("/page"), site.paths.count("/bounce")) == (1, 1)
        forbidden.setblocking(False)
        with pytest.raises(BlockingIOError):
            forbidden.accept()


@pytest.mark.usefixtures("chromium")
@pytest.mark.outside
async def test_scripts_may_move_the_page_but_only_where_the_guard_allows(make_reader, site, other_site):
    reader = make_reader(mcp_fetch_timeout_s=40)
    site.add(shell(f"root.innerHTML = {json.dumps(PROSE)} + ' ' + document.cookie"), "/app/end")
    site.redirect("/hop", "/app/end")
    page = await reader.read(site.add(shell("document.cookie = 'seen=1'; location = '/hop'")))
    assert (page.text, page.final_url) == (f"{PROSE} seen=1", f"{site.url}/app/end")
    routed = site.add(shell(f"root.innerHTML = {json.dumps(PROSE)} + location.hash"), "/routed")
    assert (await reader.read(f"{routed}#/guide")).text == f"{PROSE}#/guide"
    with pytest.raises(RefusedError):
        await reader.read(site.add(shell(f"location = '{other_site.url}'"), "/out"))
    assert other_site.requests == []

    stuck = await reader.read(site.add(shell("while (true) {}"), "/stuck"), timeout_s=1.5)
    assert "did not finish" in stuck.notices[0]


async def test_without_the_extra_it_says_what_is_needed(reader, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    (notice,) = (await reader.read(site.add(shell("")))).notices
    assert "needs JavaScript" in notice
    assert "scoutkit[browser]" in notice


async def test_a_wrong_program_is_named(make_reader, site, tmp_path):
    needs_module("playwright", "browser")
    page = await make_reader(scoutkit_browser=str(tmp_path / "absent")).read(site.add(shell("")))
    assert "SCOUTKIT_BROWSER" in page.notices[0]
