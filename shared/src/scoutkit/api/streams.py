"""Gathers a streamed chat reply into the shape of a plain one."""

from collections.abc import AsyncIterator, Callable

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, number_at, object_at, objects_at, parse_json, text_at


async def gather_stream(chunks: AsyncIterator[bytes], on_text: Callable[[str], None] | None) -> Json:
    """`on_text` gets the whole text so far, so a retry simply starts it over."""
    text, finish_reason, usage = "", "", None
    thoughts: list[str] = []
    calls: dict[object, Json] = {}
    async for event in _events(chunks):
        usage = at(event, "usage") or usage
        if error := at(event, "error") or at(event, "choices", 0, "error"):
            return {"error": error, "usage": usage}
        finish_reason = text_at(event, "choices", 0, "finish_reason") or finish_reason
        delta = object_at(event, "choices", 0, "delta")
        thoughts.append(text_at(delta, "reasoning_content"))
        for part in objects_at(delta, "tool_calls"):
            _add_part(calls.setdefault(number_at(part, "index") or 0, {}), part)
        if piece := content_text(delta):
            text += piece
            if on_text:
                on_text(text)
    if not finish_reason:
        raise ApiError("the reply broke off. Try again.", "transient")
    message = {"content": text, "reasoning_content": "".join(thoughts) or None, "tool_calls": list(calls.values())}
    return {"choices": [{"finish_reason": finish_reason, "message": message}], "usage": usage}


def content_text(message: Json) -> str:
    """Content is text, or a list of parts of which some are thinking."""
    parts = [part for part in objects_at(message, "content") if part.get("type", "text") in ("text", "output_text")]
    return text_at(message, "content") or "".join(text_at(part, "text") for part in parts)


def _add_part(call: Json, part: Json) -> None:
    name = text_at(call, "function", "name") or text_at(part, "function", "name")
    arguments = text_at(call, "function", "arguments") + text_at(part, "function", "arguments")
    call |= {key: value for key, value in part.items() if value}
    call["function"] = {"name": name, "arguments": arguments}


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[object]:
    # Split the bytes: str.splitlines would also split at separators that JSON strings may hold.
    pending = b""
    async for chunk in chunks:
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            yield _data(line)
    yield _data(pending)


def _data(line: bytes) -> object:
    return parse_json(line[5:].decode(errors="replace")) if line.startswith(b"data:") else None
