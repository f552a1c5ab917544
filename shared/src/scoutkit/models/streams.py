"""Gathers a streamed chat reply into the shape of a plain one."""

from collections.abc import AsyncIterator, Callable

from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, at, parse_json, text_at


async def gather_stream(chunks: AsyncIterator[bytes], on_text: Callable[[str], None] | None) -> Json:
    """`on_text` gets the whole text so far, so a retry simply starts it over."""
    text, finish_reason, usage = "", "", None
    async for event in _events(chunks):
        usage = at(event, "usage") or usage
        if error := at(event, "error") or at(event, "choices", 0, "error"):
            return {"error": error, "usage": usage}
        finish_reason = text_at(event, "choices", 0, "finish_reason") or finish_reason
        if piece := text_at(event, "choices", 0, "delta", "content"):
            text += piece
            if on_text:
                on_text(text)
    if not finish_reason:
        raise ApiError("the reply broke off. Try again.", "transient")
    return {"choices": [{"finish_reason": finish_reason, "message": {"content": text}}], "usage": usage}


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
