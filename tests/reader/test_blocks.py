"""A page keeps all that is visible, and its text means what the page says."""

import json
import time

import pytest

from scoutkit.errors import UpstreamError
from scoutkit.reading import View, view
from scoutkit.text.markdown import plain_text
from tests.reader.documents import PROSE, article, pdf

ASIDE = "The vessel is 48 metres long and was built in Turku."


async def test_an_aside_is_kept_with_its_role_in_a_fresh_and_in_a_cached_page(make_reader, site):
    url = site.add(article(f"<p>{PROSE * 4}</p><aside><p>{ASIDE}</p></aside><p>Later. {PROSE * 4}</p>"))
    for page in (await make_reader().read(url), await make_reader().read(url)):
        assert [block.role for block in page.blocks] == ["furniture", "main", "aside", "main", "furniture"]
        assert ASIDE not in page.text
        assert page.all_text.index("Home") < page.all_text.index(ASIDE) < page.all_text.index("Later.")
    assert "view=all" in view(page, View(5000)).page.notices[0]
    assert view(page, View(5000, kind="all")).text == page.all_text
    assert len(site.requests) == 1


async def test_a_copy_tells_its_age_and_a_fresh_one_can_be_asked_for(reader, site):
    before, url = time.time(), site.add(b"The fee is 40.")
    first = await reader.read(url)
    site.add(b"The fee is 45.")
    cached, fresh = await reader.read(url), await reader.read(url, fresh=True)
    assert (cached.text, fresh.text) == ("The fee is 40.", "The fee is 45.")
    assert before <= first.fetched_at <= cached.fetched_at < fresh.fetched_at


async def test_a_cache_entry_of_the_first_release_opens(reader, site):
    url, cache = site.url + "/old", reader._web.cache
    page = {"url": url, "final_url": url, "title": "", "text": "2*3*4", "content_type": "text/plain", "notices": []}
    record = {"page": page, "anchors": {"top": 0}, "links": {}, "validators": {}, "checked_at": time.time()}
    await cache._cache.set(cache._key("page", url), json.dumps(record).encode(), 60)
    found = await reader.read(url)
    assert (found.all_text, found.is_markdown, found.anchors, site.requests) == ("2*3*4", False, {"top": 0}, [])


LITERAL = "Take 120*60*75 cm, _x_ or ~~y~~ &amp; [a](b)"


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (article(f"<p>{LITERAL.replace('&', '&amp;')}</p>").encode(), "/a.html"),
        (f'Size;Note\n1;"{LITERAL}"\n2;b'.encode(), "/a.csv"),
        (pdf(LITERAL), "/a.pdf"),
        (LITERAL.encode(), "/a.txt"),
    ],
    ids=["html", "csv", "pdf", "text"],
)
async def test_literal_characters_survive(reader, site, body, path):
    page = await reader.read(site.add(body, path))
    assert LITERAL in (plain_text(page.text) if page.is_markdown else page.text)


@pytest.mark.parametrize(
    ("rows", "head"),
    [
        ("<tr><td>Keel<td>The spine of a hull<tr><td>Stern<td>Its rear", "|  |  |"),
        ("<tr><td>Tern<td>140<tr><td>Gull<td>90", "|  |  |"),
        ("<tr><td>Boat<td>Fee<tr><td>Gull<td>90", "| Boat | Fee |"),
        ("<tr><td>Boat<td>2024<tr><td>Gull<td>90", "| Boat | 2024 |"),
        ("<tr><th>Term<th>Meaning<tr><td>Stern<td>The rear", "| Term | Meaning |"),
    ],
)
async def test_only_a_header_becomes_a_header(reader, site, rows, head):
    assert f"\n\n{head}\n| --- |" in (await reader.read(site.add(article(f"<table>{rows}</table>")))).text


async def test_two_figures_in_a_cell_stay_two(reader, site):
    assert (
        "| 10; 12 |"
        in (await reader.read(site.add(article("<table><tr><th>A<th>B<tr><td>x<td>10<br>12</table>")))).text
    )


@pytest.mark.parametrize(
    "html",
    [
        "<p>Your request for one person is confirmed. The ferry leaves at 9:30.</p>",
        "<title>CAPTCHA</title><h1>CAPTCHA</h1><p>A test that asks you to prove that you are human.</p>",
    ],
)
async def test_what_may_be_a_bot_check_is_given_with_a_notice(reader, site, html):
    page = await reader.read(site.add(html))
    assert html.split("<p>")[1][:-4] in page.text
    assert "may be a bot check" in page.notices[0]
    with pytest.raises(UpstreamError, match="bot check"):
        await reader.read(site.add("<title>CAPTCHA</title><p>Please verify that you are human.</p>", "/check"))


async def test_a_few_control_codes_do_not_make_text_binary(reader, site):
    page = await reader.read(site.add(b"Berth\x1f12\x0134 is free.\x07\x00\nThe fee is\x02 40 crowns a night."))
    assert page.text == "Berth 12 34 is free.\nThe fee is 40 crowns a night."


@pytest.mark.parametrize(
    "linked",
    [
        "<p>Maps exist for:</p><ul>" + "".join(f"<li><a href='/{n}'>Bay {n}</a>" for n in range(4)) + "</ul>",
        "<div><p><a href='/7'><b>The board has voted to close Bay 3 for the whole of the winter.</b></a></p></div>",
    ],
)
async def test_links_that_are_part_of_the_text_are_shown(reader, site, linked):
    page = await reader.read(site.add(article(f"<article><p>{PROSE * 2}</p>{linked}<p>So. {PROSE * 2}</p></article>")))
    assert "Bay 3" in page.text


async def test_a_manual_s_footer_and_the_title_of_a_note_head_no_text(reader, site):
    body = '<div class="section"><h1>Locks</h1><div class="note"><h3>Note</h3><p>Mind.</p></div><p>Open it.</p></div>'
    around = f"<div><h1>Manual</h1></div><div>{body}</div><div><h3>Last update:</h3><p>May</p></div>"
    page = await reader.read(site.add(f'<html><meta name="generator" content="Docutils"><body><div><div>{around}'))
    assert page.text == "# Locks\n\n**Note**\n\nMind.\n\nOpen it."
    assert "Last update" in page.all_text
