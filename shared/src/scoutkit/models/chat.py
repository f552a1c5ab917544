"""One chat client for OpenRouter, DeepSeek, MiMo and any OpenAI-compatible server."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from scoutkit.api import vendors
from scoutkit.api.client import ApiClient, Call
from scoutkit.api.vendors import Vendor, current_model
from scoutkit.config import Settings
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at
from scoutkit.models.replies import ChatReply, read_reply
from scoutkit.run import Run

DEFAULT_MODEL = "minimax/minimax-m3"
HOW_TO_GET_A_MODEL = "Set OPENROUTER_API_KEY, DEEPSEEK_API_KEY, MIMO_API_KEY or LLM_BASE_URL"
_LIMIT_TOO_HIGH = re.compile(r"max_\w*tokens.{0,40}(too large|at most|exceed|less than|range)|fewer max_tokens")
_LOWEST_LIMIT = 1000


class ChatModel:
    def __init__(self, api: ApiClient, vendor: Vendor, model: str, variable: str = "LLM_MODEL") -> None:
        self.vendor = vendor
        own_ids = vendor.name in ("deepseek", "mimo")
        self.model, self.warnings = current_model(model, variable) if own_ids else (model, [])
        self._api = api
        # Their thinking is on by default, shares the output limit and can leave the answer empty.
        self._fixed: Json = {"thinking": {"type": "disabled"}} if own_ids else {}
        self._limit_field = "max_completion_tokens" if vendor.name == "mimo" else "max_tokens"
        self._streams = True

    async def chat(
        self,
        messages: Sequence[Json],
        run: Run,
        *,
        max_tokens: int,
        tools: Sequence[Json] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> ChatReply:
        """With `on_text` the reply is streamed, where the server can."""

        async def ask(step: Run) -> Json:
            limit = max_tokens
            while True:
                body = {"model": self.model, "messages": messages, self._limit_field: limit} | self._fixed
                if tools:
                    body["tools"] = tools
                if on_text and self._streams:
                    body |= {"stream": True, "stream_options": {"include_usage": True}}
                try:
                    call = Call(self.vendor, "/chat/completions", body, check=read_reply, on_text=on_text)
                    return await self._api.send(call, step)
                except ApiError as error:
                    if _LIMIT_TOO_HIGH.search(str(error)) and limit > _LOWEST_LIMIT:
                        limit //= 2
                    elif not self._adapt(body, error):
                        raise

        reply = await run.recorded_step(["chat", messages, max_tokens, bool(tools)], ask)
        return read_reply(reply, {call["id"] for message in messages for call in objects_at(message, "tool_calls")})

    def _adapt(self, refused: Json, error: ApiError) -> bool:
        """Learn from a refusal which form this server wants. True if the next request will differ."""
        if error.fault != "request":
            return False
        if "max_completion_tokens" in str(error) and "max_tokens" in refused:
            self._limit_field = "max_completion_tokens"
            return True
        if "stream" in str(error).replace("upstream", "") and "stream" in refused:
            self._streams = False
            return True
        return False


def prompt(system: str, user: str) -> list[Json]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def choose_model(settings: Settings, api: ApiClient) -> ChatModel | None:
    """The model that the settings name, or None. A vendor's key goes only to that vendor's address."""
    known = [
        (vendors.openrouter(settings), DEFAULT_MODEL, "LLM_MODEL"),
        (vendors.deepseek(settings), settings.deepseek_model, "DEEPSEEK_MODEL"),
        (vendors.mimo(settings), settings.mimo_model, "MIMO_MODEL"),
    ]
    if base := settings.llm_base_url.removesuffix("/chat/completions"):
        other = (Vendor("llm", base, "LLM_BASE_URL", 0, key_variable="LLM_API_KEY"), DEFAULT_MODEL, "LLM_MODEL")
        vendor, model, variable = next((each for each in known if _root(each[0].base_url) == _root(base)), other)
        if settings.llm_api_key:
            vendor = replace(vendor, key=settings.llm_api_key, key_variable="LLM_API_KEY")
    elif keyed := [each for each in known if each[0].key]:
        vendor, model, variable = keyed[0]
    else:
        return None
    # An OpenRouter id left in an old configuration means nothing to DeepSeek or MiMo.
    if settings.llm_model and not ("/" in settings.llm_model and vendor.name in ("deepseek", "mimo")):
        model, variable = settings.llm_model, "LLM_MODEL"
    # No other model waits behind this one, so a long Retry-After is worth sitting out.
    vendor = replace(vendor, timeout_s=settings.llm_timeout_s, patience_s=settings.llm_timeout_s)
    return ChatModel(api, vendor, model, variable)


def _root(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower(), parts.path.removesuffix("/v1")
