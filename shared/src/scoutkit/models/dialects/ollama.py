"""Ollama's own API. Unlike its compatible one, it takes a context length and can refuse a prompt that does not fit."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace

from scoutkit.api.client import Call
from scoutkit.api.vendors import Quirk, Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, number_at, object_at, objects_at, text_at
from scoutkit.models.dialects.dialect import Dialect, OnText, Prompt, as_completion, broke_off, moved
from scoutkit.models.replies import CONTEXT_FULL, content_text

CONTEXT_TOKENS = 32_768
_FEWEST_CONTEXT_TOKENS = 4096
_NO_MEMORY = Quirk(500, "requires more system memory", "request", "Choose a smaller model.")


class Ollama(Dialect):
    name, path, known_at = "ollama", "/api/chat", r":11434(/|$)|//ollama\.com(/|$)"

    def __init__(self, vendor: Vendor) -> None:
        super().__init__(moved(replace(vendor, quirks=(_NO_MEMORY,)), "/v1|/api", ""))
        self._context = CONTEXT_TOKENS  # the same in every request, since a change loads the model again

    def body(self, prompt: Prompt) -> Json:
        names = {
            call["id"]: call["function"]["name"] for each in prompt.messages for call in each.get("tool_calls", ())
        }
        body = {
            "model": prompt.model,
            "messages": [_message(each, names) for each in prompt.messages],
            "stream": bool(prompt.on_text),
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._context, "num_predict": prompt.limit},
        }
        return body | {name: value for name, value in (("tools", prompt.tools), ("format", prompt.schema)) if value}

    def learn(self, refused: Json, error: ApiError) -> None:
        if _NO_MEMORY.words in error.vendor_text:
            self._context = min(self._context, max(_FEWEST_CONTEXT_TOKENS, refused["options"]["num_ctx"] // 2))

    def listing(self) -> Call:
        return Call(self.vendor, "/api/tags")

    def listed(self, reply: Json) -> list[str]:
        return [name for each in objects_at(reply, "models") if (name := text_at(each, "name"))]

    async def gather(self, events: AsyncIterator[Json], on_text: OnText) -> Json:
        message: Json = {"content": "", "thinking": "", "tool_calls": []}
        async for event in events:
            message["thinking"] += text_at(event, "message", "thinking")
            message["tool_calls"] += objects_at(event, "message", "tool_calls")
            if piece := text_at(event, "message", "content"):
                message["content"] += piece
                on_text(message["content"])
            if event.get("done") or event.get("error"):
                return event | {"message": message}
        raise broke_off()

    def completion(self, reply: Json, prompt: Prompt) -> Json:
        sent, written = (number_at(reply, name) or 0 for name in ("prompt_eval_count", "eval_count"))
        finish_reason = text_at(reply, "done_reason")
        if finish_reason == "length" and written < prompt.limit:
            finish_reason = CONTEXT_FULL
        return as_completion(object_at(reply, "message"), finish_reason, sent=sent, cached=0, written=written, cost=0)


def _message(message: Json, names: dict[str, str]) -> Json:
    calls = [
        call | {"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}}
        for call in objects_at(message, "tool_calls")
    ]
    optional = {
        "thinking": text_at(message, "thinking"),
        "tool_calls": calls,
        "tool_call_id": text_at(message, "tool_call_id"),
        "tool_name": names.get(text_at(message, "tool_call_id")),
    }
    said = {"role": message["role"], "content": content_text(message)}
    return said | {name: value for name, value in optional.items() if value}
