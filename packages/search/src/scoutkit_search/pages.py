"""Reads pages on behalf of a run, so that a resumed run sees the same text."""

from dataclasses import asdict, replace

from scoutkit.fetch.page import Page
from scoutkit.fetch.reader import Reader
from scoutkit.lenient import Json
from scoutkit.run import Run

MAX_KEPT_CHARS = 400_000


async def read_page(reader: Reader, url: str, run: Run, *, obey_robots: bool, timeout_s: float | None = None) -> Page:
    async def read(_: Run) -> Json:
        page = await reader.read(url, obey_robots=obey_robots, timeout_s=timeout_s)
        return asdict(page) | {"text": page.text[:MAX_KEPT_CHARS]}

    stored = await run.once(["read", url], read)
    return replace(Page(**stored), notices=tuple(stored["notices"]))
