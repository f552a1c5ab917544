"""Servers that call themselves OpenAI-compatible, each as strict as its vendor documents or its users report."""

import json
import re

from tests.standins.base import StandIn, check_chat, completion, require

_COMMON_FIELDS = {"model", "messages", "tools", "tool_choice", "stream", "stream_options", "temperature", "max_tokens"}
_COMMON_FIELDS |= {"response_format"}


class Dialect(StandIn):
    """`check` refuses a request, and `dress` gives the scripted model's message this vendor's form."""

    name, key, base_path, model_id = "llm", "sk-dialect-0123456789", "/v1", ""
    no_credit = None  # the status and words of an empty account

    def env(self):
        return {"LLM_BASE_URL": self.url + self.base_path, "LLM_API_KEY": self.key, "LLM_MODEL": self.model_id}

    def error_body(self, status, message):
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}

    def routes(self):
        return {f"POST {self.base_path}/chat/completions": self._chat, f"GET {self.base_path}/models": self.models}

    def models(self, *_):
        return {"object": "list", "data": [{"id": self.model_id}, {"id": "another-model"}]}

    def check(self, body):
        pass

    def dress(self, message, body):
        return message

    def _chat(self, body, fault):
        if fault == "no_credit":
            require(False, self.no_credit[1], self.no_credit[0])
        require(body.get("model") == self.model_id, f"The model `{body.get('model')}` does not exist.", 404)
        self.check(body)
        check_chat(body | {"messages": [_with_plain_content(message) for message in body["messages"]]})
        return completion(body, self.dress(self.model.reply(body), body), fault)


def _with_plain_content(message):
    return message | {"content": ""} if isinstance(message.get("content"), list) else message


def _turns_with_calls(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def _functions(message):
    return [(c["function"]["name"], json.loads(c["function"]["arguments"])) for c in message.get("tool_calls", ())]


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


class OpenAI(Dialect):
    model_id = "gpt-5.6"
    no_credit = 429, "You exceeded your current quota, please check your plan and billing details."

    def error_body(self, status, message):
        body = super().error_body(status, message)
        return {"error": body["error"] | {"code": "insufficient_quota"}} if "quota" in message else body

    def check(self, body):
        unknown = body.keys() - _COMMON_FIELDS - {"max_completion_tokens", "reasoning_effort"}
        require(not unknown, f"Unknown parameter: {unknown}.")
        require(
            "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
        )
        require(
            "tools" not in body or body.get("reasoning_effort") == "none",
            f"Function tools with reasoning_effort are not supported for {self.model_id} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        )

    def dress(self, message, body):
        return message | {"refusal": None, "annotations": []}


class Azure(OpenAI):
    """At the address that the portal shows, with no model named in the settings."""

    model_id, base_path = "research-gpt", "/openai/deployments/research-gpt"

    def env(self):
        address = f"{self.url}{self.base_path}/chat/completions?api-version=2025-01-01-preview"
        return {"LLM_BASE_URL": address, "LLM_API_KEY": self.key}

    def is_authorised(self, request):
        require(request.query.get("api-version") == "2025-01-01-preview", "Resource not found", 404)
        return request.headers.get("api-key") == self.key

    def models(self, *_):
        require(False, "Resource not found", 404)


class Gemini(Dialect):
    model_id, base_path = "gemini-3.6-flash", "/v1beta/openai"

    def error_body(self, status, message):
        return [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]

    def is_authorised(self, request):
        require(super().is_authorised(request), "API key not valid. Please pass a valid API key.")
        return True

    def models(self, *_):
        return {"object": "list", "data": [{"id": f"models/{self.model_id}"}, {"id": "models/another"}]}

    def check(self, body):
        unknown = body.keys() - _COMMON_FIELDS - {"reasoning_effort"}
        require(not unknown, f"Invalid JSON payload received. Unknown name {unknown}: Cannot find field.")
        for first, *_ in (turn["tool_calls"] for turn in _turns_with_calls(body)):
            require(
                first.get("extra_content") == self._signature(first),
                "Function call is missing a thought_signature in functionCall parts.",
            )

    def dress(self, message, body):
        for first in message.get("tool_calls", [])[:1]:
            first["extra_content"] = self._signature(first)
        return message

    def _signature(self, call):
        return {"google": {"thought_signature": call["id"].encode().hex()}}


class Anthropic(Dialect):
    model_id, key = "claude-sonnet-4-5", "sk-ant-api03-0123456789"
    no_credit = 400, "Your credit balance is too low to access the Anthropic API."

    def is_authorised(self, request):
        if request.path.endswith("/models"):
            require(request.headers.get("anthropic-version"), "anthropic-version: header is required")
            return request.headers.get("x-api-key") == self.key
        return super().is_authorised(request)

    def check(self, body):
        limit = body["max_tokens"]
        require(limit <= 8192, f"max_tokens: {limit} > 8192, which is the maximum allowed number of output tokens")
        require("tools" in body or not _turns_with_calls(body), "`tools` must be given with tool_use blocks")


class Mistral(Dialect):
    model_id = "magistral-medium-latest"
    _THINKING = ({"type": "thinking", "thinking": [{"type": "text", "text": "Let me think."}]},)

    def error_body(self, status, message):
        if status == 422:
            fault = {"type": "extra_forbidden", "loc": ["body", message], "msg": "Extra inputs are not permitted"}
            message = {"detail": [fault]}
        return {"object": "error", "message": message, "type": "invalid_request_error", "param": None, "code": None}

    def check(self, body):
        in_messages = {name for message in body["messages"] for name in message}
        unknown = body.keys() - (_COMMON_FIELDS - {"stream_options"})
        unknown |= in_messages - {"role", "content", "tool_calls", "tool_call_id", "name", "prefix"}
        require(not unknown, min(unknown, default=""), 422)
        roles = " ".join(message["role"] for message in body["messages"])
        require("tool user" not in roles, "Unexpected role 'user' after role 'tool'")
        require(not roles.endswith("assistant"), "Expected last role User or Tool")
        for turn in _turns_with_calls(body):
            require(turn["content"][:1] == [*self._THINKING], "the thinking must be passed back")
            ids = [call["id"] for call in turn["tool_calls"]]
            require(all(re.fullmatch(r"[a-zA-Z0-9]{9}", each) for each in ids), "Tool call id must have a length of 9")

    def dress(self, message, body):
        for call in message.get("tool_calls", ()):
            call |= {"id": call["id"].replace("_", "x").rjust(9, "A")[-9:], "index": 0}
        text = [{"type": "text", "text": message["content"]}] if message.get("content") else []
        return message | {"content": [*self._THINKING, *text], "prefix": False}


class VLLM(Dialect):
    """Serves one Qwen model with the wrong tool parser, so that calls stay in the text. No model is named."""

    model_id, longest = "Qwen/Qwen3.5-9B", 12_000

    def env(self):
        return {"LLM_BASE_URL": self.url + self.base_path, "LLM_API_KEY": self.key}

    def models(self, *_):
        return {"object": "list", "data": [{"id": self.model_id, "max_model_len": self.longest}]}

    def check(self, body):
        limit, prompt = body["max_tokens"], len(json.dumps(body)) // 4
        require(limit <= self.longest, f"max_tokens={limit} cannot be greater than max_model_len={self.longest}.")
        require(
            limit + prompt <= self.longest,
            f"This model's maximum context length is {self.longest} tokens. However, you requested {limit} output "
            f"tokens and your prompt contains {prompt} input tokens.",
        )

    def dress(self, message, body):
        blocks = [
            f"<tool_call>\n<function={name}>\n"
            + "".join(f"<parameter={key}>\n{_as_text(value)}\n</parameter>\n" for key, value in arguments.items())
            + "</function>\n</tool_call>"
            for name, arguments in _functions(message)
        ]
        return {"content": "Hm.\n</think>\n\n" + ("\n".join(blocks) or message["content"]), "tool_calls": []}


class Ollama(Dialect):
    """Its model thinks for 3,000 tokens, which count against the limit."""

    model_id = "qwen3:8b"

    def env(self):
        return {"LLM_BASE_URL": self.url + self.base_path, "LLM_MODEL": self.model_id}

    def is_authorised(self, request):
        return True

    def dress(self, message, body):
        starved = {"content": "", "finish_reason": "length"}
        return (starved if body["max_tokens"] <= 3000 else message) | {"reasoning": "Hm."}


class Qwen(Dialect):
    """Alibaba's Model Studio."""

    model_id, base_path = "qwen3-32b", "/compatible-mode/v1"
    no_credit = 400, "Arrearage: Access denied, please make sure your account is in good standing."

    def check(self, body):
        require(body["max_tokens"] <= 8192, "Range of max_tokens should be [1, 8192]")
        require(
            body.get("stream") or body.get("enable_thinking") is False,
            "parameter.enable_thinking must be set to false for non-streaming calls",
        )


class QwenStreamingOnly(Qwen):
    model_id = "qwq-plus"

    def check(self, body):
        require(body.get("stream"), "This model only support stream mode, please enable the stream parameter.")
        super().check(body)


class GLM(Dialect):
    """Its first turn's calls come as markup in the text."""

    model_id, base_path = "glm-5", "/api/paas/v4"
    no_credit = 429, "余额不足或无可用资源包,请充值。"

    def error_body(self, status, message):
        return {"error": {"code": "1113" if status == 429 else "1210", "message": message}}

    def check(self, body):
        require(body.get("tool_choice", "auto") == "auto", "tool_choice only supports auto")
        kept = [turn.get("reasoning_content") for turn in _turns_with_calls(body)]
        require(all(each == "Hm." for each in kept), "reasoning_content must be passed back unchanged")

    def dress(self, message, body):
        if message.get("tool_calls") and not _turns_with_calls(body):
            blocks = [
                f"<tool_call>{name}"
                + "".join(f"<arg_key>{k}</arg_key><arg_value>{_as_text(v)}</arg_value>" for k, v in arguments.items())
                + "</tool_call>"
                for name, arguments in _functions(message)
            ]
            message = {"content": "".join(blocks)}
        return message | {"reasoning_content": "Hm."}


DIALECTS = [OpenAI, Azure, Gemini, Anthropic, Mistral, VLLM, Ollama, Qwen, QwenStreamingOnly, GLM]
