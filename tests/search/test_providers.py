"""What every provider must do alike."""

from datetime import date
from typing import get_args

import pytest

from scoutkit import ConfigError, InputError, Settings, UpstreamError
from scoutkit_search import WebSearch
from scoutkit_search.query import Query
from scoutkit_search.registry import REQUIRED_SETTING
from tests.standins import World
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.library import Document

KEYED = [name for name, variable in REQUIRED_SETTING.items() if variable.endswith("_API_KEY")]
TIDES = [
    Document("Old tides", "Tides were low.", "2019-01-01"),
    Document("Later tides", "Tides were rising.", "2022-06-30"),
    Document("Tides", "Tides are high.", str(date.today())),
]
every_provider = pytest.mark.parametrize("vendor", KEYED)


def test_backend_can_name_every_provider():
    assert set(get_args(Settings.model_fields["backend"].annotation)) == {"auto", *REQUIRED_SETTING}


@every_provider
async def test_an_answer_hits_health_and_research(world, vendor):
    env = world.env(vendor, "openrouter", BACKEND=vendor)
    async with connect("scoutkit-search", env=env) as client:
        assert (await call_json(client, "health"))[vendor]["ok"] and world.paid_calls == []
        answer = await call_json(client, "web_search", query="pier repairs " + "a b " * 300, location="Lyon, France")
    assert (answer["backend"], answer["sources"][0]) == (vendor, world.library.address(0))
    assert "reopens on 4 January" in answer["answer"]
    assert answer["citations"][0]["publish_time"].startswith("2026-12-19")
    async with connect("scoutkit-research", env=env) as client:
        assert await call_text(client, "quick_search", query="zzz") == "No results found."
        report = await call_json(client, "research", topic="Lindholm ferry", format="json")
    assert report["checks"]["matched"] == 4 and getattr(world, vendor).refusals == []


@every_provider
async def test_filters_hold_although_the_vendor_ignores_them(settings_for, vendor):
    with World(TIDES) as world:
        async with WebSearch(settings_for(world.env(vendor))) as search:
            for filters, pages in [
                ({"recency": "week"}, {2}),
                ({"after": "2022-06-30"}, {1, 2}),
                ({"before": "2022-06-30"}, {0}),
                ({"after": "2020", "before": "2023"}, {1}),
                ({"sites": "127.0.0.1", "exclude_sites": "example.org"}, {0, 1, 2}),
                ({"sites": "example.org"}, set()),
                ({"exclude_sites": "127.0.0.1"}, set()),
            ]:
                answer = await search.ask("old tides", **filters)
                assert {hit.url for hit in answer.hits} == set(map(world.library.address, pages)), filters
                assert 0 in pages or "low" not in answer.text
        async with WebSearch(settings_for(world.env(vendor, SEARCH_EXCLUDE_SITES="127.0.0.1"))) as search:
            assert (await search.ask("old tides")).hits == []
        assert getattr(world, vendor).refusals == []


@every_provider
async def test_a_wrong_key_is_named_and_tried_once(world, settings_for, vendor):
    async with WebSearch(settings_for(world.env(**{REQUIRED_SETTING[vendor]: "sk-wrong-key-abcd"}))) as search:
        with pytest.raises(UpstreamError, match=f"key rejected.*Check {REQUIRED_SETTING[vendor]}") as caught:
            await search.ask("ferry")
    assert len(getattr(world, vendor).requests) == 1 and "abcd" not in str(caught.value)


@every_provider
async def test_an_empty_account_is_told_in_the_vendors_words(world, settings_for, vendor):
    getattr(world, vendor).always = {"deepseek": 402, "mimo": 402, "tavily": 432}.get(vendor, "no_credit")
    async with WebSearch(settings_for(world.env(vendor))) as search:
        with pytest.raises(UpstreamError, match=f'out of credit .HTTP 4..: ".+".*{REQUIRED_SETTING[vendor]}'):
            await search.ask("ferry")
    assert len(getattr(world, vendor).requests) == 1


@every_provider
@pytest.mark.parametrize("fault", [429, 503, "reset", "junk"])
async def test_a_passing_fault_is_retried(world, settings_for, vendor, fault):
    getattr(world, vendor).fail(fault)
    async with WebSearch(settings_for(world.env(vendor))) as search:
        assert (await search.find("ferry")).hits
    assert len(getattr(world, vendor).requests) == 2


@pytest.mark.parametrize(
    ("vendor", "sent"),
    [
        ("deepseek", {"query": "ferry -site:a.org after:2019-12-31 before:2021-01-01"}),
        ("tavily", {"exclude_domains": ["a.org"], "start_date": "2020-01-01", "end_date": "2021-01-01"}),
        ("brave", {"q": "ferry -site:a.org", "freshness": "2020-01-01to2020-12-31"}),
        ("exa", {"excludeDomains": ["a.org"], "endPublishedDate": "2020-12-31T23:59:59.999Z"}),
        ("serper", {"q": "ferry -site:a.org after:2019-12-31 before:2021-01-01"}),
        ("bocha", {"exclude": "a.org", "freshness": "2020-01-01..2020-12-31"}),
    ],
)
async def test_the_vendors_own_filters_are_used(world, vendor, sent):
    async with connect("scoutkit-research", env=world.env(vendor)) as client:
        found = await call_text(client, "quick_search", query="ferry", excludeSites="a.org", after=2020, before="2021")
    [request] = getattr(world, vendor).requests
    assert (request.json if request.body else request.query).items() >= sent.items()
    assert "Island traffic survey" in found and "History" not in found and "no date (1)" in found


@pytest.mark.parametrize("tool", ["web_search", "web_search_fast", "web_search_deep", "mimo_search"])
async def test_each_search_tool_takes_the_filters(world, tool):
    async with connect("scoutkit-search", env=world.env("mimo")) as client:
        answer = await call_json(client, tool, query="ferry", after="2020", before="2021", exclude_sites="a.org")
        assert answer["sources"] and set(answer["sources"]) <= {world.library.address(2), world.library.address(3)}
        assert "not a date" in await call_error(client, tool, query="ferry", after="01/02/2024")


async def test_a_free_serper_account_is_asked_in_plain_words_from_then_on(world, settings_for):
    world.serper.always = "free_account"
    async with WebSearch(settings_for(world.env("serper"))) as search:
        for query in ('"ferry fares"', '"ferry history"'):
            assert (await search.find(query, sites="127.0.0.1")).hits
    assert len(world.serper.refusals) == 1


@pytest.mark.parametrize("typed", ["2024-03-05", "2024/3/5", "20240305", "２０２４年3月5日", " 2024-03-05T10:00:00Z"])
def test_days_as_people_type_them(typed):
    assert Query.parse("q", after=typed).after == "2024-03-05"


@pytest.mark.parametrize(
    "filters",
    [
        {"after": "2024-02-30"},
        {"before": "soon"},
        {"after": "2024", "before": "2024"},
        {"sites": "docs.a.org", "exclude_sites": "a.org"},
    ],
)
def test_filters_that_nothing_can_pass_are_refused(filters):
    with pytest.raises(InputError):
        Query.parse("q", **filters)


async def test_a_bad_excluded_site_names_its_variable(world, settings_for):
    async with WebSearch(settings_for(world.env("tavily", SEARCH_EXCLUDE_SITES="a.org, ???"))) as search:
        with pytest.raises(ConfigError, match="SEARCH_EXCLUDE_SITES"):
            await search.find("ferry")
