import asyncio
import gzip
import threading
import zlib

import brotli
import pytest

from scoutkit.errors import RefusedError, UpstreamError
from scoutkit.fetch.download import MAX_REQUESTS_PER_HOST
from tests.reader.bad_inputs import zstd
from tests.reader.documents import PROSE, article
from tests.support.loopback import RESET, Reply


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("gzip", lambda data: gzip.compress(data) + b"stray"),
        ("gzip", lambda data: data),
        ("", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
        ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
        ("utf-8", lambda data: data),
    ],
)
async def test_content_codings(reader, site, coding, pack):
    text = "\n".join([PROSE] * 8000)
    page = await reader.read(site.add(pack(text.encode()), content_encoding=coding))
    assert (page.text == text, page.notices) == (True, ())


async def test_a_body_that_breaks_off_is_marked_and_not_stored(reader, site):
    url = site.add(lambda _: Reply(iter([article().encode()]), headers={"Content-Length": 9000}))
    for _ in range(2):
        page = await reader.read(url)
        assert PROSE in page.text
        assert "broke off" in page.notices[0]
    assert len(site.requests) == 2


async def test_cookies_last_for_one_chain_of_redirects(reader, site):
    site.add(lambda request: f"<p>Cookie: {request.headers['Cookie']}.</p>", "/end")
    site.add("<meta http-equiv=Refresh content=\"1;URL='end'\"><p>Moving on", "/middle")
    page = await reader.read(site.redirect("/start", "/middle", **{"Set-Cookie": "visit=1; Path=/"}))
    assert (page.text, page.url, page.final_url) == ("Cookie: visit=1.", f"{site.url}/start", f"{site.url}/end")
    assert (await reader.read(f"{site.url}/end")).text == "Cookie: None."


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
async def test_headers_beyond_ascii_do_not_break_a_redirect(reader, site, codec):
    raw = "é".encode(codec).decode("latin-1")
    site.add(article(), "/caf%C3%A9")
    assert PROSE in (await reader.read(site.redirect("/go", f"/caf{raw}", **{"Set-Cookie": f"a={raw}"}))).text


async def test_a_login_in_the_address_goes_to_that_host_only(make_reader, site, other_site):
    reader = make_reader(mcp_fetch_allow_hosts=f"{site.host},{other_site.host}")
    site.redirect("/in", other_site.add(article()))
    page = await reader.read(f"http://ana:secret@{site.host}/in")
    assert site.requests[0].headers["Authorization"] == "Basic YW5hOnNlY3JldA=="
    assert other_site.requests[0].headers["Authorization"] is None
    assert "secret" not in repr(page)


@pytest.mark.parametrize("refresh", ["300", "5; url=/page", "600; url=/logout", "0; url=app://open"])
async def test_a_refresh_that_is_no_redirect_is_ignored(reader, site, refresh):
    assert PROSE in (await reader.read(site.add(article(head=f'<meta http-equiv="refresh" content="{refresh}">')))).text
    assert site.paths == ["/page"]


async def test_redirects_are_followed_ten_times_and_to_the_web_only(reader, site):
    for hop in range(11):
        site.redirect(f"/{hop}", f"/{hop + 1}")
    site.add(article(), "/11")
    assert PROSE in (await reader.read(f"{site.url}/1")).text
    with pytest.raises(UpstreamError, match="more than 10"):
        await reader.read(f"{site.url}/0")
    with pytest.raises(UpstreamError, match="not an http"):
        await reader.read(site.redirect("/out", "file:///notes.txt"))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(article(), 404), "HTTP 404 .* not found"),
        (Reply("", 401), "asks for a login"),
        (Reply("", 429, {"Retry-After": 30}), "in 30 s"),
        (Reply("", 502), "has a fault"),
        (Reply("<title>Just a moment...</title>", 403), "bot check"),
        (Reply("<h1>One more step</h1><p>Please verify you are a human.</p>"), "bot check"),
        (Reply("<title>Sign in | Mail</title><form>Name <input> Password <input type=password></form>"), "login"),
        (Reply("<title>Page not found - Shop</title><p>Try our search.</p>"), "404"),
        (Reply(b"", headers={"Content-Length": 30_000_000}), "25 MB"),
        (RESET, "closed the connection"),
    ],
)
async def test_what_is_not_the_page_is_reported(reader, site, reply, cause):
    with pytest.raises(UpstreamError, match=cause):
        await reader.read(site.add(reply))


@pytest.mark.parametrize("fault", [RESET, Reply("Busy", 503), Reply("", 502), Reply("", 504)])
async def test_a_passing_fault_gets_one_more_try(reader, site, fault):
    replies = iter([fault, article()])
    assert PROSE in (await reader.read(site.add(lambda _: next(replies), "/flaky"))).text
    with pytest.raises(UpstreamError):
        await reader.read(site.add(fault, "/down"))
    assert site.paths == ["/flaky", "/flaky", "/down", "/down"]


@pytest.mark.parametrize("reply", [Reply("", 503, {"Retry-After": 30}), Reply("", 429), Reply("", 500), Reply("", 404)])
async def test_other_faults_are_not_asked_for_again(reader, site, reply):
    with pytest.raises(UpstreamError):
        await reader.read(site.add(reply))
    assert site.paths == ["/page"]


async def test_a_page_about_walls_is_not_one(reader, site):
    body = f"<p>Sites say: verify you are human. {PROSE * 12}</p><form><input type=password></form>"
    assert PROSE in (await reader.read(site.add(article(body, "<title>Page not found</title>")))).text


async def test_it_says_who_it_is_and_asks_once_for_concurrent_reads(make_reader, site):
    reader, url = make_reader(scoutkit_cache_ttl_s=0), site.add(article())
    pages = await asyncio.gather(*(reader.read(f"{url}#{n}") for n in range(10)))
    assert len(set(pages)) == len(site.requests) == 1
    assert "Scoutkit" in site.requests[0].headers["User-Agent"]


async def test_requests_to_one_host_are_capped(reader, site):
    release = threading.Event()
    url = site.add(lambda _: release.wait(20) and article())
    reads = asyncio.gather(*(reader.read(f"{url}?{n}") for n in range(15)))
    while len(site.requests) < MAX_REQUESTS_PER_HOST:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.2)
    waiting = len(site.requests)
    release.set()
    assert (waiting, len(await reads)) == (MAX_REQUESTS_PER_HOST, 15)


async def test_robots_txt_binds_only_when_asked_and_is_fetched_once(reader, site):
    site.add(b"User-agent: scoutkit\nDisallow: /private\n\nUser-agent: *\nDisallow: /", "/robots.txt")
    private = site.add(article(), "/private")
    assert PROSE in (await reader.read(private)).text
    assert PROSE in (await reader.read(site.add(article()), obey_robots=True)).text
    for url in (private, site.redirect("/detour", "/private")):
        with pytest.raises(RefusedError, match=r"robots\.txt"):
            await reader.read(url, obey_robots=True)
    assert site.paths == ["/private", "/robots.txt", "/page", "/detour"]
