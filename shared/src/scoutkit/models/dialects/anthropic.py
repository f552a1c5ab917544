"""Anthropic's Messages API."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from scoutkit.api.client import Call
from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, find_json, number_at, object_at, objects_at, text_at
from scoutkit.models.dialects.dialect import Dialect, OnText, Prompt, as_completion, broke_off, moved, unwanted
from scoutkit.models.replies import CONTEXT_FULL, NATIVE, content_text

VERSION = "2026-10-21"
_FINISH_REASONS = {
    "max_tokens": "length",
    "refusal": "content_filter",
    "model_context_window_exceeded": CONTEXT_FULL,
    "schema_enforcement_failed": "error",
}


class Anthropic(Dialect):
    name, path, known_at = "anthropic", "/messages", r"//api\.anthropic\.com(/|$)|/anthropic(/v1)?/?$"

    def __init__(self, vendor: Vendor) -> None:
        key_header = "" if vendor.name == "openrouter" else "x-api-key"
        vendor = replace(vendor, key_header=key_header, headers=(("anthropic-version", VERSION),))
        super().__init__(moved(vendor, "/v1|", "/v1"))

    def body(self, prompt: Prompt) -> Json:
        system = [_text(each["content"]) for each in prompt.messages if each["role"] == "system"]
        turns = self._turns([each for each in prompt.messages if each["role"] != "system"])
        # Writing to the cache costs extra, and only a conversation with tools is sent again.
        if prompt.tools and "cache_control" not in self.left_out:
            # The server looks back only 20 blocks from a mark, so the end of the last request is marked too.
            for blocks in (system, *[turn["content"] for turn in turns if turn["role"] == "user"][-2:]):
                blocks[-1:] = [block | {"cache_control": {"type": "ephemeral"}} for block in blocks[-1:]]
        optional = {
            "system": system,
            "tools": [_tool(tool["function"]) for tool in prompt.tools],
            "output_config": prompt.schema and {"format": {"type": "json_schema", "schema": prompt.schema}},
            "stream": bool(prompt.on_text),
        }
        body = {"model": prompt.model, "max_tokens": prompt.limit, "messages": turns}
        return body | self.kept({name: value for name, value in optional.items() if value})

    def learn(self, refused: Json, error: ApiError) -> None:
        self.left_out |= unwanted(error, {"cache_control", "stream"})

    def listing(self) -> Call:
        return Call(self.vendor, "/models", params={"limit": "1000"})

    async def gather(self, events: AsyncIterator[Json], on_text: OnText) -> Json:
        reply: Json = {"content": [], "usage": {}}
        inputs: dict[int, str] = {}
        async for event in events:
            kind, delta, blocks = text_at(event, "type"), object_at(event, "delta"), reply["content"]
            counts = object_at(event, "message", "usage") | object_at(event, "usage")
            reply["usage"] |= {name: count for name, count in counts.items() if count is not None}
            if kind == "error":
                return reply | {"error": event.get("error") or event}
            if kind == "content_block_start":
                blocks.append(object_at(event, "content_block"))
            elif kind == "content_block_delta" and blocks:
                for name in {"text", "thinking", "signature"} & delta.keys():
                    blocks[-1][name] = text_at(blocks[-1], name) + text_at(delta, name)
                if piece := text_at(delta, "partial_json"):
                    inputs[len(blocks) - 1] = inputs.get(len(blocks) - 1, "") + piece
                if "text" in delta:
                    on_text(content_text(reply))
            elif kind == "message_delta":
                for index, text in inputs.items():
                    blocks[index]["input"] = find_json(text) or {}
                reply["stop_reason"] = delta.get("stop_reason")
        if not reply.get("stop_reason"):
            raise broke_off()
        return reply

    def completion(self, reply: Json, prompt: Prompt) -> Json:
        blocks = objects_at(reply, "content")
        calls = [
            {"id": block.get("id"), "function": {"name": block.get("name"), "arguments": block.get("input")}}
            for block in blocks
            if block.get("type") == "tool_use"
        ]
        fresh, stored, cached, written = (
            number_at(reply, "usage", f"{kind}_tokens") or 0
            for kind in ("input", "cache_creation_input", "cache_read_input", "output")
        )
        return as_completion(
            {"content": content_text(reply), "tool_calls": calls, NATIVE: {self.name: blocks}},
            _FINISH_REASONS.get(text_at(reply, "stop_reason"), "stop"),
            sent=fresh + stored + cached,
            cached=cached,
            written=written,
            cost=at(reply, "usage", "cost"),
        )

    def _turns(self, messages: Sequence[Json]) -> list[Json]:
        """Roles must alternate, and the results of one turn's calls make one message."""
        turns: list[Json] = []
        for message in messages:
            role = "assistant" if message["role"] == "assistant" else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += self._blocks(message)
        return turns

    def _blocks(self, message: Json) -> list[Json]:
        if message["role"] == "tool":
            return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}]
        if own := self.own_parts(message, "id", "tool_use"):
            return [block for block in own if block.get("text") != ""]  # it sends empty texts, but takes none
        text = content_text(message)
        return ([_text(text)] if text.strip() else []) + [_use(call) for call in objects_at(message, "tool_calls")]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _use(call: Json) -> Json:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


def _tool(function: Json) -> Json:
    return {
        "name": function["name"],
        "description": function.get("description", ""),
        "input_schema": function["parameters"],
    }
