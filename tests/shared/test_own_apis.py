"""The dialects other than Chat Completions, and what all four must do alike."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing, asynccontextmanager

import pytest
from pydantic import TypeAdapter

from scoutkit import Settings
from scoutkit.api.client import ApiClient
from scoutkit.errors import ApiError
from scoutkit.models.chat import prompt
from scoutkit.models.choosing import choose_model
from scoutkit.models.dialects.dialect import Prompt
from scoutkit.models.schemas import schema_of
from scoutkit.run import Run
from tests.standins import World
from tests.standins.base import require
from tests.standins.dialects import Ollama, OpenAI
from tests.standins.own_apis import OWN_APIS, AzureDeployment, AzureResponses, Messages, OllamaChat, Responses
from tests.support.clients import call_json, connect
from tests.support.crashes import kill_at_model_call, research_to_the_end
from tests.support.loopback import Loopback, Reply
from tests.support.planted import TOPIC, Diligent, planted_web

HELLO = prompt("Be brief.", "Hello")
ANSWER = "Two tides a day, and spring tides are higher than the rest of them."
every_api = pytest.mark.parametrize("kind", OWN_APIS, ids=lambda kind: kind.__name__)


@pytest.fixture(autouse=True)
def with_work_for_the_judge(world):
    world.model.opening = "We read: "


@pytest.fixture
def talk(world, settings_for):
    world.model.answer = lambda _: ANSWER

    @asynccontextmanager
    async def open_model(kind, **env):
        with kind(world.library, world.model) as server:
            direct = {"LLM_API": "responses"} if kind is Responses else {}
            async with aclosing(ApiClient(settings := settings_for(server.env() | direct | env))) as api:
                yield server, choose_model(settings, api)

    return open_model


def sdk_types(kind):
    """Of a request, a reply and a stream's event."""
    if kind is Responses:
        from openai.types.responses import Response, ResponseCreateParams, ResponseStreamEvent

        return ResponseCreateParams, Response, ResponseStreamEvent
    if kind is Messages:
        from anthropic.types import Message, MessageCreateParams, RawMessageStreamEvent

        return MessageCreateParams, Message, RawMessageStreamEvent
    from ollama._types import ChatRequest, ChatResponse

    return ChatRequest, ChatResponse, ChatResponse


def drain(value):
    """Pydantic checks the items of an `Iterable` only as they are taken."""
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list | Iterator) else ():
        drain(each)


@every_api
async def test_a_deep_report_resumes_after_a_kill_and_the_vendors_sdk_accepts_every_message(tmp_path, kind):
    documents, facts = planted_web(pages=60)
    with World(documents, model=Diligent()) as world, kind(world.library, world.model) as server:
        env = world.env("tavily", SCOUTKIT_HOME=tmp_path, SCOUTKIT_CACHE_TTL_S=0) | server.env()
        env["LLM_BASE_URL"] += "/responses" * (kind is Responses)
        await kill_at_model_call(world, env, TOPIC, 11, depth="deep")
        before = len(server.requests)
        async with connect("scoutkit-research", env=env) as client:
            report = await research_to_the_end(client, TOPIC, depth="deep")
    assert (report["flagged"], report["incomplete"], report["warnings"]) == ([], False, [])
    assert sum(fact in report["report"] for fact in facts) >= 20
    assert server.refusals == []  # it refuses a turn whose reasoning does not come back unchanged
    own = [request for request in server.requests if request.body]
    assert any(b"Hm." in each.body or b'encrypted_content":' in each.body for each in server.requests[before:])
    assert sum(count > 1 for count in Counter(request.body for request in own).values()) <= 4  # one a researcher
    assert bool(report["usage"].get("cached_tokens")) == (kind is not OllamaChat)

    requests, replies, events = map(TypeAdapter, sdk_types(kind))
    for request in own:
        # Ollama's Python client lacks `truncate`, `shift` and the ids of calls, which its server has.
        drain(requests.validate_python(request.json, extra="ignore" if kind is OllamaChat else "forbid"))
    assert [replies.validate_python(each) for each in server.replies]
    assert [events.validate_python(each) for each in server.events]
    assert any(b'"additionalProperties": false' in request.body for request in own)


@pytest.mark.parametrize("kind", [Responses, AzureResponses, AzureDeployment], ids=lambda kind: kind.__name__)
async def test_a_refusal_or_either_of_azures_addresses_leads_to_responses(world, kind):
    server = world.enter_context(kind(world.library, world.model))
    async with connect("scoutkit-research", env=world.env("tavily") | server.env()) as client:
        report = await call_json(client, "research", topic="Lindholm ferry", format="json")
    assert (len(report["notes"]), report["extract"], report["warnings"]) == (4, False, [])
    assert server.requests[-1].path == kind.responses_path


@pytest.mark.parametrize(
    ("address", "forced", "endpoint"),
    [
        ("https://api.openai.com/v1", "", "https://api.openai.com/v1/responses"),
        ("https://api.openai.com/v1", "Chat", "https://api.openai.com/v1/chat/completions"),
        ("https://api.anthropic.com", "", "https://api.anthropic.com/v1/messages"),
        ("https://api.anthropic.com/v1/", "", "https://api.anthropic.com/v1/messages"),
        ("https://api.deepseek.com/anthropic", "", "https://api.deepseek.com/anthropic/v1/messages"),
        ("http://localhost:11434/v1", "", "http://localhost:11434/api/chat"),
        ("http://localhost:11434", "", "http://localhost:11434/api/chat"),
        ("http://box:8080/v1", "ollama", "http://box:8080/api/chat"),
        ("http://box:8080/v1", "", "http://box:8080/v1/chat/completions"),
        ("https://api.openai.com.example.org/v1", "", "https://api.openai.com.example.org/v1/chat/completions"),
    ],
)
def test_the_address_or_the_setting_chooses_the_dialect(address, forced, endpoint):
    settings = Settings(llm_base_url=address, llm_api=forced)
    dialect = choose_model(settings, ApiClient(settings)).dialect
    assert dialect.vendor.base_url + dialect.path == endpoint


async def test_a_server_that_lacks_the_api_of_its_address_is_asked_in_chat_completions(talk):
    class Elsewhere(OpenAI):
        def env(self):
            return super().env() | {"LLM_BASE_URL": f"{self.url}/v1/responses"}

    async with talk(Elsewhere) as (_, model):
        assert (await model.chat(HELLO, Run(), max_tokens=50)).text == ANSWER
    async with talk(Elsewhere, LLM_API="responses") as (_, model):
        with pytest.raises(ApiError, match="404"):
            await model.chat(HELLO, Run(), max_tokens=50)


async def test_refusals_that_point_to_each_other_come_to_an_end(settings_for):
    with Loopback(lambda _: Reply({"error": "Use v1/responses or v1/chat/completions."}, 400)) as server:
        settings = settings_for({"LLM_BASE_URL": server.url, "LLM_MODEL": "m"})
        async with aclosing(ApiClient(settings)) as client:
            with pytest.raises(ApiError, match="Use v1/responses"):
                await choose_model(settings, client).chat(HELLO, Run(), max_tokens=50)
    assert [request.path for request in server.requests] == ["/chat/completions", "/responses"]


@every_api
async def test_a_broken_stream_is_asked_for_again_and_a_cut_reply_is_known(talk, kind):
    async with talk(kind) as (server, model):
        await model.settle_name()
        server.fail("cut_stream", None, "length")
        seen = []
        reply = await model.chat(HELLO, Run(), max_tokens=50, on_text=seen.append)
        assert (reply.text, seen[-1], reply.cut_off, len(server.bodies())) == (ANSWER, ANSWER, False, 2)
        assert (await model.chat(HELLO, Run(), max_tokens=50)).cut_off


@every_api
async def test_tool_calls_arrive_through_a_stream_too(talk, kind):
    tools = [{"type": "function", "function": {"name": "web_search", "parameters": {"type": "object"}}}]
    async with talk(kind) as (_, model):
        reply = await model.chat(
            prompt("Be brief.", "Research this topic: tides"), Run(), max_tokens=99, tools=tools, on_text=len
        )
    assert [call.arguments["query"][:5] for call in reply.tool_calls] == ["tides"] * 2


@pytest.mark.parametrize(
    ("kind", "ending", "fault"),
    [
        (Messages, "model_context_window_exceeded", "overflow"),
        (Messages, "refusal", "request"),
        (OllamaChat, "full", "overflow"),
    ],
)
async def test_a_reply_that_was_stopped_is_no_answer(talk, kind, ending, fault):
    async with talk(kind) as (server, model):
        server.always = ending
        with pytest.raises(ApiError) as caught:
            await model.chat(HELLO, Run(), max_tokens=500)
    assert caught.value.fault == fault


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic", "ollama"])
@pytest.mark.parametrize("text", ["tide " * 6000, "潮汐每天两次。" * 3000], ids=["English", "Chinese"])
async def test_a_prompt_that_the_server_cut_short_is_an_overflow(settings_for, api, text):
    def answer(_):
        said = [{"type": "output_text", "text": "Yes."}]
        reply = {"choices": [{"message": {"content": "Yes."}}], "message": {"content": "Yes."}, "content": said}
        usage = {"usage": {"prompt_tokens": counted, "input_tokens": counted}, "prompt_eval_count": counted}
        return Reply(reply | usage | {"output": [{"type": "message", "content": said}]})

    with Loopback(answer) as server:
        settings = settings_for({"LLM_BASE_URL": server.url, "LLM_MODEL": "m", "LLM_API": api})
        async with aclosing(ApiClient(settings)) as client:
            model = choose_model(settings, client)
            for counted in (0, 6100):  # noqa: B007 - the server reads it
                assert (await model.chat(prompt("Be brief.", text), Run(), max_tokens=50)).text == "Yes."
            counted = 4096
            with pytest.raises(ApiError, match="read only 4,096 tokens") as caught:
                await model.chat(prompt("Be brief.", text), Run(), max_tokens=50)
    assert caught.value.fault == "overflow"


async def test_a_conversation_whose_count_does_not_grow_has_lost_its_start(settings_for):
    counts = iter([3000, 4500, 3100])
    said = {"choices": [{"message": {"content": "Yes."}}]}
    with Loopback(lambda _: Reply(said | {"usage": {"prompt_tokens": next(counts)}})) as server:
        settings = settings_for({"LLM_BASE_URL": server.url, "LLM_MODEL": "m"})
        async with aclosing(ApiClient(settings)) as client:
            model, first = choose_model(settings, client), prompt("Be brief.", "tide " * 1800)
            reply = await model.chat(first, Run(), max_tokens=50)
            longer = [*first, reply.history_entry, {"role": "user", "content": "sea " * 1000}]
            await model.chat(longer, Run(), max_tokens=50)
            with pytest.raises(ApiError, match="read only 3,100 tokens"):
                await model.chat(longer, Run(), max_tokens=50)
    assert b"native" not in server.requests[1].body


async def test_a_template_that_misses_the_dropped_task_is_an_overflow(talk):
    async with talk(Ollama) as (server, model):
        server.fail(Reply({"error": {"message": "no user query found in messages"}}, 500))
        with pytest.raises(ApiError) as caught:
            await model.chat(HELLO, Run(), max_tokens=4000)
    assert (caught.value.fault, len(server.bodies())) == ("overflow", 1)


async def test_research_fits_an_ollama_that_has_little_memory(world):
    class Small(OllamaChat):
        fits_memory = 9000

    server = world.enter_context(Small(world.library, world.model))
    async with connect("scoutkit-research", env=world.env("tavily") | server.env()) as client:
        report = await call_json(client, "research", topic="Lindholm ferry", format="json")
    contexts = [body["options"]["num_ctx"] for body in server.bodies()]
    assert contexts[:2] == [32_768, 16_384] and set(contexts[2:]) == {8192} and len(report["notes"]) == 4


async def test_a_schema_is_dropped_only_if_the_server_answers_without_it(talk):
    class Plain(Ollama):
        def check(self, body):
            require("bad" not in json.dumps(body["messages"]) and "response_format" not in body, "Invalid parameter.")

    schema = schema_of({"queries": [str]})
    async with talk(Plain) as (server, model):
        with pytest.raises(ApiError):
            await model.chat(prompt("Be brief.", "bad"), Run(), max_tokens=4000, schema=schema)
        for _ in range(2):
            assert (await model.chat(HELLO, Run(), max_tokens=4000, schema=schema)).text == ANSWER
    assert ["response_format" in body for body in server.bodies()] == [True, False, True, False, False]


async def test_each_turn_reads_the_whole_turn_before_from_the_cache_however_many_calls_it_made(talk, world):
    tools = [{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]
    call = {"type": "function", "function": {"name": "find", "arguments": "{}"}}
    world.model.research = lambda body: {
        "tool_calls": [call | {"id": f"c{len(body['messages'])}_{n}"} for n in range(15)]
    }
    messages, sent, run = prompt("Be brief.", "tide " * 1000), [], Run()
    async with talk(Messages) as (_, model):
        for _ in range(3):
            reply = await model.chat(messages, run, max_tokens=500, tools=tools)
            results = [{"role": "tool", "tool_call_id": each.id, "content": "High."} for each in reply.tool_calls]
            messages, sent = [*messages, reply.history_entry, *results], [*sent, reply.usage["prompt_tokens"]]
    assert (run.spend.input_tokens, run.spend.cached_tokens) == (sum(sent), sum(sent[:2]))


@pytest.mark.parametrize(("name", "marks"), [("anthropic/claude-sonnet-5", 2), ("openai/gpt-5.6", 0)])
def test_openrouter_gets_cache_marks_for_the_makers_that_need_them(name, marks):
    settings = Settings(openrouter_api_key="k", llm_model=name)
    messages = [*HELLO, {"role": "assistant", "content": "Hi"}, {"role": "user", "content": "Go on"}]
    body = choose_model(settings, ApiClient(settings)).dialect.body(Prompt(name, messages, 50, [{"type": "function"}]))
    assert json.dumps(body).count("cache_control") == marks and "cache_control" not in json.dumps(messages)
