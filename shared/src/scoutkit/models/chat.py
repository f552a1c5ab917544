"""One chat client for every dialect. It asks again, in another form, when a server refuses a request."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from scoutkit.api.client import ApiClient, Call
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at
from scoutkit.models.dialects.dialect import Dialect, OnText, Prompt
from scoutkit.models.lengths import lower_limit, refuse_if_cut
from scoutkit.models.replies import ChatReply, as_recorded, read_reply
from scoutkit.run import Run

DEFAULT_MODEL = "minimax/minimax-m3"
HOW_TO_GET_A_MODEL = "Set OPENROUTER_API_KEY, DEEPSEEK_API_KEY, MIMO_API_KEY or LLM_BASE_URL"
ANSWER_TOKENS, FAST_ANSWER_TOKENS = 8192, 2048
_THINKING_FACTOR = 4
_LISTING_TIMEOUT_S = 8


@dataclass(frozen=True)
class Choice:
    """What the settings say of a model. With no `name`, the server's own list settles it."""

    name: str
    variable: str
    warnings: list[str] = field(default_factory=list)
    answer_tokens: int = ANSWER_TOKENS
    fast_answer_tokens: int = FAST_ANSWER_TOKENS


class ChatModel:
    """It speaks the first of `dialects`, until a refusal points to another or the server proves not to have it."""

    def __init__(self, api: ApiClient, dialects: Sequence[Dialect], choice: Choice) -> None:
        self.vendor, self.provider = dialects[0].vendor, dialects[0].vendor.name
        self.model, self.variable, self.warnings = choice.name or DEFAULT_MODEL, choice.variable, choice.warnings
        self._api = api
        self._dialects = list(dialects)
        self._choice = choice
        self._is_named = bool(choice.name)
        self._takes_schemas = True
        self._most_tokens: int | None = None
        self._least_tokens = 0  # for a model whose thinking counts against the limit

    @property
    def dialect(self) -> Dialect:
        return self._dialects[0]

    def answer_tokens(self, *, fast: bool = False) -> int:
        return self._choice.fast_answer_tokens if fast else self._choice.answer_tokens

    async def chat(
        self,
        messages: Sequence[Json],
        run: Run,
        *,
        max_tokens: int,
        tools: Sequence[Json] = (),
        schema: Json | None = None,
        on_text: OnText | None = None,
    ) -> ChatReply:
        async def ask(step: Run) -> Json:
            await self.settle_name()
            return await self._ask_in_shape(Prompt(self.model, messages, max_tokens, tools, schema, on_text), step)

        request = ["chat", [as_recorded(message) for message in messages], max_tokens, bool(tools)]
        used_ids = {call["id"] for message in messages for call in objects_at(message, "tool_calls")}
        return read_reply(await run.recorded_step(request, ask), used_ids, tools)

    async def listed_models(self) -> list[str]:
        """The ids that the server lists, at no cost. Raises `ApiError`."""
        dialect, call = self.dialect, self.dialect.listing()
        quick = replace(call, vendor=replace(call.vendor, timeout_s=_LISTING_TIMEOUT_S), retries=False)
        return dialect.listed(await self._api.send(quick, Run()))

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

    async def _ask_in_shape(self, prompt: Prompt, run: Run) -> Json:
        """Servers refuse a schema in words of every kind, so the test is whether they answer without it."""
        plain = replace(prompt, schema=None)
        if not prompt.schema or not self._takes_schemas:
            return await self._ask(plain, run)
        try:
            return await self._ask(prompt, run)
        except ApiError as error:
            if error.fault != "request" or not error.status or self.dialect.body(prompt) == self.dialect.body(plain):
                raise
        reply = await self._ask(plain, run)
        self._takes_schemas = False
        return reply

    async def _ask(self, wanted: Prompt, run: Run) -> Json:
        """No request that was refused is sent again unchanged."""
        ceiling, was_raised = None, False
        refused: list[Json] = []

        def next_request() -> tuple[Dialect, Prompt, Json]:
            limit = max(wanted.limit, self._least_tokens)
            prompt = replace(wanted, limit=min(limit, ceiling or self._most_tokens or limit))
            return self.dialect, prompt, self.dialect.body(prompt)

        while True:
            dialect, prompt, body = next_request()
            try:
                return await self._api.send(_call(dialect, prompt, body), run)
            except ApiError as error:
                if lower := lower_limit(prompt.limit, error):
                    ceiling = lower
                    # A limit that follows from this prompt's length or from today's credit is not the model's own.
                    self._most_tokens = lower if error.fault == "request" else self._most_tokens
                elif error.fault == "output_limit" and not was_raised:
                    was_raised, wanted = True, replace(wanted, limit=_THINKING_FACTOR * prompt.limit)
                    self._least_tokens = max(self._least_tokens, min(wanted.limit, ANSWER_TOKENS))
                    dialect.thinks_less = True
                elif error.fault == "request":
                    dialect.learn(body, error)
                    self._change_dialect(dialect, error)
                elif error.fault == "overflow":
                    self._least_tokens = 0
                refused.append(body)
                if next_request()[2] in refused:
                    raise

    def _change_dialect(self, refused: Dialect, error: ApiError) -> None:
        others = [each for each in self._dialects if each is not refused]
        if named := [each for each in others if f"v1{each.path}" in error.vendor_text]:
            self._dialects.sort(key=lambda each: each is not named[0])
        elif others and refused.is_absent(error):
            self._dialects = others


def prompt(system: str, user: str) -> list[Json]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def _call(dialect: Dialect, prompt: Prompt, body: Json) -> Call:
    def check(reply: Json) -> None:
        refuse_if_cut(prompt.messages, reply.get("usage") or {})
        read_reply(reply, tools=prompt.tools)

    return Call(
        dialect.vendor,
        dialect.path,
        body,
        check=check,
        gather=partial(dialect.gather, on_text=prompt.on_text or (lambda _: None)),
        translate=partial(dialect.completion, prompt=prompt),
    )
