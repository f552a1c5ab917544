from collections import Counter
from contextlib import aclosing

import pytest

from scoutkit import Settings
from scoutkit.api.client import ApiClient
from scoutkit.api.faults import refusal
from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError, pack_error, unpack_error
from scoutkit.models.chat import prompt
from scoutkit.models.choosing import choose_model
from scoutkit.models.replies import as_recorded, read_reply
from scoutkit.run import Run
from tests.standins.base import require
from tests.standins.dialects import DIALECTS, VLLM, Gemini, Ollama, OpenAI
from tests.support.clients import call_error, call_json, connect

HELLO = prompt("Be brief.", "Hello")
SCHEMA = {"properties": {"query": {"type": "string"}, "count": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}]


@pytest.fixture
def serve(world):
    return lambda dialect: world.enter_context(dialect(world.library, world.model))


def named(dialect):
    return dialect.__name__


async def research(env):
    async with connect("scoutkit-research", env=env) as client:
        return await call_json(client, "research", topic="Lindholm ferry", format="json")


@pytest.mark.parametrize("dialect", DIALECTS, ids=named)
async def test_a_research_job_ends_complete(world, serve, dialect):
    server, world.model.opening = serve(dialect), "We read: "
    report = await research(world.env("tavily") | server.env())
    assert (report["extract"], report["incomplete"], report["warnings"]) == (False, False, [])
    assert (report["checks"]["supported"], len(report["notes"])) == (4, 4)
    assert set(Counter(request.body for request in server.requests if request.body).values()) == {1}
    assert len(server.refusals) == len(set(server.refusals)) <= 3


@pytest.mark.parametrize("dialect", [each for each in DIALECTS if each.no_credit], ids=named)
async def test_an_empty_account_is_asked_once_and_its_words_are_shown(world, serve, dialect):
    server = serve(dialect)
    server.always = "no_credit"
    async with connect("scoutkit-research", env=world.env("tavily") | server.env()) as client:
        told = await call_error(client, "research", topic="Lindholm ferry")
    assert "out of credit" in told and dialect.no_credit[1] in told and len(server.bodies()) == 1


async def test_a_server_that_refuses_tools_is_quoted_and_still_writes(world, serve):
    class WithoutTools(VLLM):
        def check(self, body):
            require("tools" not in body, '"auto" tool choice requires --enable-auto-tool-choice')

    report = await research(world.env("tavily") | serve(WithoutTools).env())
    assert not report["extract"] and "--enable-auto-tool-choice" in " ".join(report["warnings"])


async def test_a_request_too_large_for_the_minutes_allowance_shrinks(world, serve):
    class Rationed(OpenAI):
        def check(self, body):
            wanted = body.get("max_tokens") or body["max_completion_tokens"]
            require(wanted <= 5000, f"Request too large on tokens per min (TPM): Limit 5000, Requested {wanted}", 429)

    server = serve(Rationed)
    assert not (await research(world.env("tavily") | server.env()))["incomplete"]
    assert server.refusals and len({request.body for request in server.requests}) == len(server.requests)


async def test_thinking_that_fills_the_limit_is_paid_for_once(world, serve, settings_for):
    world.model.answer = lambda _: "Hi"
    server = serve(Ollama)
    async with aclosing(ApiClient(settings := settings_for(server.env()))) as api:
        model = choose_model(settings, api)
        for _ in range(2):
            assert (await model.chat(HELLO, Run(), max_tokens=1000)).text == "Hi"
        with pytest.raises(ApiError, match="went on thinking"):
            await choose_model(settings, api).chat(HELLO, Run(), max_tokens=100)
    assert [body["max_tokens"] for body in server.bodies()] == [1000, 4000, 4000, 100, 400]


async def test_with_several_models_and_none_named_nothing_is_sent(world, serve):
    server = serve(Gemini)
    async with connect("scoutkit-research", env=world.env("tavily") | server.env() | {"LLM_MODEL": ""}) as client:
        assert "LLM_MODEL to one such as: gemini-3.6-flash" in await call_error(client, "research", topic="ferry")
    assert server.bodies() == []


def test_the_fast_model_and_each_vendors_own_limit():
    settings = Settings(openrouter_api_key="k", llm_model="a/big", deepseek_max_output=100)
    api = ApiClient(settings)
    assert choose_model(settings, api, fast=True).model == "a/big"
    settings = settings.model_copy(update={"llm_fast_model": "a/small"})
    assert [choose_model(settings, api, fast=fast).model for fast in (False, True)] == ["a/big", "a/small"]
    assert choose_model(settings, api).answer_tokens() == 8192
    assert choose_model(Settings(deepseek_api_key="k", deepseek_max_output=100), api).answer_tokens() == 100


@pytest.mark.parametrize(
    "content",
    [
        "<tool_call><function=find><parameter=query>\n2024\n</parameter><parameter=count>3</parameter></function>",
        "<tool_call>find\n<arg_key>query</arg_key>\n<arg_value>2024</arg_value><arg_key>count</arg_key><arg_value>3",
        '<minimax:tool_call><invoke name="find"><parameter name="query">2024</parameter>'
        '<parameter name="count">3</parameter></invoke></minimax:tool_call>',
        '<｜DSML｜tool_calls><｜DSML｜invoke name="find"><｜DSML｜parameter name="query" string="true">2024'
        '</｜DSML｜parameter><｜DSML｜parameter name="count" string="false">3</｜DSML｜parameter>',
        '[TOOL_CALLS]find[ARGS]{"query": "2024", "count": 3}',
        '[TOOL_CALLS][{"name": "find", "arguments": {"query": "2024", "count": 3}}]',
    ],
)
def test_calls_written_in_each_familys_markup(content):
    reply = read_reply({"choices": [{"message": {"content": content}}]}, tools=TOOLS)
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [("find", {"query": "2024", "count": 3})]
    assert reply.text == reply.history_entry["content"] == ""


def test_markup_that_cannot_be_read_is_a_broken_call_and_not_an_empty_reply():
    [call] = read_reply({"choices": [{"message": {"content": "<tool_call>? !"}}]}, tools=TOOLS).tool_calls
    assert call.arguments is None


def test_what_a_vendor_attaches_goes_back_but_changes_no_journal_key():
    call = {"id": "a", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    message = {"content": "<think>Hm.</think>Yes.", "new_field": {"a": 1}, "tool_calls": [call | {"seal": "x"}]}
    entry = read_reply({"choices": [{"message": message | {"refusal": None}}]}).history_entry
    assert entry == message | {"role": "assistant"}
    assert as_recorded(entry) == {"role": "assistant", "content": "Yes.", "tool_calls": [call]}


@pytest.mark.parametrize(
    ("status", "error", "fault", "wait"),
    [
        (400, {"message": "API key not valid."}, "key", 0),
        (429, {"message": "You exceeded your current quota.", "details": [{}, {"retryDelay": "37s"}]}, "rate", 37),
        (429, {"message": "Allocated quota exceeded.", "code": "insufficient_quota"}, "rate", 0),
        (400, {"message": "The input token count (9) exceeds the maximum."}, "overflow", 0),
    ],
)
def test_a_refusal_is_judged_by_its_words_and_keeps_them(status, error, fault, wait):
    found = unpack_error(pack_error(refusal(Vendor("v", "", "V", 1), status, [{"error": error}])))
    assert (found.fault, found.retry_after, found.status) == (fault, wait, status)
    assert error["message"] in str(found) and error["message"] in found.vendor_text
