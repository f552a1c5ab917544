"""Pages in the cache, with what is needed to tell whether they are still good."""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scoutkit.cache import Cache
from scoutkit.config import Settings
from scoutkit.reading.page import Page
from scoutkit.records import from_record

# Part of every key. Raise it when a record can no longer be read; a new field with a default needs no new version.
RECORD_VERSION = 1
KEEP_STALE_S = 24 * 3600


@dataclass(frozen=True)
class StoredPage:
    page: Page
    checked_at: float
    max_age_s: float | None = None  # the site's own limit, if it gave one
    validators: dict[str, str] = field(default_factory=dict)


class PageCache:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._cache = cache
        self._ttl_s = settings.scoutkit_cache_ttl_s
        # Servers share the cache, and one must not be handed a page that only another's guard lets through.
        scope = [RECORD_VERSION, settings.mcp_fetch_allow_private, sorted(settings.allowed_private_hosts)]
        self._scope = json.dumps([*scope, "fake IP"] if settings.mcp_fetch_allow_fake_ip else scope)

    def is_fresh(self, stored: StoredPage) -> bool:
        limit = self._ttl_s if stored.max_age_s is None else min(self._ttl_s, stored.max_age_s)
        return 0 <= time.time() - stored.checked_at < limit

    async def load(self, url: str) -> StoredPage | None:
        raw = await self._cache.get(self._key("page", url)) if self._ttl_s else None
        if raw is None:
            return None
        try:
            record = json.loads(raw)
            stored = record | record["page"]  # Release 0.1.0 kept the anchors and links beside the page.
            page = from_record(Page, stored, notices=tuple(stored["notices"]), fetched_at=record["checked_at"])
            if "left_out" in stored:
                return from_record(StoredPage, record, page=page)
            # An older record is not revalidated, so that the next download brings what it lacks.
            page = replace(page, is_markdown=page.content_type not in ("text/plain", "application/json"))
            return from_record(StoredPage, record, page=page, validators={})
        except (ValueError, TypeError, KeyError, AttributeError):
            return None

    async def save(self, url: str, page: Page, headers: Mapping[str, str], previous: StoredPage | None = None) -> None:
        """`previous` is the copy that a 304 has just confirmed; the headers it omits stay as they were."""
        control = headers.get("cache-control", "").lower()
        if not self._ttl_s or "no-store" in control or headers.get("vary") == "*":
            return
        validators = (previous.validators if previous else {}) | {
            asked: headers[given]
            for given, asked in (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since"))
            if given in headers and headers[given].isascii()
        }
        max_age_s = previous.max_age_s if previous and not control else _max_age(control)
        fields = {"page": vars(page), "validators": validators}
        record = json.dumps(fields | {"checked_at": time.time(), "max_age_s": max_age_s}, ensure_ascii=False)
        await self._cache.set(self._key("page", url), record.encode(errors="replace"), self._ttl_s + KEEP_STALE_S)

    async def note_paging(self, url: str, text_hash: str) -> None:
        """Record which text the offsets handed out refer to. A hash is no copy, so `no-store` pages have one too."""
        if self._ttl_s:
            await self._cache.set(self._key("paging", url), text_hash.encode(), KEEP_STALE_S)

    async def paging_text_hash(self, url: str) -> str:
        raw = await self._cache.get(self._key("paging", url)) if self._ttl_s else None
        return raw.decode(errors="replace") if raw else ""

    def _key(self, kind: str, url: str) -> str:
        return f"{kind}:{hashlib.sha256(f'{self._scope}{url}'.encode()).hexdigest()}"


def _max_age(cache_control: str) -> float | None:
    if "no-cache" in cache_control:
        return 0
    match = re.search(r"(?<![\w-])max-age=\"?(\d{1,10})", cache_control)
    return int(match[1]) if match else None
