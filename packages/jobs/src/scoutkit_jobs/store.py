"""What a store of jobs must do, and the rules that both stores follow."""

import json
import zlib
from typing import Literal, Protocol

from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit_jobs.job import Job

KEEP_LISTED_S = 30 * 86_400
KEEP_UNLISTED_S = 3600
JOINABLE_S = 86_400


class StoreError(ScoutkitError):
    """The store cannot be used. Work goes on without it."""


class QueueFullError(ScoutkitError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"The queue is full: {limit} jobs are unfinished. Wait for some, cancel some with get_result, "
            "or raise SCOUTKIT_MAX_QUEUE."
        )


class Store(Protocol):
    async def add(self, job: Job, max_unfinished: int) -> Job:
        """The job, or its twin: one with the same request that is unfinished, or done but never handed over.

        With a `max_unfinished` of 0 there is no limit.
        """

    async def get(self, job_id: str) -> Job | None: ...

    async def recent(self, limit: int, owner: str = "") -> list[Job]: ...

    async def outlines(self, offset: int, limit: int) -> list[Job] | None:
        """Some listed jobs, newest first, without their progress and results. None past the end."""

    async def delete(self, job_id: str) -> None: ...

    async def claim(self, job_id: str) -> bool:
        """Become the only one to run the job, until `release` or death."""

    async def release(self, job_id: str) -> None: ...

    async def save_and_renew(self, job: Job, *, changed: bool) -> bool:
        """Renew the claim and, if `changed`, store the job's state. False if it was cancelled or taken over."""

    async def cancel(self, job_id: str) -> None: ...

    async def flag(self, job_id: str, name: Literal["listed", "delivered"]) -> None: ...

    async def recall(self, job_id: str, key: str) -> bytes | None: ...

    async def record(self, job_id: str, key: str, entry: bytes) -> None: ...

    async def attach(self, job_id: str, name: str, entry: bytes) -> None:
        """Unlike a step, an attachment stays for as long as the job does."""

    async def attachment(self, job_id: str, name: str) -> bytes | None: ...

    async def aclose(self) -> None: ...


def pack_entry(entry: Json) -> bytes:
    """Piece by piece, since a report holds all its pages and two whole copies of them would double the peak memory."""
    packer = zlib.compressobj(1)
    return b"".join(
        [*(packer.compress(each.encode()) for each in json.JSONEncoder().iterencode(entry)), packer.flush()]
    )


def unpack_entry(packed: bytes) -> Json | None:
    """None for a damaged entry, whose step is then done again."""
    try:
        entry: Json = json.loads(zlib.decompress(packed))
    except (zlib.error, ValueError, TypeError):
        return None
    return entry


def stored_text(raw: bytes) -> str:
    """Damaged text comes as none, which fails its own record and not a whole list."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return ""
