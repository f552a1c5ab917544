import pytest

from scoutkit import UpstreamError
from scoutkit_search import WebSearch
from scoutkit_search.health import check_set_up
from tests.support.clients import call_json, connect
from tests.support.datasets import documents_of, rows_of
from tests.support.library import Library
from tests.support.loopback import Loopback, Reply
from tests.support.processes import searx


@pytest.mark.outside
async def test_a_real_server_answers_and_takes_no_commands_from_a_query(world, settings_for, tmp_path):
    with searx(world.library, tmp_path) as url:
        assert (await check_set_up(settings_for({"SEARXNG_URL": url})))["searxng"]["checked"] == "key"
        async with WebSearch(settings_for(world.env(SEARXNG_URL=url))) as search:
            for query, options in (
                ("!!g :de ferry fares", {}),
                ("ferry fares", {"recency": "week", "sites": "127.0.0.1"}),
            ):
                found = await search.find(query, **options)
                assert (found.backend, found.hits[0].url) == ("searxng", world.library.address(2))


@pytest.mark.outside
async def test_with_no_key_at_all_research_finds_both_hops_of_a_question(tmp_path):
    rows = rows_of("multihop", "hotpotqa.jsonl")
    with Library(documents_of(rows)) as library, searx(library, tmp_path) as url:
        env = {"SEARXNG_URL": url, "MCP_FETCH_ALLOW_HOSTS": library.host}
        async with connect("scoutkit-research", env=env) as client:
            brief = await call_json(client, "research", topic=rows[0]["question"], format="json")
    assert brief["extract"] and len(brief["sources"]) <= 10
    assert {page.title for page in documents_of(rows[:1], gold_only=True)} <= {s["title"] for s in brief["sources"]}


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply("<h1>Forbidden</h1>", 403), "Add `json` to `search.formats`"),
        (Reply({"results": [], "unresponsive_engines": [["a", "Suspended"]]}), "engines failed"),
        (Reply("", 302, {"Location": "/elsewhere"}), "Check SEARXNG_URL"),
    ],
)
async def test_a_badly_set_up_server_is_explained(settings_for, reply, advice):
    with Loopback(lambda _: reply) as server:
        async with WebSearch(settings_for({"SEARXNG_URL": server.url})) as search:
            with pytest.raises(UpstreamError, match=advice):
                await search.find("ferry")
    assert len(server.requests) == 1
