"""OpenAI's Chat Completions, with the quirks of the many servers that call themselves compatible."""

import re
from collections.abc import AsyncIterator, Sequence

from scoutkit.api.client import Call
from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, number_at, object_at, objects_at, text_at
from scoutkit.models.dialects.dialect import Dialect, OnText, Prompt, broke_off, unwanted
from scoutkit.models.replies import NATIVE, content_text, read_reply

_ESSENTIAL = {"model", "messages", "tools", "role", "content", "tool_calls", "tool_call_id"}
_LIMIT_FIELDS = {"max_tokens", "max_completion_tokens"}
# On OpenRouter, these makers cache a prompt only up to a mark. The others cache unasked.
_WANTS_CACHE_MARKS = re.compile(r"~?(anthropic|qwen)/")


class ChatCompletions(Dialect):
    name, path = "chat", "/chat/completions"

    def __init__(self, vendor: Vendor) -> None:
        super().__init__(vendor)
        self._limit_field = "max_completion_tokens" if vendor.name == "mimo" else "max_tokens"
        self._always: Json = {}
        self._with_tools: Json = {}
        self._must_stream = False
        self.left_out.add(NATIVE)
        if vendor.name in ("deepseek", "mimo"):
            # Their thinking is on by default, shares the output limit and can leave the answer empty.
            self._always["thinking"] = {"type": "disabled"}
            self.left_out.add("response_format")

    def body(self, prompt: Prompt) -> Json:
        messages, is_openrouter = [self.kept(message) for message in prompt.messages], self.vendor.name == "openrouter"
        if prompt.tools and is_openrouter and _WANTS_CACHE_MARKS.match(prompt.model):
            messages = _with_cache_marks(messages)
        body = {"model": prompt.model, "messages": messages, self._limit_field: prompt.limit, **self._always}
        if self.thinks_less and is_openrouter:
            # Sent from the start, this would switch thinking on in models that can do without.
            body["reasoning"] = {"effort": "low"}
        if prompt.tools:
            body |= {"tools": prompt.tools, **self._with_tools}
        if prompt.schema:
            shape = {"name": "reply", "schema": prompt.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if (prompt.on_text or self._must_stream) and "stream" not in self.left_out:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return self.kept(body)

    def learn(self, refused: Json, error: ApiError) -> None:
        named = set(re.findall(r"\w+", error.vendor_text))
        optional = {name for part in (refused, *refused["messages"]) for name in part} - _ESSENTIAL - _LIMIT_FIELDS
        is_about_streams = re.search(r"\bstream", error.vendor_text, re.IGNORECASE)
        if "max_tokens" in refused and "max_completion_tokens" in named:
            self._limit_field = "max_completion_tokens"
        elif fields := unwanted(error, optional):
            self.left_out |= fields
        elif "reasoning_effort" in named and "tools" in refused:
            self._with_tools["reasoning_effort"] = "none"
        elif "enable_thinking" in named:
            self._always["enable_thinking"] = False
        elif is_about_streams and "stream" in refused:
            self.left_out.add("stream_options" if "stream_options" in named else "stream")
        elif is_about_streams:
            self._must_stream = True

    def is_absent(self, error: ApiError) -> bool:
        return False  # every server has it, so the address is wrong

    async def gather(self, events: AsyncIterator[Json], on_text: OnText) -> Json:
        return await _gather(events, on_text)

    def completion(self, reply: Json, prompt: Prompt) -> Json:
        return reply


def completion_call(vendor: Vendor, body: Json) -> Call:
    """For a search provider that writes its own request."""
    return Call(vendor, ChatCompletions.path, body, check=read_reply, gather=_gather)


def _with_cache_marks(messages: Sequence[Json]) -> list[Json]:
    """Marks where this request ends, and where the one before it ended."""
    before_replies = [index - 1 for index, message in enumerate(messages) if message["role"] == "assistant"]
    marked = list(messages)
    for index in (*before_replies[-1:], len(messages) - 1):
        part = {"type": "text", "text": messages[index]["content"], "cache_control": {"type": "ephemeral"}}
        marked[index] = messages[index] | {"content": [part]}
    return marked


async def _gather(events: AsyncIterator[Json], on_text: OnText | None = None) -> Json:
    text, finish_reason, usage = "", "", None
    thoughts: list[str] = []
    calls: dict[object, Json] = {}
    async for event in events:
        usage = at(event, "usage") or usage
        if error := at(event, "error") or at(event, "choices", 0, "error"):
            return {"error": error, "usage": usage}
        finish_reason = text_at(event, "choices", 0, "finish_reason") or finish_reason
        delta = object_at(event, "choices", 0, "delta")
        thoughts.append(text_at(delta, "reasoning_content"))
        for part in objects_at(delta, "tool_calls"):
            _add_part(calls.setdefault(number_at(part, "index") or 0, {}), part)
        if piece := content_text(delta):
            text += piece
            if on_text:
                on_text(text)
    if not finish_reason:
        raise broke_off()
    message = {"content": text, "reasoning_content": "".join(thoughts) or None, "tool_calls": list(calls.values())}
    return {"choices": [{"finish_reason": finish_reason, "message": message}], "usage": usage}


def _add_part(call: Json, part: Json) -> None:
    name = text_at(call, "function", "name") or text_at(part, "function", "name")
    arguments = text_at(call, "function", "arguments") + text_at(part, "function", "arguments")
    call |= {key: value for key, value in part.items() if value}
    call["function"] = {"name": name, "arguments": arguments}
