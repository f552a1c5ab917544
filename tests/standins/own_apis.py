"""OpenAI's Responses, Anthropic's Messages and Ollama's own API, in front of the scripted model."""

import hashlib
import json

from tests.standins.base import check_chat, require
from tests.standins.dialects import Azure, Dialect, OpenAI
from tests.support.loopback import Reply


def tokens(value):
    return len(json.dumps(value)) // 4


def seal(value):
    """Stands for a vendor's encryption: it fits only the reply that it came with."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def pieces(text):
    return [text[at : at + 40] for at in range(0, len(text), 40)]


def call_of(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


class OwnApi(Dialect):
    """Route faults: `cut_stream`, `length`. `replies` and `events` keep what was sent, for the SDKs' types to check."""

    def __init__(self, library, model):
        super().__init__(library, model)
        self.replies, self.events = [], []

    def scripted(self, body, messages):
        require(body.get("model") == self.model_id, f"The model `{body.get('model')}` does not exist.", 404)
        check_chat({"messages": messages})
        reply = self.model.reply({"messages": messages} | ({"tools": body["tools"]} if body.get("tools") else {}))
        return reply.get("content") or "", reply.get("tool_calls") or []

    def streamed(self, events, fault, form="event: {type}\ndata: {json}\n\n", kind="text/event-stream"):
        self.events += events
        lines = [form.format(type=each.get("type"), json=json.dumps(each)).encode() for each in events]
        return Reply(iter(lines[:-2] if fault == "cut_stream" else lines), headers={"Content-Type": kind})


class Responses(OwnApi, OpenAI):
    """A model that calls tools only here. Its address names no API, so the refusal has to lead the way."""

    model_id, responses_path = "gpt-6-astra", "/v1/responses"

    def routes(self):
        return super().routes() | {f"POST {self.responses_path}": self._respond}

    def check(self, body):
        require(
            body.get("reasoning_effort") != "none",
            "Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
        )
        super().check(body)

    def _respond(self, body, fault):
        require(body.get("store") is False, "This organisation allows no stored responses.")
        text, calls = self.scripted(body, self._messages(body["input"]))
        ids = [call["id"] for call in calls]
        output = [self._reasoning(ids)] + [
            {"type": "function_call", "id": f"fc_{call['id']}", "call_id": call["id"], **call["function"]}
            for call in calls
        ]
        if text:
            part = {"type": "output_text", "text": text, "annotations": []}
            said = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
            output.append(said | {"phase": "final_answer", "content": [part]})
        usage = {"input_tokens": tokens(body), "output_tokens": tokens(output)}
        usage |= {
            "total_tokens": sum(usage.values()),
            "input_tokens_details": {"cached_tokens": tokens(body.get("tools", "")), "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 5},
        }
        reply = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "error": None}
        reply |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "output": output, "usage": usage}
        cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        self.replies.append(reply := reply | (cut if fault == "length" else {"status": "completed"}))
        if not body.get("stream"):
            return reply
        place = {"item_id": "msg_1", "output_index": 1, "content_index": 0, "logprobs": []}
        events = [{"type": "response.output_text.delta", "delta": piece} | place for piece in pieces(text)]
        events.append({"type": f"response.{reply['status']}", "response": reply})
        return self.streamed([each | {"sequence_number": n} for n, each in enumerate(events)], fault)

    def _reasoning(self, ids):
        return {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": seal(ids)}

    def _messages(self, items):
        messages, reasonings = [], []
        for item in items:
            kind = item.get("type", "message")
            if kind == "reasoning":
                messages.append({"role": "assistant", "content": "", "tool_calls": []})
                reasonings.append((item, messages[-1]))
            elif kind == "function_call":
                require("tool_calls" in messages[-1], "A function_call was provided without its 'reasoning' item.")
                messages[-1]["tool_calls"].append(call_of(item["call_id"], item["name"], item["arguments"]))
            elif kind == "function_call_output":
                messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            elif isinstance(item["content"], list):
                messages[-1]["content"] = item["content"][0]["text"]
            else:
                messages.append(item)
        for item, message in reasonings:
            ids = [call["id"] for call in message["tool_calls"]]
            require(item == self._reasoning(ids), "The encrypted content could not be verified.")
        return messages


class AzureResponses(Responses):
    """At the address that the portal shows for this API."""

    model_id, base_path, responses_path = "research-gpt", "/openai", "/openai/responses"

    def env(self):
        return super().env() | {"LLM_BASE_URL": f"{self.url}/openai/responses?api-version=2025-04-01-preview"}

    def is_authorised(self, request):
        require(request.query.get("api-version") == "2025-04-01-preview", "Resource not found", 404)
        return request.headers.get("api-key") == self.key


class AzureDeployment(Responses, Azure):
    """Given by its Chat Completions address, from which the refusal leads to a path with no deployment."""

    model_id, responses_path = Azure.model_id, "/openai/v1/responses"

    def is_authorised(self, request):
        if request.path != self.responses_path:
            return Azure.is_authorised(self, request)
        require(not request.query, "API version not supported")
        return request.headers.get("api-key") == self.key


class Messages(OwnApi):
    """Keeps a prompt cache by the documented rules, but for its five minutes."""

    model_id, key = "claude-sonnet-5", "sk-ant-api03-0123456789"
    no_credit = 400, "Your credit balance is too low to access the Anthropic API."
    shortest_cached, blocks_looked_back = 1024, 20

    def __init__(self, library, model):
        super().__init__(library, model)
        self._cached = set()

    def env(self):
        return super().env() | {"LLM_BASE_URL": f"{self.url}/v1/messages"}

    def error_body(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def is_authorised(self, request):
        require(request.headers.get("anthropic-version") == "2026-10-21", "anthropic-version: header is required")
        return request.headers.get("x-api-key") == self.key

    def routes(self):
        return {"POST /v1/messages": self._respond, "GET /v1/models": self.models}

    def _respond(self, body, fault):
        require(fault != "no_credit", self.no_credit[1])
        roles = [turn["role"] for turn in body["messages"]]
        require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "roles must alternate, and end in user")
        system = [{"role": "system", "content": block["text"]} for block in body.get("system", ())]
        text, calls = self.scripted(body, system + [each for turn in body["messages"] for each in self._plain(turn)])
        blocks = [self._thinking([call["id"] for call in calls])] + [{"type": "text", "text": text}] * bool(text)
        for call in calls:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        stop = {"length": "max_tokens", None: "tool_use" if calls else "end_turn", "cut_stream": "end_turn"}
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": blocks}
        reply |= {"stop_reason": stop.get(fault, fault), "usage": self._count(body) | {"output_tokens": tokens(blocks)}}
        self.replies.append(reply)
        return self.streamed(list(self._events(reply)), fault) if body.get("stream") else reply

    def _thinking(self, ids):
        return {"type": "thinking", "thinking": "Hm.", "signature": seal(ids)}

    def _plain(self, turn):
        blocks = turn["content"]
        require(all(each.get("text", "x").strip() for each in blocks), "text content blocks must be non-empty")
        text = "".join(each.get("text", "") for each in blocks)
        if calls := [call_of(b["id"], b["name"], json.dumps(b["input"])) for b in blocks if b["type"] == "tool_use"]:
            require(blocks[0] == self._thinking([call["id"] for call in calls]), "Invalid `signature` in `thinking`")
            return [{"role": "assistant", "content": text, "tool_calls": calls}]
        results = [each for each in blocks if each["type"] == "tool_result"]
        answers = [{"role": "tool", "tool_call_id": b["tool_use_id"], "content": b["content"]} for b in results]
        return answers + [{"role": turn["role"], "content": text}] * bool(text)

    def _count(self, body):
        blocks = [*body.get("tools", ()), *body.get("system", ()), *(b for t in body["messages"] for b in t["content"])]
        marks = [end for end, block in enumerate(blocks, 1) if "cache_control" in block]
        require(len(marks) <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        bare = [{name: value for name, value in block.items() if name != "cache_control"} for block in blocks]
        marks = [end for end in marks if tokens(bare[:end]) >= self.shortest_cached]
        near = {end for mark in marks for end in range(max(1, mark - self.blocks_looked_back + 1), mark + 1)}
        read = tokens(bare[: max((end for end in near if seal(bare[:end]) in self._cached), default=0)])
        self._cached |= {seal(bare[:end]) for end in marks}
        marked = tokens(bare[: max(marks, default=0)])
        return {
            "input_tokens": tokens(bare) - marked,
            "cache_creation_input_tokens": marked - read,
            "cache_read_input_tokens": read,
        }

    def _events(self, reply):
        usage = reply["usage"]
        opening = reply | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": opening}
        for index, block in enumerate(reply["content"]):
            fields = [name for name in ("text", "thinking", "signature") if name in block]
            deltas = [{"type": f"{name}_delta", name: piece} for name in fields for piece in pieces(block[name])]
            empty = block | dict.fromkeys(fields, "")
            if "input" in block:
                deltas = [{"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps(block["input"]))]
                empty["input"] = {}
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": reply["stop_reason"]}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output_tokens"]}}
        yield {"type": "message_stop"}


class OllamaChat(OwnApi):
    """Unless told not to, it drops the oldest messages of a prompt that does not fit. Its calls have no ids."""

    model_id, longest, fits_memory = "qwen3:8b", 40_960, 40_960

    def env(self):
        return {"LLM_BASE_URL": f"{self.url}/api/chat"}

    def error_body(self, status, message):
        return {"error": message}

    def is_authorised(self, request):
        return True

    def routes(self):
        return {"POST /api/chat": self._respond, "GET /api/tags": lambda *_: {"models": [{"name": self.model_id}]}}

    def _respond(self, body, fault):
        context, messages = min(self.longest, body.get("options", {}).get("num_ctx", 4096)), body["messages"]
        require(context <= self.fits_memory, "model requires more system memory (9 GiB) than is available (7 GiB)", 500)
        while tokens(messages) > context:
            require(body.get("truncate", True), "the prompt is longer than the context length currently available")
            messages = [messages[0], *messages[2:]]
        text, calls = self.scripted(body, [self._plain(each) for each in messages])
        functions = [call["function"] | {"arguments": json.loads(call["function"]["arguments"])} for call in calls]
        message = {"role": "assistant", "content": text, "thinking": "Hm."}
        message |= {"tool_calls": [{"function": each} for each in functions]} if calls else {}
        written = body["options"]["num_predict"] if fault == "length" else tokens(message)
        reply = {"model": body["model"], "message": message, "done": True, "prompt_eval_count": tokens(messages)}
        reply |= {"done_reason": "length" if fault in ("length", "full") else "stop", "eval_count": written}
        self.replies.append(reply)
        if not body.get("stream", True):
            return reply
        events = [{"message": {"role": "assistant", "content": piece}, "done": False} for piece in pieces(text)]
        events.append(reply | {"message": message | {"content": ""}})
        return self.streamed(events, fault, "{json}\n", "application/x-ndjson")

    def _plain(self, message):
        require(message["role"] != "tool" or message.get("tool_name"), "a tool message needs its tool_name")
        calls = message.get("tool_calls", ())
        require(not calls or message.get("thinking") == "Hm.", "the thinking was not sent back")
        require(all(isinstance(call["function"]["arguments"], dict) for call in calls), "cannot unmarshal string")
        plain = [call_of(c["id"], c["function"]["name"], json.dumps(c["function"]["arguments"])) for c in calls]
        return message | {"tool_calls": plain}


OWN_APIS = [Responses, Messages, OllamaChat]
