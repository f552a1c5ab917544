"""One small real search and one real tool call, which the free checks cannot stand in for."""

from contextlib import aclosing

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.models.chat import ChatModel, prompt
from scoutkit.models.choosing import choose_model
from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit_hub.checkup.finding import Finding
from scoutkit_search.fallback import FallbackChain
from scoutkit_search.health import LIVE_QUERY
from scoutkit_search.registry import ProviderRegistry

_TOKENS = 1000
_TOOL: Json = {
    "type": "function",
    "function": {
        "name": "look_up",
        "description": "Look a word up.",
        "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
    },
}


async def check_live(settings: Settings) -> list[Finding]:
    async with aclosing(Parts(settings)) as parts:
        findings = [await _search(parts)]
        # Gathering is what uses tools.
        if model := choose_model(settings, parts.api, fast=True):
            findings.append(await _call_a_tool(model))
        return findings


async def _search(parts: Parts) -> Finding:
    try:
        providers = ProviderRegistry(parts.settings, parts.api).choose(wants_answer=True)
        _, answer = await FallbackChain(parts.settings.search_timeout_s).search(providers, LIVE_QUERY, Run())
    except ScoutkitError as error:
        return Finding("fault", f"Search: {error}")
    failures = "".join(
        f" Before it, {each['provider']}: {each['error']}" for each in answer.attempts if "error" in each
    )
    text = f"Search: {answer.backend} gave {len(answer.hits)} results.{failures}"
    return Finding("ok" if answer.hits and not failures else "warning", text)


async def _call_a_tool(model: ChatModel) -> Finding:
    """The result is sent back too, since that is where servers differ most."""
    messages, run = prompt("Use the tool once, then answer in one word.", 'Look up the word "tide".'), Run()
    try:
        reply = await model.chat(messages, run, max_tokens=_TOKENS, tools=[_TOOL])
        if not reply.tool_calls:
            return Finding("warning", f"Model {model.model} answered but called no tool. Choose one that can.")
        results = [{"role": "tool", "tool_call_id": call.id, "content": "The sea's rise."} for call in reply.tool_calls]
        await model.chat([*messages, reply.history_entry, *results], run, max_tokens=_TOKENS, tools=[_TOOL])
    except ScoutkitError as error:
        return Finding("fault", f"Model {model.model} at {model.provider}: {error}")
    return Finding("ok", f"Model {model.model} called a tool and took its result, in {run.spend.tokens} tokens.")
