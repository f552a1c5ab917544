from urllib.parse import parse_qs

import pytest
from ddgs.engines import ENGINES

from scoutkit import UpstreamError
from scoutkit_search import WebSearch
from tests.support.loopback import Loopback, Reply


@pytest.fixture(autouse=True)
def duckduckgo(world, monkeypatch):
    """ddgs, cut down to one engine that lives on loopback."""

    def results(request):
        hits = world.library.search(parse_qs(request.body.decode())["q"][0])
        blocks = (
            f'<div class="result__body"><h2>{h["title"]}</h2><a href="{h["url"]}">{h["text"]}</a></div>' for h in hits
        )
        return Reply(f"<html><body>{''.join(blocks)}</body></html>")

    with Loopback(results) as server:
        engine = ENGINES["text"]["duckduckgo"]
        monkeypatch.setattr(engine, "search_url", server.url)
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine})
        yield server


async def test_with_no_key_tavilys_keyless_mode_answers(world, settings_for):
    async with WebSearch(settings_for(world.env(SEARCH_KEYLESS="auto"))) as search:
        assert (await search.find("ferry fares")).backend == "tavily-keyless"
    assert "Authorization" not in world.tavily.requests[0].headers


async def test_at_its_cap_ddgs_takes_over_and_its_words_reach_nobody(world, settings_for, duckduckgo):
    world.tavily.always = "keyless_cap"
    async with WebSearch(settings_for(world.env(SEARCH_KEYLESS="auto"))) as search:
        first = await search.find("ferry fares")
        await search.find("ferry history", recency="year")
    assert (first.backend, first.hits[0].url) == ("ddgs", world.library.address(2))
    assert "pay" not in str(first.attempts)
    assert len(world.tavily.requests) == 1
    assert b"df=y" in duckduckgo.requests[-1].body


async def test_addresses_from_ddgs_keep_their_escapes(world, settings_for):
    world.tavily.always = "keyless_cap"
    world.library.address = lambda _: "http://a.test/Annual%20Report/C%23?q=a%26b"
    async with WebSearch(settings_for(world.env(SEARCH_KEYLESS="auto"))) as search:
        assert (await search.find("ferry")).hits[0].url == world.library.address(0)


async def test_when_both_fail_the_error_says_how_to_get_a_provider(world, settings_for):
    world.tavily.always = "keyless_cap"
    async with WebSearch(settings_for(world.env(SEARCH_KEYLESS="auto"))) as search:
        with pytest.raises(UpstreamError, match=r"ddgs: nothing came back.*Set DEEPSEEK_API_KEY"):
            await search.find("zzz")


async def test_a_configured_provider_keeps_queries_from_third_parties_unless_told(world, settings_for):
    world.mimo.always = 402
    async with WebSearch(settings_for(world.env("mimo", SEARCH_KEYLESS="auto"))) as search:
        with pytest.raises(UpstreamError):
            await search.find("ferry")
    assert world.tavily.requests == []
    async with WebSearch(settings_for(world.env("mimo", SEARCH_KEYLESS="on"))) as search:
        assert (await search.find("ferry")).backend == "tavily-keyless"
