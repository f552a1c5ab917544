"""OpenRouter. Route faults: `empty`, `length`, `cut_stream`, `error_in_choice`, `in_flight_budget`."""

import json

from tests.standins.base import StandIn, check_chat, completion, require
from tests.support.loopback import Reply

_REASONING = [{"type": "reasoning.text", "text": "Search first.", "index": 0}, {"type": "reasoning.new", "data": "x"}]


class OpenRouter(StandIn):
    name, key, base_path = "openrouter", "sk-or-v1-0123456789", "/api/v1"
    context_chars = 4_000_000

    def error_body(self, status, message):
        return {"error": {"code": status, "message": message, "metadata": {}}}

    def routes(self):
        return {
            "POST /api/v1/chat/completions": self._chat,
            "GET /api/v1/key": lambda *_: {"data": {"limit": None}},
            "GET /api/v1/models": lambda *_: {"data": [{"id": "minimax/minimax-m3"}, {"id": "openai/gpt-5.6"}]},
        }

    def _chat(self, body, fault):
        require("/" in body.get("model", ""), f"{body.get('model')} is not a valid model ID")
        require(body.get("max_tokens", 10**6) <= 32_000, "This request requires more credits, or fewer max_tokens", 402)
        require(len(json.dumps(body)) <= self.context_chars, "This endpoint's maximum context length is exceeded")
        check_chat(body)
        called = [message for message in body["messages"] if message.get("tool_calls")]
        require(all(each.get("reasoning_details") == _REASONING for each in called), "reasoning_details were changed")
        if fault == "in_flight_budget":
            error = {"code": 402, "message": "Reserved", "metadata": {"reason": "in_flight_budget_exhausted"}}
            return Reply({"error": error}, 402, {"Retry-After": "1"})
        if fault == "error_in_choice":
            error = {"code": 502, "message": "upstream closed"}
            return {"choices": [{"finish_reason": "error", "message": {"content": "Tides ar"}, "error": error}]}
        return completion(body, self.model.reply(body) | {"reasoning_details": _REASONING}, fault, cost=0.001)
