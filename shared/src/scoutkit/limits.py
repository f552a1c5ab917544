"""Bounds on what callers may ask, and the checks that refuse more."""

from scoutkit.errors import InputError

MAX_QUERY_CHARS = 10_000
MAX_CHECKED_CHARS = 1_000_000
MAX_BATCH_TOPICS = 20
MAX_TURNS = 100
MAX_RESULT_CHARS = 40_000


def checked_text(name: str, text: str, limit: int = MAX_QUERY_CHARS) -> str:
    """The text without the spaces around it. Blank or overlong text is refused."""
    text = text.strip()
    if not text:
        raise InputError(f"`{name}` is empty. Call again with some text.")
    if len(text) > limit:
        raise InputError(f"`{name}` has {len(text):,} characters; the limit is {limit:,}. Shorten or split it.")
    return text


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(high, value))
