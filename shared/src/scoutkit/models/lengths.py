"""What a server's words and counts say about the length of a prompt and of its reply."""

import json
import re
from collections.abc import Sequence

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, number_at
from scoutkit.models.replies import NATIVE, content_text, visible_text

_LOWEST_LIMIT = 256
_LIMIT_TOO_HIGH = re.compile(
    r"max_\w*tokens.{0,60}(too large|at most|exceed|less than|greater than|maximum allowed|range|范围)"
    r"|(fewer|range of) max_\w*tokens",
    re.IGNORECASE,
)
# Tokenizers spend at least one token on each of these: three Chinese or Japanese characters, a word, three digits.
_PIECE = re.compile(r"[\u3040-\u9fff]{1,3}|[^\W\d_\u3040-\u9fff]+|\d{1,3}")
_SHORTFALL = 0.8
_SHORTFALL_BETWEEN_TURNS = 0.9  # a gateway may send two turns to servers that count a little differently
_FEWEST_BELIEVED = 128  # some gateways report a made-up count, such as 1


def lower_limit(limit: int, error: ApiError) -> int | None:
    """The output limit to try next, if the vendor says that the refused one is too high."""
    said = error.vendor_text
    if not _LIMIT_TOO_HIGH.search(said) or limit < 2 * _LOWEST_LIMIT:
        return None
    stated = [number for number in map(int, re.findall(r"\b\d{3,7}\b", said)) if 2 * _LOWEST_LIMIT <= number < limit]
    if error.fault != "request" or not stated:
        return limit // 2
    # The length of the whole context must leave room for the prompt too.
    return max(stated) // 2 if "model_len" in said else max(stated)


def refuse_if_cut(messages: Sequence[Json], usage: Json) -> None:
    """Raises an overflow if the server counted far fewer tokens than any tokenizer makes of the messages."""
    counted = number_at(usage, "prompt_tokens") or 0
    # Some gateways leave cached tokens out of the count, and give them beside it.
    counted += sum(number_at(usage, f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation"))
    if (cached := number_at(usage, "prompt_tokens_details", "cached_tokens") or 0) > counted:
        counted += cached
    if counted < _FEWEST_BELIEVED:
        return
    fewest = max(_SHORTFALL * _pieces(messages), _SHORTFALL_BETWEEN_TURNS * _by_the_turn_before(messages))
    if counted < fewest:
        said = f"the server read only {counted:,.0f} tokens of a prompt of over {fewest:,.0f}. Use a larger context."
        raise ApiError(said, "overflow")


def _pieces(messages: Sequence[Json]) -> int:
    texts = (visible_text(content_text(each)) if each["role"] == "assistant" else each["content"] for each in messages)
    return sum(len(_PIECE.findall(text)) for text in texts)


def _by_the_turn_before(messages: Sequence[Json]) -> float:
    """A conversation only grows, except that a server may drop the model's own earlier thinking."""
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    if not replies:
        return 0
    may_be_dropped = sum(len(json.dumps(messages[index])) for index in replies[:-1]) / 2
    before = number_at(messages[replies[-1]], NATIVE, "prompt_tokens") or 0
    return before - may_be_dropped + _pieces(messages[replies[-1] + 1 :])
