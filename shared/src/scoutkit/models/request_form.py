"""The form of request that one server accepts, learned from its refusals and remembered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json

_LOWEST_LIMIT = 256
_LIMIT_TOO_HIGH = re.compile(
    r"max_\w*tokens.{0,60}(too large|at most|exceed|less than|greater than|maximum allowed|range|范围)"
    r"|(fewer|range of) max_\w*tokens",
    re.IGNORECASE,
)
_NOT_WANTED = re.compile(r"not (permitted|allowed|support)|unsupported|unknown|unrecogni[sz]ed|extra_forbidden", re.I)
_ESSENTIAL = {"model", "messages", "tools", "role", "content", "tool_calls", "tool_call_id"}


@dataclass
class RequestForm:
    limit_field: str = "max_tokens"
    always: Json = field(default_factory=dict)
    with_tools: Json = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)  # of the request and of its messages
    must_stream: bool = False
    most_tokens: int | None = None
    least_tokens: int = 0  # for a model whose thinking counts against the limit

    def body(self, model: str, messages: Sequence[Json], limit: int, tools: Sequence[Json], *, stream: bool) -> Json:
        limit = max(limit, self.least_tokens)
        body = {
            "model": model,
            "messages": [self._kept(message) for message in messages],
            self.limit_field: min(limit, self.most_tokens or limit),
            **self.always,
        }
        if tools:
            body |= {"tools": tools, **self.with_tools}
        if (stream or self.must_stream) and "stream" not in self.left_out:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return self._kept(body)

    def learn(self, refused: Json, error: ApiError) -> None:
        """Only the vendor's own words are read. A field is named in them as a whole word."""
        said = error.vendor_text
        named = set(re.findall(r"\w+", said))
        optional = {name for part in (refused, *refused["messages"]) for name in part} - _ESSENTIAL
        unwanted = optional & named if _NOT_WANTED.search(said) else set()
        if "max_tokens" in refused and "max_completion_tokens" in named:
            self.limit_field = "max_completion_tokens"
        elif unwanted := unwanted - {"max_tokens", "max_completion_tokens"}:
            self.left_out |= unwanted
        elif "reasoning_effort" in named and "tools" in refused:
            self.with_tools["reasoning_effort"] = "none"
        elif "enable_thinking" in named:
            self.always["enable_thinking"] = False
        elif re.search(r"\bstream", said, re.IGNORECASE) and "stream" in refused:
            self.left_out.add("stream_options" if "stream_options" in named else "stream")
        elif re.search(r"\bstream", said, re.IGNORECASE):
            self.must_stream = True

    def _kept(self, fields: Json) -> Json:
        return {name: value for name, value in fields.items() if name not in self.left_out}


def limit_of(body: Json) -> int:
    return int(body.get("max_tokens") or body["max_completion_tokens"])


def lower_limit(refused: Json, error: ApiError) -> int | None:
    """The output limit to try next, if the vendor says that the refused one is too high."""
    limit, said = limit_of(refused), error.vendor_text
    if not _LIMIT_TOO_HIGH.search(said) or limit < 2 * _LOWEST_LIMIT:
        return None
    stated = [number for number in map(int, re.findall(r"\b\d{3,7}\b", said)) if 2 * _LOWEST_LIMIT <= number < limit]
    if error.fault != "request" or not stated:
        return limit // 2
    # The length of the whole context must leave room for the prompt too.
    return max(stated) // 2 if "model_len" in said else max(stated)
