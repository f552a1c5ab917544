"""The copies that callers are paging through, held in memory so that offsets stay true."""

import hashlib
from collections import OrderedDict

from scoutkit.fetch.page import Page

MAX_HELD_CHARS = 12_000_000
MAX_REMEMBERED = 5000


def digest_of(page: Page) -> str:
    return hashlib.sha256(page.text.encode(errors="replace")).hexdigest()


class HeldCopies:
    """The least recently used copy goes first; its digest stays, to tell later whether the page changed."""

    def __init__(self) -> None:
        self._pages: OrderedDict[str, Page] = OrderedDict()
        self._digests: OrderedDict[str, str] = OrderedDict()
        self._chars = 0

    def get(self, url: str) -> Page | None:
        if url in self._pages:
            self._pages.move_to_end(url)
        return self._pages.get(url)

    def digest(self, url: str) -> str:
        return self._digests.get(url, "")

    def hold(self, url: str, page: Page) -> None:
        self.release(url)
        self._pages[url], self._digests[url] = page, digest_of(page)
        self._chars += len(page.text)
        while self._chars > MAX_HELD_CHARS and len(self._pages) > 1:
            self._chars -= len(self._pages.popitem(last=False)[1].text)
        if len(self._digests) > MAX_REMEMBERED:
            self.release(next(iter(self._digests)))

    def release(self, url: str) -> None:
        self._digests.pop(url, None)
        if page := self._pages.pop(url, None):
            self._chars -= len(page.text)
