"""What a catalogue of papers must do, and the pace at which it may be asked."""

import asyncio
import html
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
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
_SPENT_BUDGET_REST_S = 600
_TRIES = 3
_MOST_WORDS = 12


class Service(ABC):
    """One request at a time, a gap apart. After a refusal for its rate it is left alone for `rest_s`."""

    name: str
    gap_s: float
    look_up_gap_s: float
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
        self._waiting_s = 0.0
        self._free_at = self._searches_free_at = 0.0

    @abstractmethod
    async def search(self, query: Query, today: date) -> list[Work]: ...

    async def look_up(self, doi: str) -> Work | None:
        return None

    async def get(
        self,
        path: str,
        params: dict[str, str] | None = None,
        *,
        is_json: bool = True,
        is_look_up: bool = False,
        check: Callable[[Json], None] | None = None,
    ) -> Json:
        """Raises `ApiError`, at once if its turn is too far off: the other catalogues can answer meanwhile."""
        # The client's own retry would come sooner than the service allows.
        call = Call(self.vendor, path, params=params, check=check, retries=False, is_json=is_json)
        for _ in range(_TRIES - 1):
            try:
                return await self._send_in_turn(call, is_look_up)
            except ApiError as error:
                if error.fault not in ("rate", "transient") or self._wait_s(is_look_up) > _LONGEST_WAIT_S:
                    raise
        return await self._send_in_turn(call, is_look_up)

    async def get_if_known(self, path: str, params: dict[str, str]) -> Json | None:
        try:
            return await self.get(path, params, is_look_up=True)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def _wait_s(self, is_look_up: bool) -> float:
        return max(self._free_at, 0 if is_look_up else self._searches_free_at) - time.monotonic()

    async def _send_in_turn(self, call: Call, is_look_up: bool) -> Json:
        gap_s = self.look_up_gap_s if is_look_up else self.gap_s
        _refuse_if_long(self._wait_s(is_look_up) + self._waiting_s)
        self._waiting_s += gap_s
        try:
            async with self._turn:
                _refuse_if_long(self._wait_s(is_look_up))
                await asyncio.sleep(self._wait_s(is_look_up))
                return await self._send(call, gap_s)
        finally:
            self._waiting_s -= gap_s

    async def _send(self, call: Call, gap_s: float) -> Json:
        try:
            return await self._api.send(call, Run())
        except ApiError as error:
            if error.fault == "credit":  # Only searches are paid for.
                self._searches_free_at = time.monotonic() + _SPENT_BUDGET_REST_S
            elif error.fault == "rate":
                gap_s = error.retry_after or self.rest_s
            raise
        finally:
            self._free_at = time.monotonic() + gap_s


def _refuse_if_long(wait_s: float) -> None:
    if wait_s > _LONGEST_WAIT_S:
        raise ApiError(f"its rate limit allows no request for {wait_s:.0f} s.", "rate")


def plain_words(query: Query) -> list[str]:
    """Without anything that a catalogue would take for an operator."""
    words = re.findall(r"\w+(?:[-.]\w+)*", query.text.lower())
    return ([word for word in words if word not in FILLER] or words)[:_MOST_WORDS]


def without_tags(text: str) -> str:
    """Titles and abstracts come with HTML or JATS tags. Raised and lowered text must not join its neighbour."""
    text = re.sub(r"<(?:jats:)?(?:sup|sub)>", lambda tag: "^" if "sup" in tag[0] else "_", text)
    text = re.sub(r"</(?:jats:)?(?:p|title|h\d|sec)>", " ", text)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>", "", text)).split())
