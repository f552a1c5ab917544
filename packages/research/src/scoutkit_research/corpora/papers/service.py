"""What a catalogue of papers must do, and the pace at which it may be asked."""

import asyncio
import html
import re
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from datetime import date

from scoutkit.api.client import ApiClient, Call
from scoutkit.api.vendors import Quirk, Vendor
from scoutkit.config import NO_KEY, Settings
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit.text.language import FILLER
from scoutkit_research.corpora.corpus import Work
from scoutkit_search.query import Query

_TIMEOUT_S = 20
_LONGEST_WAIT_S = 15
_MOST_WORDS = 12


class Service(ABC):
    """One request at a time, `gap_s` apart. After a refusal for its rate it is left alone for `rest_s`."""

    name: str
    gap_s: float
    rest_s: float = 30
    quirks: tuple[Quirk, ...] = ()

    def __init__(self, settings: Settings, api: ApiClient) -> None:
        address, key = f"{self.name}_base_url", getattr(settings, f"{self.name}_api_key", NO_KEY)
        self.is_allowed = settings.search_keyless != "off" or address in settings.model_fields_set or bool(key)
        key_variable = f"{self.name}_api_key".upper() if key else ""
        self.vendor = Vendor(
            self.name, getattr(settings, address), address.upper(), _TIMEOUT_S, key, key_variable, quirks=self.quirks
        )
        self._api = api
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._free_at = 0.0

    @abstractmethod
    async def search(self, query: Query, today: date) -> list[Work]: ...

    async def look_up(self, doi: str) -> Work | None:
        return None

    async def get(
        self, path: str, params: dict[str, str] | None = None, *, is_json: bool = True, gap_s: float = 0
    ) -> Json:
        """Raises `ApiError`, at once if its turn is too far off: the other catalogues can answer meanwhile."""
        if (wait_s := self._free_at - time.monotonic() + self._waiting * self.gap_s) > _LONGEST_WAIT_S:
            raise ApiError(f"its rate limit allows no request for {wait_s:.0f} s.", "rate")
        self._waiting += 1
        try:
            async with self._turn:
                if (wait_s := self._free_at - time.monotonic()) > _LONGEST_WAIT_S:
                    raise ApiError(f"its rate limit allows no request for {wait_s:.0f} s.", "rate")
                await asyncio.sleep(wait_s)
                return await self._send(Call(self.vendor, path, params=params, is_json=is_json), gap_s or self.gap_s)
        finally:
            self._waiting -= 1

    async def get_if_known(self, path: str, params: dict[str, str] | None = None, *, gap_s: float = 0) -> Json | None:
        try:
            return await self.get(path, params, gap_s=gap_s)
        except ApiError as error:
            if error.status in (301, 404):
                return None
            raise

    async def _send(self, call: Call, gap_s: float) -> Json:
        try:
            # A retry would come sooner than the service allows.
            return await self._api.send(replace(call, retries=False), Run())
        except ApiError as error:
            if error.fault in ("rate", "credit"):
                gap_s = error.retry_after or self.rest_s
            raise
        finally:
            self._free_at = time.monotonic() + gap_s


def plain_words(query: Query) -> list[str]:
    """Without anything that a catalogue would take for an operator."""
    words = re.findall(r"\w+(?:[-.]\w+)*", query.text.lower())
    return ([word for word in words if word not in FILLER] or words)[:_MOST_WORDS]


def without_tags(text: str) -> str:
    """Titles and abstracts come with HTML or JATS tags. Raised and lowered text must not join its neighbour."""
    text = re.sub(r"<(?:jats:)?(?:sup|sub)>", lambda tag: "^" if "sup" in tag[0] else "_", text)
    text = re.sub(r"</(?:jats:)?(?:p|title|h\d|sec)>", " ", text)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>", "", text)).split())
