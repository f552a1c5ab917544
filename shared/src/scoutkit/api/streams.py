"""The JSON objects of a streamed reply, which comes as server-sent events or as one object a line."""

from collections.abc import AsyncIterator

from scoutkit.loose_json import Json, parse_json


def is_stream(content_type: str) -> bool:
    return "event-stream" in content_type or "ndjson" in content_type


async def events(chunks: AsyncIterator[bytes]) -> AsyncIterator[Json]:
    async for line in _lines(chunks):
        data = line.removeprefix(b"data:").strip()
        if data.startswith(b"{") and (event := parse_json(data.decode(errors="replace"))):
            yield event


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    # Split the bytes: str.splitlines would also split at separators that JSON strings may hold.
    pending = b""
    async for chunk in chunks:
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            yield line
    yield pending
