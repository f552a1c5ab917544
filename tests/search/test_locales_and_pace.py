"""Country, language, long lists of sites, and slowing down after a 429."""

import asyncio
import time

import pytest

from scoutkit.api import pacing
from scoutkit_search import WebSearch

GERMAN = "Wann fährt die Fähre nach der Reparatur wieder?"


@pytest.mark.parametrize(
    ("text", "place", "brave", "serper", "exa"),
    [
        (GERMAN, "Kiel, Germany", ("DE", "de"), ("de", "de"), "DE"),
        ("フェリーはいつ再開しますか", {"country": "JP"}, ("JP", "jp"), ("jp", "ja"), "JP"),
        ("渡轮什么时候恢复", "中国湖北省武汉市", ("CN", "zh-hans"), ("cn", "zh-cn"), "CN"),
        ("渡輪什麼時候恢復", "Taipei, Taiwan", ("TW", "zh-hant"), ("tw", "zh-tw"), "TW"),
        ("여객선 운항 재개", None, (None, "ko"), (None, "ko"), None),
        ("ferry times", "Nairobi, Kenya", ("ALL", None), ("ke", None), "KE"),
        ("ferry times", "Dover, DE", (None, None), (None, None), None),
    ],
)
async def test_country_and_language_are_passed_in_each_vendors_form(
    world, settings_for, text, place, brave, serper, exa
):
    for vendor in ("brave", "serper", "exa"):
        async with WebSearch(settings_for(world.env(vendor))) as search:
            await search.ask(text, location=place)
    assert tuple(map(world.brave.requests[0].query.get, ("country", "search_lang"))) == brave
    assert tuple(map(world.serper.bodies()[0].get, ("gl", "hl"))) == serper
    assert world.exa.bodies()[0].get("userLocation") == exa


async def test_a_long_list_of_sites_reaches_brave_whole(world, settings_for):
    sites = [f"harbour-{number}.example.org" for number in range(50)]
    async with WebSearch(settings_for(world.env("brave"))) as search:
        for filters in ({"sites": sites}, {"exclude_sites": sites}, {"sites": sites[:2]}):
            await search.find("ferry", **filters)
    only, never, few = (request.query for request in world.brave.requests)
    assert only["goggles"].split("\n") == ["$discard", *(f"$site={site}" for site in sites)]
    assert never["goggles"].split("\n") == [f"$discard,site={site}" for site in sites]
    assert only["q"] == "ferry" and "goggles" not in few and sites[1] in few["q"]


async def test_ten_searches_at_once_all_get_through_a_free_key(world, settings_for, monkeypatch):
    monkeypatch.setattr(pacing, "GAP_S", 0.2)
    world.brave.gap_s = 0.05
    async with WebSearch(settings_for(world.env("brave"))) as search:
        answers = await asyncio.gather(*(search.find(f"ferry {number}") for number in range(10)))
    assert all(answer.hits for answer in answers) and world.brave.refusals


def test_the_pace_is_full_until_a_refusal_and_again_a_minute_after_it(monkeypatch):
    monkeypatch.setattr(pacing, "GAP_S", 1)
    monkeypatch.setattr(time, "monotonic", lambda: now)
    pace, now = pacing.Pace(), 1000
    assert [pace.take_turn() for _ in range(3)] == [0, 0, 0]
    pace.slow_down()
    assert [pace.take_turn() for _ in range(61)] == [*range(1, 61), None]
    now += 62
    assert [pace.take_turn() for _ in range(3)] == [0, 0, 0]
