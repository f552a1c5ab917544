"""Reads a response body within the size limit, before and after inflating."""

import asyncio
import io
from contextlib import AsyncExitStack

import httpcore
import httpx

from scoutkit.errors import UpstreamError
from scoutkit.fetch.address import shown
from scoutkit.fetch.deadlines import Deadline
from scoutkit.fetch.inflate import GZIP_MAGIC, DamagedStreamError, inflate
from scoutkit.turns import Turns

MAX_DOWNLOAD_BYTES = 25_000_000
LARGE_BYTES = 2_000_000
MAX_LARGE_AT_ONCE = 3
_MAX_CODINGS = 3


class BodyReader:
    def __init__(self) -> None:
        # Only a few bodies may be large at one time. That bounds memory, and ordinary pages never wait.
        self._large = Turns(MAX_LARGE_AT_ONCE)

    async def read(
        self, url: str, response: httpcore.Response, headers: httpx.Headers, held: AsyncExitStack, deadline: Deadline
    ) -> tuple[bytes, bool]:
        """The inflated body, and whether all of it arrived. A large one keeps its turn until `held` closes."""
        declared = headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > MAX_DOWNLOAD_BYTES:
            raise _too_large(url)
        is_large = False

        async def append(buffer: io.BytesIO, piece: bytes) -> None:
            nonlocal is_large
            buffer.write(piece)
            if buffer.tell() > MAX_DOWNLOAD_BYTES:
                raise _too_large(url)
            if buffer.tell() > LARGE_BYTES and not is_large:
                is_large = True
                await held.enter_async_context(deadline.turn(self._large))

        buffer, complete = io.BytesIO(), True
        try:
            try:
                async for piece in response.aiter_stream():
                    await append(buffer, piece)
            except (httpcore.RemoteProtocolError, httpcore.ReadError):
                complete = False
            for coding in _codings(headers, buffer.getvalue()):
                packed, buffer = buffer.getvalue(), io.BytesIO()
                try:
                    for piece in inflate(packed, coding):
                        await append(buffer, piece)
                        await asyncio.sleep(0)
                except DamagedStreamError:
                    complete = False
            if not complete and not buffer.tell():
                raise UpstreamError(f"The answer from {shown(url)} was damaged or broke off. Try again.")
            return buffer.getvalue(), complete
        finally:
            buffer.close()  # an error's traceback would keep it alive


def _codings(headers: httpx.Headers, body: bytes) -> list[str]:
    """In the order to undo them. A gzip body that no header owns up to, such as sitemap.xml.gz, counts too."""
    declared: list[str] = headers.get("content-encoding", "").lower().replace(",", " ").split()[::-1]
    if body.startswith(GZIP_MAGIC) and "gzip" not in "".join(declared):
        return ["gzip"]
    return declared[:_MAX_CODINGS]


def _too_large(url: str) -> UpstreamError:
    return UpstreamError(
        f"{shown(url)} is larger than the limit of {MAX_DOWNLOAD_BYTES // 1_000_000} MB. Look for a smaller version."
    )
