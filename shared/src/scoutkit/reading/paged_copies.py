"""The copies that callers are paging through, held in memory so that offsets stay true."""

import hashlib
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from scoutkit.reading.locators import Locator, WebUrl, key_of
from scoutkit.reading.page import Page
from scoutkit.reading.web_pages import WebPages

MAX_HELD_CHARS = 12_000_000
MAX_REMEMBERED = 5000
CHANGED = "The page has changed since the earlier part was read, and that copy is gone. Read again from start=0."
_UNKNOWN = "No earlier copy of this page is held, so it was read afresh. If it has changed, offsets have moved."


class HeldCopies:
    """The least recently used copy goes first; its hash stays, to tell later whether the page changed."""

    def __init__(self, web: WebPages) -> None:
        self._web = web
        self._pages: LRUCache[str, Page] = LRUCache(MAX_HELD_CHARS, lambda page: min(len(page.text), MAX_HELD_CHARS))
        self._hashes: LRUCache[str, str] = LRUCache(MAX_REMEMBERED)

    async def resume(self, locator: Locator, load: Callable[[], Awaitable[Page]]) -> tuple[Page, str]:
        """The copy that earlier offsets refer to, however old; failing that, a new one and a warning."""
        key = key_of(locator)
        held, known = self._pages.get(key), self._hashes.get(key, "")
        if not isinstance(locator, WebUrl):
            current = await load()  # It fails if the file is no longer there.
            return held if held and not held.needs_more_time else current, ""
        if not held:
            known = known or await self._web.cache.paging_text_hash(key)
            stored = await self._web.cache.load(key)
            held = stored.page if stored and _text_hash(stored.page) == known else None
        if held and not held.needs_more_time:
            self._web.cache_hits += 1
            return held, ""
        page = await load()
        return page, "" if held or _text_hash(page) == known else CHANGED if known else _UNKNOWN

    async def hold(self, locator: Locator, page: Page) -> None:
        if self._pages.get(key := key_of(locator)) is not page:
            self._pages[key], self._hashes[key] = page, _text_hash(page)
            if isinstance(locator, WebUrl):
                await self._web.cache.note_paging(key, self._hashes[key])

    def release(self, locator: Locator) -> None:
        self._pages.pop(key_of(locator), None)
        self._hashes.pop(key_of(locator), None)


def _text_hash(page: Page) -> str:
    return hashlib.sha256(page.text.encode(errors="replace")).hexdigest()
