from tests.support.clients import call_error, call_json, connect, spawn

SEARCH_KEYS = {"query", "location", "answer", "sources", "citations", "backend", "usage", "elapsed_s"}
DEEP_KEYS = {
    "query",
    "location",
    "enrich_mimo",
    "answer",
    "sub_queries",
    "segments",
    "sources",
    "backend_chain",
    "elapsed_s",
}
WUHAN = {"country": "", "region": "湖北省", "city": "武汉市"}


async def test_every_tool_of_the_original_with_an_old_configuration(world):
    env = world.env(
        "deepseek", "mimo", BACKEND="deepseek", DEEPSEEK_MODEL="deepseek-v4-flash", MIMO_MODEL="mimo-v2.5-pro"
    )
    async with spawn("scoutkit-search", env=env | {"DEEPSEEK_DEBUG": "1", "MCP_FETCH_MAX_CHARS": "600"}) as client:
        answer = await call_json(client, "web_search", query="ferry repairs", location="湖北省武汉市")
        assert answer.keys() == SEARCH_KEYS | {"attempts", "warnings"}
        assert (answer["location"], answer["backend"], answer["sources"][0]) == (
            WUHAN,
            "deepseek",
            world.library.address(0),
        )
        assert answer["citations"][0].keys() == {"title", "url", "site_name", "publish_time", "summary"}
        assert answer["usage"]["server_tool_use"]["tool_search"] == 1

        fast = await call_json(client, "web_search_fast", query="ferry", location=None, recency="", sites="null")
        assert (fast["mode"], fast["location"]) == ("fast", None)

        for arguments, mode, counts in (
            ({"fast": "true"}, "fast", (2, 2)),
            ({"maxKeyword": "3", "limit": 99}, "standard", (3, 20)),
        ):
            mimo = await call_json(client, "mimo_search", query="ferry", location=WUHAN, **arguments)
            [tool] = world.mimo.bodies()[-1]["tools"]
            assert (mimo["backend"], mimo["mode"], (tool["max_keyword"], tool["limit"])) == ("mimo", mode, counts)
            assert tool["user_location"] == {"type": "approximate", "region": "湖北省", "city": "武汉市"}

        deep = await call_json(client, "web_search_deep", query="Lindholm ferry", enrichMimo=True)
        assert deep.keys() >= DEEP_KEYS | {"checks"} and deep["backend_chain"] == ["deepseek"]

        page = await call_json(client, "fetch_page", url=world.library.address(0), maxChars="")
        assert page.keys() >= {"url", "final_url", "title", "text", "content_type", "truncated", "elapsed_s"}
        assert (page["title"], page["truncated"]) == ("Harbor ferry notice", False)
    assert not any(vendor.refusals for vendor in world.vendors)


async def test_health_spends_nothing_unless_live_and_tells_the_truth(world):
    async with connect("scoutkit-search", env=world.env("deepseek", "mimo")) as client:
        world.deepseek.fail("no_balance")
        health = await call_json(client, "health")
        assert (health["status"], health["chain"], world.paid_calls) == ("ok", ["deepseek", "mimo"], [])
        assert "out of credit" in health["deepseek"]["error"]
        assert health["fetch"] == {"ok": True, "timeout_s": 20, "max_chars": 20000}

        live = (await call_json(client, "health", live=True))["mimo"]
        assert live.keys() >= {"ok", "model", "sample", "sources", "web_search_usage"} and live["ok"]

        world.deepseek.always = world.mimo.always = 401
        assert (await call_json(client, "health"))["status"] == "error"


async def test_failures_name_their_cause():
    async with connect("scoutkit-search") as client:
        assert "DEEPSEEK_API_KEY" in await call_error(client, "web_search", query="tides")
        assert "MIMO_API_KEY is not set" in await call_error(client, "mimo_search", query="tides")
        assert "`query` is missing" in await call_error(client, "web_search")
        assert "limit is 10,000" in await call_error(client, "web_search_deep", query="x" * 10_001)
        assert "`recency` should be" in await call_error(client, "web_search", query="tides", recency="soon")
        assert "`limit` should be a valid integer" in await call_error(
            client, "mimo_search", query="tides", limit="many"
        )
        assert "DEEPSEEK_API_KEY" in (await call_json(client, "health"))["chain_error"]
        assert (await call_json(client, "get_result"))["jobs"] == []
