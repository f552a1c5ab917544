from contextlib import aclosing, asynccontextmanager

import pytest

from scoutkit.api.client import ApiClient
from scoutkit.errors import ApiError
from scoutkit.models.chat import prompt
from scoutkit.models.choosing import choose_model
from scoutkit.models.replies import read_reply
from scoutkit.run import Run
from tests.support.loopback import Loopback, Reply

HELLO = prompt("Be brief.", "Hello")


@pytest.fixture
def model_for(world, settings_for):
    world.model.answer = lambda _: "Two tides a day, and spring tides\u2028are higher than the rest."

    @asynccontextmanager
    async def open_model(env):
        settings = settings_for(env)
        async with aclosing(ApiClient(settings)) as api:
            yield choose_model(settings, api)

    return open_model


def reply_of(finish_reason="stop", **message):
    return read_reply({"choices": [{"finish_reason": finish_reason, "message": message}]})


@pytest.mark.parametrize(
    "fault", [408, 429, 500, 503, "reset", "blank", "junk", "gateway", "error_in_200", "error_in_choice", "empty"]
)
async def test_passing_faults_are_retried(world, model_for, fault):
    world.openrouter.fail(fault)
    async with model_for(world.env("openrouter")) as model:
        assert (await model.chat(HELLO, Run(), max_tokens=50)).text.startswith("Two tides")
    assert len(world.openrouter.requests) == 2


@pytest.mark.parametrize(("status", "fault"), [(400, "request"), (401, "key"), (402, "credit"), (404, "request")])
async def test_lasting_faults_are_not_retried(world, model_for, status, fault):
    world.openrouter.always = status
    async with model_for(world.env("openrouter")) as model:
        with pytest.raises(ApiError) as caught:
            await model.chat(HELLO, Run(), max_tokens=50)
    assert (caught.value.fault, len(world.openrouter.requests)) == (fault, 1)


async def test_credit_reserved_by_running_calls_is_waited_for(world, model_for):
    world.openrouter.fail("in_flight_budget")
    run = Run()
    async with model_for(world.env("openrouter")) as model:
        await model.chat(HELLO, run, max_tokens=50)
    assert run.spend.cost_usd == 0.001


async def test_keep_alive_bytes_do_not_outlast_the_deadline(world, model_for):
    world.openrouter.always = "keep_alive"
    async with model_for(world.env("openrouter", LLM_TIMEOUT_S="0.4")) as model:
        with pytest.raises(ApiError, match=r"no answer within 0\.4 s"):
            await model.chat(HELLO, Run(), max_tokens=50)


async def test_a_stream_that_breaks_off_is_asked_for_again(world, model_for):
    world.openrouter.fail("cut_stream")
    seen, run = [], Run()
    async with model_for(world.env("openrouter")) as model:
        reply = await model.chat(HELLO, run, max_tokens=50, on_text=seen.append)
    assert reply.text == seen[-1] == world.model.answer(None)
    assert (len(seen), run.spend.cost_usd) == (3, 0.001)


async def test_a_server_that_wants_other_fields_is_asked_its_way_from_then_on(model_for):
    def strict(request):
        for field, message in (("max_tokens", "Use max_completion_tokens"), ("stream", "stream is not supported")):
            if field in request.json:
                return Reply({"error": message}, 400)
        return Reply({"choices": [{"message": {"content": "Hi"}}]})

    with Loopback(strict) as server:
        async with model_for({"LLM_BASE_URL": server.url, "LLM_MODEL": "m"}) as model:
            for _ in range(2):
                assert (await model.chat(HELLO, Run(), max_tokens=50, on_text=len)).text == "Hi"
    assert len(server.requests) == 4


async def test_a_vendors_key_goes_only_to_that_vendor(world, model_for):
    with Loopback(lambda _: Reply({"choices": [{"message": {"content": "Hi"}}]})) as other:
        async with model_for(world.env("openrouter", "deepseek", LLM_BASE_URL=other.url)) as model:
            await model.chat(HELLO, Run(), max_tokens=50)
    assert "Authorization" not in other.requests[0].headers
    async with model_for(world.env("openrouter", "deepseek", LLM_BASE_URL=world.deepseek.url + "/v1")) as model:
        await model.chat(HELLO, Run(), max_tokens=50)
    assert world.deepseek.bodies()[0]["model"] == "deepseek-flash"


async def test_a_key_that_a_vendor_echoes_is_hidden(world, model_for):
    world.openrouter.fail(Reply({"error": {"message": f"Bad header {world.openrouter.key}"}}, 400))
    async with model_for(world.env("openrouter")) as model:
        with pytest.raises(ApiError, match=r"Bad header \[hidden\]"):
            await model.chat(HELLO, Run(), max_tokens=50)


@pytest.mark.parametrize(
    "content",
    [
        "<think>Hm.</think>Yes.",
        "Hm.</think>Yes.",
        "Yes.<thinking>cut",
        "Yes.<｜｜DSML｜｜tool_calls>x",
        [{"text": "Yes."}],
    ],
)
def test_thinking_and_leaked_markup_are_not_the_answer(content):
    assert reply_of(content=content).text == "Yes."


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('{"a": 1}', {"a": 1}),
        ({"a": 1}, {"a": 1}),
        ('"{\\"a\\": 1}"', {"a": 1}),
        ("", {}),
        (None, {}),
        ('{"a": "cu', None),
    ],
)
def test_tool_arguments_in_every_form(sent, read):
    reply = reply_of(tool_calls=[{"function": {"name": "f", "arguments": sent}}] * 2)
    assert [(call.id, call.arguments) for call in reply.tool_calls] == [("call_1", read), ("call_2", read)]
    assert reply.history_entry["tool_calls"][0]["function"]["arguments"] == ('{"a": 1}' if read else "{}")


def test_a_call_left_in_the_text_is_still_a_call():
    reply = reply_of(content='<tool_call>[{"name": "web_search", "arguments": {"query": "tides"}}]</tool_call>')
    assert (reply.text, reply.tool_calls[0].arguments) == ("", {"query": "tides"})
