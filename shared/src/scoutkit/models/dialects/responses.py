"""OpenAI's Responses API, also at Azure."""

import re
from collections.abc import AsyncIterator
from dataclasses import replace

from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, number_at, object_at, objects_at, text_at
from scoutkit.models.dialects.dialect import Dialect, OnText, Prompt, as_completion, broke_off, unwanted
from scoutkit.models.replies import NATIVE, content_text

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Dialect):
    name, path, known_at = "responses", "/responses", r"//(\w+\.)?api\.openai\.com(/|$)"

    def __init__(self, vendor: Vendor) -> None:
        # Azure's path for this API names no deployment, and its `v1` needs no `api-version`.
        super().__init__(replace(vendor, base_url=re.sub(r"/openai/deployments/.*", "/openai/v1", vendor.base_url)))

    def body(self, prompt: Prompt) -> Json:
        body: Json = {
            "model": prompt.model,
            "input": [item for message in prompt.messages for item in self._items(message)],
            "max_output_tokens": prompt.limit,
            "store": False,  # or the vendor keeps the prompt for 30 days
        }
        if prompt.tools:
            body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in prompt.tools]
            body["include"] = ["reasoning.encrypted_content"]
        if prompt.schema:
            body["text"] = {"format": {"type": "json_schema", "name": "reply", "schema": prompt.schema, "strict": True}}
        if self.thinks_less:
            body["reasoning"] = {"effort": "low"}
        return self.kept(body | ({"stream": True} if prompt.on_text else {}))

    def learn(self, refused: Json, error: ApiError) -> None:
        self.left_out |= unwanted(error, {"include", "reasoning"} & refused.keys())
        # OpenAI streams some models only to organisations that it has verified.
        if re.search(r"\bstream", error.vendor_text, re.IGNORECASE):
            self.left_out.add("stream")

    async def gather(self, events: AsyncIterator[Json], on_text: OnText) -> Json:
        text = ""
        async for event in events:
            kind = text_at(event, "type")
            if kind == "response.output_text.delta":
                on_text(text := text + text_at(event, "delta"))
            elif kind in _ENDINGS:
                return object_at(event, "response")
            elif kind == "error":
                return {"error": event.get("error") or event}
        raise broke_off()

    def completion(self, reply: Json, prompt: Prompt) -> Json:
        items = objects_at(reply, "output")
        said = [item for item in items if item.get("type") == "message"]
        # Remarks made on the way are no part of the answer.
        final = [item for item in said if item.get("phase") != "commentary"] or said
        message = {
            "content": "".join(map(content_text, final)),
            "refusal": "".join(text_at(part, "refusal") for item in said for part in objects_at(item, "content")),
            "tool_calls": [
                {"id": item.get("call_id"), "function": {"name": item.get("name"), "arguments": item.get("arguments")}}
                for item in items
                if item.get("type") == "function_call"
            ],
            NATIVE: {self.name: items},
        }
        return as_completion(
            message,
            _finish_reason(reply),
            sent=number_at(reply, "usage", "input_tokens") or 0,
            cached=number_at(reply, "usage", "input_tokens_details", "cached_tokens") or 0,
            written=number_at(reply, "usage", "output_tokens") or 0,
            cost=at(reply, "usage", "cost"),
        )

    def _items(self, message: Json) -> list[Json]:
        if message["role"] == "tool":
            return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}]
        if own := self.own_parts(message, "call_id", "function_call"):
            return own
        text, calls = content_text(message), objects_at(message, "tool_calls")
        said = [{"role": message["role"], "content": text}] if text else []
        return said + [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]


def _finish_reason(reply: Json) -> str:
    if reply.get("status") == "incomplete":
        return "content_filter" if text_at(reply, "incomplete_details", "reason") == "content_filter" else "length"
    return "stop" if reply.get("status") in ("completed", None) else "error"
