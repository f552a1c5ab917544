"""What every dialect does. Outside a dialect, messages, tools and replies have the shape of Chat Completions."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from scoutkit.api.client import Call
from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at, text_at
from scoutkit.models.replies import NATIVE

OnText = Callable[[str], None]
_NOT_WANTED = re.compile(r"not (permitted|allowed|support)|unsupported|unknown|unrecogni[sz]ed|extra_forbidden", re.I)


@dataclass(frozen=True)
class Prompt:
    model: str
    messages: Sequence[Json]
    limit: int
    tools: Sequence[Json] = ()
    schema: Json | None = None
    on_text: OnText | None = None


class Dialect(ABC):
    """One server's API. An instance remembers what that server has refused."""

    name: ClassVar[str]
    path: ClassVar[str]
    known_at: ClassVar[str] = ""  # a pattern for the addresses at which it is the server's own API

    def __init__(self, vendor: Vendor) -> None:
        self.vendor = vendor
        self.left_out: set[str] = set()
        self.thinks_less = False  # set once thinking has used up a whole reply

    @abstractmethod
    def body(self, prompt: Prompt) -> Json: ...

    @abstractmethod
    async def gather(self, events: AsyncIterator[Json], on_text: OnText) -> Json:
        """A stream as the plain reply. `on_text` gets the whole text so far, so a retry simply starts it over."""

    @abstractmethod
    def completion(self, reply: Json, prompt: Prompt) -> Json:
        """The reply in the common shape."""

    @abstractmethod
    def learn(self, refused: Json, error: ApiError) -> None:
        """Change later requests as the refusal asks. Only the vendor's own words are read."""

    def is_absent(self, error: ApiError) -> bool:
        """Whether the server does not have this API at all, as opposed to the model."""
        return error.status in (404, 405) and not re.search("model|deployment", error.vendor_text, re.IGNORECASE)

    def listing(self) -> Call:
        return Call(self.vendor, "/models")

    def listed(self, reply: Json) -> list[str]:
        return [name for each in objects_at(reply, "data") if (name := text_at(each, "id").removeprefix("models/"))]

    def kept(self, fields: Json) -> Json:
        return {name: value for name, value in fields.items() if name not in self.left_out}

    def own_parts(self, message: Json, id_field: str, call_type: str) -> list[Json]:
        """A reply as it came from this dialect, or nothing if its tool calls had to be mended."""
        parts = objects_at(message, NATIVE, self.name)
        ids = [part.get(id_field) for part in parts if part.get("type") == call_type]
        return parts if ids == [call["id"] for call in objects_at(message, "tool_calls")] else []


def moved(vendor: Vendor, pattern: str, replacement: str) -> Vendor:
    """The vendor with the end of its address's path replaced. A query stays."""
    root, mark, query = vendor.base_url.partition("?")
    return replace(vendor, base_url=re.sub(f"(?:{pattern})$", replacement, root.rstrip("/"), count=1) + mark + query)


def unwanted(error: ApiError, fields: set[str]) -> set[str]:
    """Those of the fields that a refusal names, as whole words, and does not want."""
    return fields & set(re.findall(r"\w+", error.vendor_text)) if _NOT_WANTED.search(error.vendor_text) else set()


def as_completion(
    message: Json, finish_reason: str, *, sent: float, cached: float, written: float, cost: object
) -> Json:
    """`sent` counts all the input tokens, the `cached` ones too."""
    usage = {
        "prompt_tokens": int(sent),
        "completion_tokens": int(written),
        "total_tokens": int(sent + written),
        "prompt_tokens_details": {"cached_tokens": int(cached)},
    }
    return {
        "choices": [{"message": message, "finish_reason": finish_reason}],
        "usage": usage | ({"cost": cost} if cost else {}),
    }


def broke_off() -> ApiError:
    return ApiError("the reply broke off. Try again.", "transient")
