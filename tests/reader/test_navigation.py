"""Navigation: fragments, views, several addresses, site maps and archived copies."""

import asyncio
import gzip
import json
import re

import pytest

from scoutkit.errors import UpstreamError
from tests.reader.documents import PROSE, article, pdf, picture
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.loopback import Reply

GUIDE = article(
    "".join(
        f'<section id="w{n}"><h2>Week {n}</h2><p>{PROSE} See <a href="t/{n}">table {n}</a>.</p></section>'
        for n in range(20)
    )
)


def search(site):
    return connect("scoutkit-search", env={"MCP_FETCH_ALLOW_HOSTS": site.host})


@pytest.mark.parametrize("fragment", ["w7", "week-7", "Week%207"])
async def test_a_fragment_starts_at_its_section_and_reading_goes_on_from_there(reader, site, fragment):
    url = f"{site.add(GUIDE)}#{fragment}"
    first = await reader.excerpt(url, max_chars=500)
    rest = await reader.excerpt(url, max_chars=9000, start=first.next_start)
    assert first.text.startswith("## Week 7\n")
    assert first.text + rest.text == first.page.text[first.start :]


async def test_an_unknown_fragment_is_told(reader, site):
    excerpt = await reader.excerpt(f"{site.add(GUIDE)}#gone", max_chars=500)
    assert excerpt.start == 0
    assert "#gone was not found" in excerpt.page.notices[0]


async def test_a_pdf_is_entered_at_a_page(site):
    url = site.add(pdf("High water", "Slack water", "Low water"))
    async with search(site) as client:
        found = await call_json(client, "fetch_page", url=f"{url}#page=2&zoom=80")
        assert (found["text"].split("\n\n")[:2], found["page_count"]) == (["## Page 2", "Slack water"], 3)
        assert "from 1 to 3" in await call_error(client, "fetch_page", url=f"{url}#page=4")


async def test_the_outline_gives_starts_and_the_links_include_the_menu(site):
    url = site.add(GUIDE)
    async with search(site) as client:
        outline = (await call_json(client, "fetch_page", url=url, view="outline"))["text"]
        start = re.search(r"\n  - Week 12 \[start=(\d+)\]", outline)[1]
        assert (await call_json(client, "fetch_page", url=url, start=start))["text"].startswith("## Week 12")
        links = (await call_json(client, "fetch_page", url=url, view="links"))["text"].split("\n")
        assert links[1:3] == [f"- [About us]({site.url}/about)", f"- [table 0]({site.url}/t/0)"]
        assert (await call_json(client, "fetch_page", url=url, view="links", query="privacy"))["text"].count("- [") == 1


async def test_a_pdf_page_and_a_web_image_are_fitted(site):
    async with search(site) as client:
        for url, said in (
            (site.add(pdf("One", "Two"), "/a") + "#page=2", "Page 2"),
            (site.add(picture(4000, 2000), "/b"), "4000x2000"),
        ):
            caption, image = (await client.call_tool("fetch_page", {"url": url, "view": "image"})).content
            assert said in caption.text
            assert max(map(int, re.search(r"Sent: (\d+)x(\d+)", caption.text).groups())) <= 2000
            assert image.mime_type in ("image/png", "image/jpeg")
        assert "view=image" in await call_error(client, "fetch_page", url=f"{site.url}/b")


async def test_several_addresses_share_the_length_and_fail_alone(site):
    urls = [site.add(article(), "/short"), f"{site.url}/gone", site.add(GUIDE)]
    async with search(site) as client:
        short, gone, long = (await call_json(client, "fetch_page", urls=urls, max_chars=1500))["pages"]
        assert (short["truncated"], long["truncated"], "HTTP 404" in gone["error"]) == (False, True, True)
        assert 1100 < len(short["text"] + long["text"]) <= 1500
        assert "limit is 10" in await call_error(client, "fetch_page", urls=[f"{site.url}/{n}" for n in range(11)])
        assert "`url` is missing" in await call_error(client, "fetch_page")
    async with connect("scoutkit-research", env={"MCP_FETCH_ALLOW_HOSTS": site.host}) as client:
        assert re.findall("Content from|Failed to read", await call_text(client, "read_url", urls=urls)) == [
            "Content from",
            "Failed to read",
            "Content from",
        ]
        assert "from 1 to" in await call_error(client, "read_url", url=urls[0], maxLength=-5)


async def test_a_site_is_mapped_from_every_source_within_robots_txt(site, other_site):
    def sitemap(kind, *paths):
        return "<urlset>" + "".join(f"<{kind}><loc>{site.url}{path}</loc></{kind}>" for path in paths) + "</urlset>"

    site.add(f"User-agent: *\nDisallow: /staff\nSitemap: {site.url}/index.xml".encode(), "/robots.txt")
    site.add(sitemap("sitemap", "/index.xml", "/pages.xml.gz").encode(), "/index.xml")
    site.add(gzip.compress(sitemap("url", "/mooring-fees?a=1&amp;b=2", "/staff/pay").encode()), "/pages.xml.gz")
    site.add(b"# Harbour\n\n- [Timetable](/times.md): when the ferry sails", "/llms.txt")
    site.add(article(f'<p>{PROSE} <a href="/staff/rota">Rota</a> <a href="{other_site.url}/x">Other</a></p>'), "/")
    site.add(article(f'<p>{PROSE} <a href="/history">Our history</a></p>'), "/about")
    async with search(site) as client:
        best = {
            query: await call_json(client, "map_site", url=site.url, query=query)
            for query in ("fees", "ferry", "history")
        }
    firsts = [found["pages"][0]["url"].removeprefix(site.url) for found in best.values()]
    assert firsts == ["/mooring-fees?a=1&b=2", "/times.md", "/history"]
    assert "staff" not in json.dumps(best) + "".join(site.paths)
    assert other_site.requests == []


async def test_an_endless_site_is_left_after_a_few_pages(site):
    site.handle = lambda request: Reply(
        article("".join(f'<p><a href="{request.path}{n}/">More {n}</a></p>' for n in range(9)))
    )
    async with search(site) as client:
        found = await call_json(client, "map_site", url=site.url, limit=5)
    assert (len(found["pages"]), "no sitemap" in found["warnings"][0]) == (5, True)
    assert len(site.requests) < 20


async def gone_page(make_reader, site, archive, url, **settings):
    """`site` is the proxy, so it stands for every host. No name resolves here."""

    async def resolver(*_):
        raise OSError

    reader = make_reader(resolver, http_proxy=site.url, no_proxy=archive.host, wayback_base_url=archive.url, **settings)
    with pytest.raises(UpstreamError, match="HTTP 404") as failure:
        await reader.excerpt(url, max_chars=500)
    assert archive.requests == []
    return reader, str(failure.value)


async def test_the_archive_hears_of_a_dead_page_only_when_its_offer_is_read(make_reader, site, other_site):
    reader, message = await gone_page(make_reader, site, other_site, "http://harbour.example/old?token=SECRET123")
    offered = message.split()[-1]
    assert "SECRET123" not in offered and "query was left out" in message
    with pytest.raises(UpstreamError, match="earlier year"):
        await reader.excerpt(offered, max_chars=500)
    copy = other_site.add(article(), "/web/20210304120000id_/http://harbour.example/old")
    other_site.redirect(offered.removeprefix(other_site.url), copy)
    page = await reader.read(offered)
    assert PROSE in page.text
    assert "harbour.example/old from 2021-03-04" in page.notices[0]


@pytest.mark.parametrize("url", ["SITE/old", "http://ana:secret@harbour.example/old", "http://wiki.corp/old"])
async def test_no_archive_is_offered_for_a_private_address(make_reader, site, other_site, url):
    url = url.replace("SITE", site.url)
    _, message = await gone_page(make_reader, site, other_site, url, mcp_fetch_allow_private=True)
    assert "Wayback" not in message


async def test_waiting_for_a_turn_at_a_host_does_not_count_against_a_page(make_reader, site):
    site.handle = lambda _: site.pause(0.4) or Reply(b"Slow but sure.")
    reader = make_reader(mcp_fetch_timeout_s=2)
    pages = await asyncio.gather(*(reader.read(f"{site.url}/{n}") for n in range(42)))
    assert {page.text for page in pages} == {"Slow but sure."}
