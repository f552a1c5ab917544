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
from scoutkit.loose_json import Json, objects_at, text_at
from scoutkit.models.replies import ChatReply, as_recorded, read_reply
from scoutkit.models.request_form import RequestForm, limit_of, lower_limit
from scoutkit.run import Run

DEFAULT_MODEL = "minimax/minimax-m3"
HOW_TO_GET_A_MODEL = "Set OPENROUTER_API_KEY, DEEPSEEK_API_KEY, MIMO_API_KEY or LLM_BASE_URL"
_ANSWER_TOKENS, _FAST_ANSWER_TOKENS = 8192, 2048
_THINKING_FACTOR = 4
_LISTING_TIMEOUT_S = 8


class ChatModel:
    """With no `model`, the server's own list settles it."""

    def __init__(
        self, settings: Settings, api: ApiClient, vendor: Vendor, model: str, variable: str = "LLM_MODEL"
    ) -> None:
        self.vendor, self.provider, self.variable = vendor, vendor.name, variable
        own_ids = vendor.name in ("deepseek", "mimo")
        self.model, self.warnings = current_model(model, variable) if own_ids else (model or DEFAULT_MODEL, [])
        self._is_named = bool(model)
        self._settings = settings
        self._api = api
        self._form = RequestForm(
            "max_completion_tokens" if vendor.name == "mimo" else "max_tokens",
            # Their thinking is on by default, shares the output limit and can leave the answer empty.
            always={"thinking": {"type": "disabled"}} if own_ids else {},
        )

    def answer_tokens(self, *, fast: bool = False) -> int:
        if self.provider == "deepseek":
            return self._settings.deepseek_max_output_fast if fast else self._settings.deepseek_max_output
        return _FAST_ANSWER_TOKENS if fast else _ANSWER_TOKENS

    async def chat(
        self,
        messages: Sequence[Json],
        run: Run,
        *,
        max_tokens: int,
        tools: Sequence[Json] = (),
        on_text: Callable[[str], None] | None = None,
    ) -> ChatReply:
        request = ["chat", [as_recorded(message) for message in messages], max_tokens, bool(tools)]
        reply = await run.recorded_step(request, lambda step: self._ask(messages, step, max_tokens, tools, on_text))
        used_ids = {call["id"] for message in messages for call in objects_at(message, "tool_calls")}
        return read_reply(reply, used_ids, tools)

    async def listed_models(self) -> list[str]:
        """The ids that the server lists, at no cost. Raises `ApiError`."""
        vendor, key = replace(self.vendor, timeout_s=_LISTING_TIMEOUT_S), self.vendor.key.get_secret_value()
        if key.startswith("sk-ant-"):  # at Anthropic this path belongs to its own API
            vendor = replace(vendor, key_header="x-api-key", headers=(("anthropic-version", "2023-06-01"),))
        reply = await self._api.send(Call(vendor, "/models", retries=False), Run())
        return [name for each in objects_at(reply, "data") if (name := text_at(each, "id").removeprefix("models/"))]

    async def settle_name(self) -> None:
        """Take the server's only model if none was named. Raises `ApiError` if it has several to choose from."""
        if self._is_named:
            return
        try:
            listed = await self.listed_models()
        except ApiError as error:
            self._is_named = error.fault == "request"  # it has no list, and may well ignore the name
            return
        if len(listed) > 1 and DEFAULT_MODEL not in listed:
            raise ApiError(f"no model is chosen. Set LLM_MODEL to one such as: {', '.join(listed[:8])}.", "request")
        self.model, self._is_named = listed[0] if len(listed) == 1 else DEFAULT_MODEL, True

    async def _ask(
        self,
        messages: Sequence[Json],
        run: Run,
        limit: int,
        tools: Sequence[Json],
        on_text: Callable[[str], None] | None,
    ) -> Json:
        """No request that was refused is sent again unchanged."""
        await self.settle_name()
        form, ceiling, was_raised = self._form, None, False

        def build() -> Json:
            shaped = replace(form, most_tokens=ceiling) if ceiling else form
            return shaped.body(self.model, messages, limit, tools, stream=on_text is not None)

        def check(reply: Json) -> None:
            read_reply(reply, tools=tools)

        while True:
            body = build()
            try:
                return await self._api.send(Call(self.vendor, "/chat/completions", body, None, check, on_text), run)
            except ApiError as error:
                if lower := lower_limit(body, error):
                    ceiling = lower
                    # A limit that follows from this prompt's length or from today's credit is not the model's own.
                    form.most_tokens = lower if error.fault == "request" else form.most_tokens
                elif error.fault == "output_limit" and not was_raised:
                    was_raised, limit = True, _THINKING_FACTOR * limit_of(body)
                    self._make_room_for_thinking(limit)
                elif error.fault == "request":
                    form.learn(body, error)
                elif error.fault == "overflow":
                    form.least_tokens = 0
                if build() == body:
                    raise

    def _make_room_for_thinking(self, limit: int) -> None:
        self._form.least_tokens = max(self._form.least_tokens, min(limit, _ANSWER_TOKENS))
        if self.provider == "openrouter":
            # Sent from the start, this would switch thinking on in models that can do without.
            self._form.always["reasoning"] = {"effort": "low"}


def prompt(system: str, user: str) -> list[Json]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def choose_model(settings: Settings, api: ApiClient, *, fast: bool = False) -> ChatModel | None:
    """The model that the settings name, or None. A vendor's key goes only to that vendor's address.

    With `fast` it is `LLM_FAST_MODEL` on the same server, where that is set.
    """
    known = [
        (vendors.openrouter(settings), DEFAULT_MODEL, "LLM_MODEL"),
        (vendors.deepseek(settings), settings.deepseek_model, "DEEPSEEK_MODEL"),
        (vendors.mimo(settings), settings.mimo_model, "MIMO_MODEL"),
    ]
    if base := re.sub(r"/chat/completions/?(?=\?|$)", "", settings.llm_base_url):
        same = (each for each in known if _root(each[0].base_url) == _root(base))
        vendor, model, variable = next(same, None) or _other_server(base)
        if settings.llm_api_key:
            vendor = replace(vendor, key=settings.llm_api_key, key_variable="LLM_API_KEY")
    elif keyed := [each for each in known if each[0].key]:
        vendor, model, variable = keyed[0]
    else:
        return None
    fast_model = settings.llm_fast_model if fast else ""
    for name, chosen in (("LLM_MODEL", settings.llm_model), ("LLM_FAST_MODEL", fast_model)):
        # An OpenRouter id left in an old configuration means nothing to DeepSeek or MiMo.
        if chosen and not ("/" in chosen and vendor.name in ("deepseek", "mimo")):
            model, variable = chosen, name
    # No other model waits behind this one, so a long Retry-After is worth sitting out.
    vendor = replace(vendor, timeout_s=settings.llm_timeout_s, patience_s=settings.llm_timeout_s)
    return ChatModel(settings, api, vendor, model, variable)


def _other_server(base: str) -> tuple[Vendor, str, str]:
    """The address that Azure's portal shows names the model, and takes its key in a header of its own."""
    deployment = re.search(r"/openai/deployments/([^/?]+)", base)
    vendor = Vendor("llm", base, "LLM_BASE_URL", 0, key_variable="LLM_API_KEY")
    if deployment:
        return replace(vendor, key_header="api-key"), deployment[1], "LLM_MODEL"
    return vendor, "", "LLM_MODEL"


def _root(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower(), parts.path.removesuffix("/v1")
