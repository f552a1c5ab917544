import asyncio
from datetime import date

import pytest

from scoutkit import ConfigError, UpstreamError
from scoutkit_search import WebSearch
from tests.support.loopback import Reply

QUESTION = "When does the ferry reopen after the pier repairs?"
ANSWER = "The Lindholm ferry reopens on 4 January after repairs to the northern pier"


@pytest.fixture
def search_with(world, settings_for):
    return lambda *keyed, **more: WebSearch(settings_for(world.env(*keyed, **more)))


def outcomes(answer):
    return [(attempt["provider"], attempt["outcome"]) for attempt in answer.attempts]


async def test_deepseeks_web_tool_answers_with_its_sources(world, search_with):
    async with search_with("deepseek") as search:
        answer = await search.ask(QUESTION, location="湖北省武汉市", fast=True)
    assert (answer.text, answer.backend, answer.warnings) == (f"{ANSWER}.", "deepseek", [])
    assert (answer.hits[0].url, answer.hits[0].published) == (world.library.address(0), "2026-12-19")
    sent = world.deepseek.bodies()[0]
    assert (sent["thinking"], sent["max_tokens"]) == ({"type": "disabled"}, 2048)
    assert f"{date.today()}. The user is in 武汉市, 湖北省." in sent["messages"][0]["content"]


@pytest.mark.parametrize("fault", ["no_search", "failed_search", 400])
async def test_without_proof_of_a_search_the_search_endpoint_and_a_chat_call_answer(world, search_with, fault):
    world.deepseek.fail(fault)
    async with search_with("deepseek") as search:
        answer = await search.ask(QUESTION + " Please be thorough." * 10)
    assert answer.text == f"{ANSWER} [1]."
    assert [attempt["route"] for attempt in answer.attempts] == ["web_tool", "search"]
    assert len({hit.url for hit in answer.hits}) == len(answer.hits) == 4
    assert world.deepseek.refusals == []


async def test_an_answer_from_memory_is_never_returned(world, search_with):
    world.mimo.always = "no_search"
    async with search_with("mimo") as search:
        with pytest.raises(UpstreamError, match="mimo: the model answered without searching"):
            await search.ask(QUESTION)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (402, 1), (429, 6), (503, 6)])
async def test_auto_falls_to_mimo_and_retries_only_what_may_pass(world, search_with, status, requests):
    world.deepseek.always = status
    async with search_with("deepseek", "mimo") as search:
        answer = await search.ask(QUESTION)
    assert (answer.backend, len(world.deepseek.requests)) == ("mimo", requests)
    assert f"HTTP {status}" in answer.attempts[0]["error"]


async def test_when_all_fail_each_cause_and_its_cure_is_told(world, search_with):
    world.mimo.always, world.tavily.always = "plugin_off", 432
    async with search_with("mimo", "tavily", DEEPSEEK_API_KEY="sk-wrong-abcd") as search:
        with pytest.raises(UpstreamError) as caught:
            await search.ask(QUESTION)
    for words in ("Check DEEPSEEK_API_KEY", "webSearchEnabled is false", "console/plugin", "tavily: out of credit"):
        assert words in str(caught.value)
    assert "abcd" not in str(caught.value)


async def test_a_plan_key_on_the_wrong_host_is_explained(search_with):
    async with search_with(MIMO_API_KEY="tp-0123456789") as search:
        with pytest.raises(UpstreamError, match="Token Plan key: set MIMO_BASE_URL"):
            await search.ask(QUESTION)


@pytest.mark.parametrize(
    ("vendor", "retired", "current"),
    [("deepseek", "deepseek-v4-flash", "deepseek-flash"), ("mimo", "mimo-v2.5-pro", "mimo-v2.6-pro")],
)
async def test_a_retired_model_is_mapped_with_a_warning(world, search_with, vendor, retired, current):
    server, name = getattr(world, vendor), vendor.upper()
    async with search_with(vendor, **{f"{name}_MODEL": retired, f"{name}_BASE_URL": f"{server.url}/v1/"}) as search:
        answer = await search.ask(QUESTION)
    assert server.bodies()[0]["model"] == current
    assert f"{name}_MODEL={retired} is retired" in answer.warnings[0]


async def test_a_cut_off_answer_says_so(world, search_with):
    world.deepseek.fail("length")
    async with search_with("deepseek") as search:
        assert "Raise DEEPSEEK_MAX_OUTPUT" in (await search.ask(QUESTION)).warnings[0]


async def test_a_chosen_backend_is_not_silently_replaced(search_with):
    async with search_with("tavily", BACKEND="DeepSeek", SEARCH_KEYLESS="auto") as search:
        with pytest.raises(ConfigError, match="DEEPSEEK_API_KEY is not set"):
            await search.ask(QUESTION)


async def test_with_no_model_the_answer_is_quotes_from_pages_read(world, search_with):
    world.library.gone = {1}
    async with search_with("tavily") as search:
        answer = await search.ask(QUESTION)
    label, best, source = answer.text.split("\n\n")[:3]
    assert answer.is_extract and "No model wrote" in label
    assert best.startswith(f"> {ANSWER}") and source.endswith(world.library.address(0))
    assert f"{world.library.address(1)} (search snippet only)" in answer.text


async def test_a_written_answer_cannot_cite_what_was_not_found(world, search_with):
    world.model.answer = lambda _: "It reopens soon [1][9][1, 19]【12】. See https://example.org/invented."
    async with search_with("tavily", "openrouter") as search:
        answer = await search.ask(QUESTION)
    assert "[1]" + "[no such source]" * 3 in answer.text
    assert answer.warnings == [
        "The answer names addresses that the search did not return: https://example.org/invented"
    ]


async def test_native_filters_are_sent(world, search_with):
    async with search_with("tavily", "deepseek") as search:
        await search.ask("ferry", location="Lyon, France", recency="month", sites="example.org")
    assert "ferry Lyon site:example.org after:20" in world.deepseek.bodies()[0]["query"]
    expected = {"time_range": "month", "include_domains": ["example.org"], "country": "france"}
    assert world.tavily.bodies()[0].items() >= expected.items()


async def test_a_provider_out_of_credit_is_rested(world, search_with):
    world.deepseek.always = 402
    async with search_with("deepseek", "mimo") as search:
        await search.ask("ferry")
        second = await search.ask("ferry fares")
    assert len(world.deepseek.requests) == 1
    assert outcomes(second) == [("deepseek", "resting"), ("deepseek", "resting"), ("mimo", "ok")]


async def test_a_provider_that_keeps_failing_is_rested_but_tried_as_a_last_resort(world, search_with):
    world.mimo.always = 500
    async with search_with("mimo", "tavily") as search:
        answers = [await search.ask(f"ferry {number}") for number in range(4)]
        assert [outcomes(answer)[0][1] for answer in answers] == ["transient"] * 3 + ["resting"]
        world.mimo.always, world.tavily.always = None, 500
        assert (await search.ask("ferry")).backend == "mimo"


async def test_a_long_retry_after_is_honoured_without_waiting(world, search_with):
    world.tavily.fail(Reply({"detail": {"error": "Slow down"}}, 429, {"Retry-After": "120"}))
    async with search_with("tavily") as search:
        for _ in range(2):
            with pytest.raises(UpstreamError, match="Retry in 120 s"):
                await search.find("ferry")
    assert len(world.tavily.requests) == 1


async def test_one_deadline_covers_all_providers(world, search_with):
    world.deepseek.always = "keep_alive"
    async with search_with("deepseek", "mimo", SEARCH_TIMEOUT_S="0.3") as search:
        with pytest.raises(UpstreamError, match=r"no answer within 0\.3 s"):
            await search.ask(QUESTION)
    assert world.mimo.requests == []


async def test_the_deadline_covers_the_writing_too(world, search_with):
    world.openrouter.always = "keep_alive"
    async with search_with("tavily", "openrouter", SEARCH_TIMEOUT_S="1.5") as search:
        answer = await search.ask(QUESTION, fast=True)
    assert answer.is_extract and "SEARCH_TIMEOUT_S" in answer.warnings[0]


@pytest.mark.parametrize(("ttl", "requests"), [("900", 1), ("0", 2)])
async def test_identical_searches_are_paid_for_once(world, search_with, ttl, requests):
    world.deepseek.latency_s = 0.2
    async with search_with("deepseek", SCOUTKIT_CACHE_TTL_S=ttl) as search:
        together = await asyncio.gather(*(search.ask(QUESTION) for _ in range(5)))
    async with search_with("deepseek", SCOUTKIT_CACHE_TTL_S=ttl) as search:
        later = await search.ask(QUESTION)
    assert {answer.text for answer in (*together, later)} == {f"{ANSWER}."}
    assert len(world.deepseek.requests) == requests
