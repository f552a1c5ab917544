"""What all the stand-ins share: the key, routing, and failing on demand."""

import json
import threading
from collections import deque

from tests.support.loopback import RESET, Loopback, Reply


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


def require(condition, message, status=400):
    if not condition:
        raise Refusal(status, message)


def is_whole_number(value, low, high):
    return type(value) is int and low <= value <= high


class StandIn(Loopback):
    """`fail(503, "reset")` spoils the next two requests. A fault is a status, a `Reply`, one of the words in `_spoil`,
    or a word that the route itself acts on. `always` spoils them all; `chaos()` may pick a fault for each."""

    name = key = base_path = ""

    def __init__(self, library, model):
        super().__init__()
        self.library, self.model = library, model
        self.latency_s = 0
        self.stall_s = 30
        self.always = None
        self.chaos = lambda: None
        self.refusals = []
        self.most_at_once = self._at_once = 0
        self._faults = deque()
        self._lock = threading.Lock()

    def fail(self, *faults):
        self._faults.extend(faults)

    def bodies(self, path_end=""):
        return [request.json for request in self.requests if request.body and request.path.endswith(path_end)]

    def handle(self, request):
        with self._lock:
            fault = self._faults.popleft() if self._faults else self.always or self.chaos()
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            self.pause(self.latency_s)
            return self._spoil(fault) or self._route(request, fault)
        finally:
            with self._lock:
                self._at_once -= 1

    def is_authorised(self, request):
        return request.headers.get("Authorization") == f"Bearer {self.key}"

    def _route(self, request, fault):
        try:
            route = self.routes().get(f"{request.method} {request.path}")
            require(route, "Not Found", 404)
            require(
                self.is_authorised(request),
                f"Invalid key ending in {request.headers.get('Authorization', '')[-4:]}",
                401,
            )
            require(
                request.method == "GET" or request.headers.get_content_type() == "application/json", "Not JSON", 415
            )
            reply = route(request.json if request.body else request.query, fault)
        except Refusal as refusal:
            self.refusals.append(refusal.message)
            return Reply(self.error_body(refusal.status, refusal.message), refusal.status)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _spoil(self, fault):
        if isinstance(fault, int):
            return Reply(self.error_body(fault, "Told to fail"), fault)
        if fault == "stall":
            self.pause(self.stall_s)
        if fault == "keep_alive":
            return Reply(self._blank_lines(), headers={"Content-Type": "application/json"})
        if isinstance(fault, Reply):
            return fault
        return {
            "reset": RESET,
            "stall": RESET,
            "blank": Reply(b"\n\n \n"),
            "junk": Reply("<html><h1>Gateway</h1>"),
            "gateway": Reply("<html><h1>Bad Gateway</h1>", 502),
            "error_in_200": Reply(self.error_body(502, "Upstream closed")),
        }.get(fault)

    def _blank_lines(self):
        while True:
            yield b"\n"
            self.pause(0.05)


def check_chat(body, roles=("system", "user", "assistant", "tool")):
    """The rules of OpenAI's chat format."""
    require(body.get("messages"), "messages is required")
    unanswered = set()
    for message in body["messages"]:
        require(message.get("role") in roles, "unknown role")
        if message["role"] == "tool":
            require(message.get("tool_call_id") in unanswered, "a tool message must answer a call")
            unanswered.remove(message["tool_call_id"])
            continue
        require(not unanswered, "tool_calls must be followed by a tool message for each id")
        require(isinstance(message.get("content"), str) or message.get("tool_calls"), "content is required")
        for call in message.get("tool_calls") or ():
            unanswered.add(call["id"])
            try:
                json.loads(call["function"]["arguments"])
            except (TypeError, ValueError):
                raise Refusal(500, "Failed to parse tool call arguments as JSON") from None
    require(not unanswered, "tool_calls must be followed by a tool message for each id")


def completion(body, message, fault=None, **usage):
    """A chat reply, streamed if that was asked for."""
    message = {"role": "assistant", "content": None} | message
    finish_reason = message.pop("finish_reason", "tool_calls" if message.get("tool_calls") else "stop")
    if fault == "empty":
        message["content"] = "  "
    if fault in ("length", "content_filter", "insufficient_system_resource"):
        finish_reason = fault
    counts = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": len(json.dumps(message)) // 4}
    usage = counts | {"total_tokens": sum(counts.values())} | usage
    if not body.get("stream"):
        choice = {"index": 0, "finish_reason": finish_reason, "message": message}
        return {"id": "c1", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}
    events = [{"choices": [{"index": 0, "delta": delta}]} for delta in _deltas(message)]
    ending = [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}, {"choices": [], "usage": usage}]
    lines = [
        ": keep-alive",
        *(f"data: {json.dumps(event, ensure_ascii=False)}" for event in events + ending),
        "data: [DONE]",
    ]
    lines = lines[:2] if fault == "cut_stream" else lines
    return Reply((f"{line}\n\n".encode() for line in lines), headers={"Content-Type": "text/event-stream"})


def _deltas(message):
    content = message["content"] or ""
    for at in range(0, len(content), step := 1 if isinstance(content, list) else 40):
        yield {"content": content[at : at + step]}
    for index, call in enumerate(message.get("tool_calls") or ()):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        yield {"tool_calls": [call | {"index": index, "function": {"name": name, "arguments": arguments[:9]}}]}
        yield {"tool_calls": [{"index": index, "id": "", "function": {"arguments": arguments[9:]}}]}


def last_user_text(body):
    return next(message["content"] for message in reversed(body["messages"]) if message["role"] == "user")
