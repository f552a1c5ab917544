"""Against the real services. With `--live`, each test whose key is set runs and spends a few cents."""

import os

import pytest

from tests.support.clients import call_json, call_text, spawn

pytestmark = [pytest.mark.live, pytest.mark.timeout(1000)]


def keys(*vendors):
    names = [f"{vendor.upper()}_API_KEY" for vendor in vendors]
    if absent := [name for name in names if not os.environ.get(name, "").strip()]:
        pytest.skip(f"{absent[0]} is not set")
    prefixes = (*(vendor.upper() for vendor in vendors), "HTTPS_PROXY", "LLM_MODEL")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)} | {"SCOUTKIT_WAIT_S": 900}


@pytest.mark.parametrize("recency", ["any", "year"])
@pytest.mark.parametrize("vendor", ["deepseek", "mimo", "tavily", "brave", "exa", "serper", "bocha"])
async def test_search(vendor, recency):
    async with spawn("scoutkit-search", env=keys(vendor)) as client:
        assert (await call_json(client, "health"))[vendor]["ok"]
        answer = await call_json(client, "web_search_fast", query="What is the newest Python release?", recency=recency)
    assert answer["backend"] == vendor and answer["sources"]


@pytest.mark.parametrize("vendors", [("openrouter", "tavily"), ("deepseek",)], ids="+".join)
async def test_research(vendors):
    async with spawn("scoutkit-research", env=keys(*vendors)) as client:
        report = await call_text(
            client, "research", topic="Why are there two tides a day?", maxTurns=5, format="bullet"
        )
    assert "## Sources" in report and "No model wrote" not in report
