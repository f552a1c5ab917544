"""Reads pages on behalf of a run, so that a resumed run sees the same text."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace

from scoutkit.errors import ScoutkitError, UpstreamError
from scoutkit.loose_json import Json
from scoutkit.reading import Page, Reader
from scoutkit.records import from_record
from scoutkit.run import Run

log = logging.getLogger(__name__)

MAX_KEPT_CHARS = 2_000_000


async def read_page(
    reader: Reader, url: str, run: Run, *, obey_robots: bool, timeout_s: float | None = None, fresh: bool = False
) -> Page:
    return await recorded_page(
        url, lambda: reader.read(url, obey_robots=obey_robots, timeout_s=timeout_s, fresh=fresh), run
    )


async def recorded_page(url: str, load: Callable[[], Awaitable[Page]], run: Run) -> Page:
    async def read(_: Run) -> Json:
        try:
            page = await load()
        except ScoutkitError:
            raise
        except Exception:  # one odd page must not cost a whole run
            log.exception("reading %s hit an unexpected fault", url)
            raise UpstreamError(f"Reading {url} hit a fault in Scoutkit. Use another page.") from None
        if len(page.text) > MAX_KEPT_CHARS:
            notice = f"Only the first {MAX_KEPT_CHARS:,} of its {len(page.text):,} characters were read."
            page = replace(page, text=page.text[:MAX_KEPT_CHARS], notices=(*page.notices, notice), is_partial=True)
        return asdict(replace(page, anchors={}, bookmarks=[]))

    stored = await run.recorded_step(["read", url], read)
    return from_record(Page, stored, notices=tuple(stored["notices"]))
