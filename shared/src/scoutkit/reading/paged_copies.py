"""The copies that callers are paging through, held in memory so that offsets stay true."""

import hashlib

from cachetools import LRUCache

from scoutkit.reading.page import Page, Reading

MAX_HELD_CHARS = 12_000_000
MAX_REMEMBERED = 5000


def text_hash(page: Page) -> str:
    return hashlib.sha256(page.text.encode(errors="replace")).hexdigest()


class HeldCopies:
    """The least recently used copy goes first; its hash stays, to tell later whether the page changed."""

    def __init__(self) -> None:
        self._pages: LRUCache[str, Reading] = LRUCache(
            MAX_HELD_CHARS, lambda each: min(len(each.page.text), MAX_HELD_CHARS)
        )
        self._hashes: LRUCache[str, str] = LRUCache(MAX_REMEMBERED)

    def get(self, url: str) -> Reading | None:
        return self._pages.get(url)

    def hash_of(self, url: str) -> str:
        return self._hashes.get(url, "")

    def hold(self, url: str, reading: Reading) -> None:
        self._pages[url], self._hashes[url] = reading, text_hash(reading.page)

    def release(self, url: str) -> None:
        self._pages.pop(url, None)
        self._hashes.pop(url, None)
