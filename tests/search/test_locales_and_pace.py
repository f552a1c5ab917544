"""Country, language, long lists of sites, and slowing down after a 429."""

import asyncio

import pytest

from scoutkit.api import pacing
from scoutkit.errors import ApiError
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


def test_answers_raise_the_pace_and_refusals_lower_it(monkeypatch):
    monkeypatch.setattr(pacing, "GAP_S", 1)
    pace, gaps = pacing.Pace(), []
    for answers, refusals in [(50, 0), (0, 1), (9, 1), (30, 0), (0, 1), (1000, 0), (0, 20)]:
        for _ in range(answers):
            pace.note_answer()
        for _ in range(refusals):
            pace.note_refusal()
        gaps.append(pace.gap_s)
    assert gaps == [0, 1, 1, 0.125, 0.25, 0.01, 1]


async def test_a_minutes_queue_takes_no_more_and_a_quiet_minute_restores_full_speed(monkeypatch):
    monkeypatch.setattr(pacing, "GAP_S", 20)
    pace = pacing.Pace()
    pace.note_refusal()
    waiting = [asyncio.create_task(pace.wait_for_turn()) for _ in range(3)]
    await asyncio.sleep(0)
    with pytest.raises(ApiError, match="many searches are waiting"):
        await pace.wait_for_turn()
    assert all(each.cancel() for each in waiting)
    await asyncio.wait(waiting)
    monkeypatch.setattr(pacing, "_SLOW_FOR_S", -1)
    await pace.wait_for_turn()
    assert pace.gap_s == 0


async def test_one_refusal_does_not_hold_a_paid_key_to_a_free_keys_pace(world, settings_for, monkeypatch):
    monkeypatch.setattr(pacing, "GAP_S", 0.08)
    faults = iter([429])
    world.brave.chaos = lambda: next(faults, None)
    monkeypatch.setattr("scoutkit.api.client.Pace", lambda: pace)
    pace = pacing.Pace()
    async with WebSearch(settings_for(world.env("brave"))) as search:
        for number in range(20):
            assert (await search.find(f"ferry {number}")).hits
    assert pace.gap_s == 0.02
