"""Reads a chat reply, with the quirks of every server that claims to be OpenAI-compatible."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, find_json, object_at, objects_at, parse_json, text_at

_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
# A tag after a backtick or within a sentence is being talked about, not used.
_USED = r"(?<!`)(?<![^\W\d] )"
_THOUGHT = re.compile(rf"{_USED}<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_UNOPENED_THOUGHT = re.compile(rf"\A.*?{_USED}</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_WRITTEN_CALL = re.compile(rf"{_USED}<(?:\w+:)?tool_call>(.*?)(?:</(?:\w+:)?tool_call>|\Z)", re.DOTALL)
_DSML = re.compile(r"<[｜|]+DSML[｜|]+.*", re.DOTALL)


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


def read_reply(body: Json, used_ids: Collection[str] = ()) -> ChatReply:
    """Raises `ApiError` for a reply that holds no answer."""
    message = object_at(body, "choices", 0, "message")
    finish_reason = text_at(body, "choices", 0, "finish_reason")
    if finish_reason == "content_filter":
        raise ApiError("the vendor's moderation blocked the reply. Reword the request.", "request")
    if finish_reason in ("error", "aborted", "insufficient_system_resource"):
        raise ApiError(f"the reply broke off ({finish_reason}). Try again.", "transient")
    content = text_at(message, "content") or "".join(text_at(part, "text") for part in objects_at(message, "content"))
    text = visible_text(content)
    calls = _tool_calls(objects_at(message, "tool_calls") or _written_calls(content), used_ids)
    cut_off = finish_reason in ("length", "repetition_truncation")
    if not text.strip() and not calls:
        advice = "its output limit went on thinking. Raise the limit." if cut_off else "try again."
        raise ApiError(f"the reply is empty; {advice}", "transient")
    # Reasoning goes back exactly as it came: some vendors refuse the next request without it.
    entry = {"role": "assistant", "content": text} | {
        name: message[name] for name in _REASONING_FIELDS if message.get(name) is not None
    }
    if calls:
        entry["tool_calls"] = [_history_call(call) for call in calls]
    return ChatReply(text, calls, cut_off, object_at(body, "usage"), entry)


def visible_text(content: str) -> str:
    """The text without thinking or leaked tool markup."""
    return _DSML.sub("", _WRITTEN_CALL.sub("", _without_thoughts(content)))


def _without_thoughts(content: str) -> str:
    return _UNOPENED_THOUGHT.sub("", _THOUGHT.sub("", content))


def _written_calls(content: str) -> list[Json]:
    """Calls that the server failed to parse and left in the text."""
    found = [find_json(block) for block in _WRITTEN_CALL.findall(_without_thoughts(content))]
    calls = [call for value in found for call in (value if isinstance(value, list) else [value])]
    return [{"function": call} for call in calls if text_at(call, "name")]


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
