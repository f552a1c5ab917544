"""Reads a reply in the common shape, which is also how jobs store it. Models of any dialect leave markup in it."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, find_json, number_at, object_at, objects_at, parse_json, text_at
from scoutkit.models.written_calls import CALL_MARKUP, USED, written_calls

# A message's field for what its server gave with it: the reply in its dialect's own form, and the prompt's length.
NATIVE = "native"
CONTEXT_FULL = "context_full"  # a finish reason
_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
# These describe a reply and are not taken back in a request.
_OUTPUT_ONLY = ("annotations", "audio", "refusal", "index", "tool_calls")
_THOUGHT = re.compile(rf"{USED}<(think|thinking|thought)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_UNOPENED_THOUGHT = re.compile(rf"\A.*?{USED}</think(?:ing)?>", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Json | None  # None when the model's JSON is broken


@dataclass(frozen=True)
class ChatReply:
    text: str  # not stripped: a continuation may start with the space that joins it on
    tool_calls: list[ToolCall]
    cut_off: bool
    usage: Json
    history_entry: Json


def read_reply(body: Json, used_ids: Collection[str] = (), tools: Sequence[Json] = ()) -> ChatReply:
    """Raises `ApiError` for a reply that holds no answer."""
    message = object_at(body, "choices", 0, "message")
    finish_reason = text_at(body, "choices", 0, "finish_reason")
    if finish_reason in ("content_filter", "sensitive"):
        raise ApiError("the vendor's moderation blocked the reply. Reword the request.", "request")
    if finish_reason in ("error", "aborted", "insufficient_system_resource", "network_error"):
        raise ApiError(f"the reply broke off ({finish_reason}). Try again.", "transient")
    if finish_reason == CONTEXT_FULL:
        raise ApiError("the prompt left too little room for the reply. Use a larger context.", "overflow")
    content = _without_thoughts(content_text(message))
    text = CALL_MARKUP.sub("", content)
    sent = objects_at(message, "tool_calls") or written_calls(content, tools)
    if tools and not sent and text != content:
        sent = [{"function": {"arguments": False}}]  # the model is told that its call could not be read
    calls = _tool_calls(sent, used_ids)
    cut_off = finish_reason in ("length", "model_length", "repetition_truncation")
    if not text.strip() and not calls:
        raise _emptiness(text_at(message, "refusal"), cut_off)
    # Whatever the vendor attached goes back as it came: some refuse the next request without it.
    entry = _attached(message) | {"role": "assistant", "content": (text == content and message.get("content")) or text}
    if counted := number_at(body, "usage", "prompt_tokens"):
        entry[NATIVE] = object_at(entry, NATIVE) | {"prompt_tokens": counted}
    if calls:
        entry["tool_calls"] = [_attached(each) | _history_call(call) for each, call in zip(sent, calls, strict=True)]
    return ChatReply(text, calls, cut_off, object_at(body, "usage"), entry)


def as_recorded(message: Json) -> Json:
    """The part of a message by which the journal knows it. Stored jobs depend on this shape."""
    if message.get("role") != "assistant":
        return message
    recorded = {name: message[name] for name in ("role", *_REASONING_FIELDS) if name in message}
    if calls := objects_at(message, "tool_calls"):
        recorded["tool_calls"] = [{name: call.get(name) for name in ("id", "type", "function")} for call in calls]
    return recorded | {"content": visible_text(content_text(message))}


def content_text(message: Json) -> str:
    """Content is text, or a list of parts of which some are thinking."""
    parts = [part for part in objects_at(message, "content") if part.get("type", "text") in ("text", "output_text")]
    return text_at(message, "content") or "".join(text_at(part, "text") for part in parts)


def visible_text(content: str) -> str:
    """The text without thinking or leaked tool markup."""
    return CALL_MARKUP.sub("", _without_thoughts(content))


def _emptiness(refusal: str, cut_off: bool) -> ApiError:
    if refusal:
        return ApiError(f'the model declined: "{refusal[:400]}". Reword the request.', "request")
    if cut_off:
        return ApiError("the whole output limit went on thinking. Use a model that thinks less.", "output_limit")
    return ApiError("the reply is empty; try again.", "transient")


def _attached(sent: Json) -> Json:
    return {
        name: value
        for name, value in sent.items()
        if name not in _OUTPUT_ONLY and (value or (name in _REASONING_FIELDS and value is not None))
    }


def _without_thoughts(content: str) -> str:
    return _UNOPENED_THOUGHT.sub("", _THOUGHT.sub("", content))


def _tool_calls(sent: list[Json], used_ids: Collection[str]) -> list[ToolCall]:
    calls, used = [], set(used_ids)
    for call in sent:
        call_id, number = text_at(call, "id"), len(used)
        while not call_id or call_id in used:
            number += 1
            call_id = f"call_{number}"
        used.add(call_id)
        name = text_at(call, "function", "name") or "unnamed"
        calls.append(ToolCall(call_id, name, _arguments(at(call, "function", "arguments"))))
    return calls


def _arguments(sent: Any) -> Json | None:
    for _ in range(2):  # some models encode the text twice
        if isinstance(sent, str):
            if not sent.strip():
                return {}
            sent = parsed if (parsed := parse_json(sent)) is not None else find_json(sent) or False
    return {} if sent is None else sent if isinstance(sent, dict) else None


def _history_call(call: ToolCall) -> Json:
    # Always valid JSON: some servers fail on every later request if broken arguments come back.
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
