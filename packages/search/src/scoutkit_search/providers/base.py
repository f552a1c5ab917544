"""The one interface of a search provider."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scoutkit.api.client import ApiClient, Call
from scoutkit.api.vendors import Quirk, Vendor, as_plain_search
from scoutkit.config import Settings
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json
from scoutkit.models.interface import Chat
from scoutkit.run import Run
from scoutkit_search.query import Query
from scoutkit_search.results import Answer

SEARCH_FIRST = (
    "Search the web before you answer, and answer only from what you find, in the language of the question. "
    "Say so if the results do not settle it."
)


class Provider(ABC):
    vendor: Vendor
    route = ""  # tells apart two ways into one vendor
    model = ""
    writer: Chat | None = None  # who turns its hits into an answer, if not the configured model

    @property
    def name(self) -> str:
        return self.vendor.name

    def suits(self, query: Query, wants_answer: bool) -> bool:
        return True

    @abstractmethod
    async def search(self, query: Query, run: Run) -> Answer:
        """Hits, with the vendor's own answer if it writes one. Raises `ApiError` unless a search really ran."""

    def key_check(self) -> Call | None:
        """A call that proves the key or address and costs nothing."""
        return None


class KeyedSearch(Provider):
    """A plain search API. The class `Acme` takes its key and address from `ACME_API_KEY` and `ACME_BASE_URL`."""

    key_header = ""  # in place of a bearer token
    quirks: tuple[Quirk, ...] = ()
    cost_at: tuple[str, ...] = Vendor.cost_at

    def __init__(self, settings: Settings, api: ApiClient) -> None:
        name = type(self).__name__.lower()
        base, key = f"{name}_base_url", f"{name}_api_key"
        vendor = Vendor(
            name,
            getattr(settings, base),
            base.upper(),
            settings.search_timeout_s,
            getattr(settings, key),
            key.upper(),
            key_header=self.key_header,
            quirks=self.quirks,
            cost_at=self.cost_at,
        )
        self.vendor = as_plain_search(vendor)
        self._api = api


@dataclass(frozen=True)
class Spec:
    """A provider's file gives one `SPEC`. `variable` is the setting that switches it on."""

    name: str
    variable: str
    routes: Sequence[Callable[[Settings, ApiClient], Provider]]
    rank_for_hits: int = 0  # where only hits are wanted, lower goes first and equals keep their order


def no_balance(vendor: Vendor) -> ApiError:
    return ApiError(f"out of credit. Top up the account of {vendor.key_variable}.", "credit")


def needs_results(reply: Json) -> None:
    if not isinstance(reply.get("results"), list):
        raise ApiError("the reply has no list of results. Try again, or check the address.", "transient")


def no_search(detail: str = "") -> ApiError:
    return ApiError(f"the model answered without searching{detail}, so its answer was dropped.", "no_search")


def cut_off_warning(variable: str) -> str:
    return f"The answer was cut off at the output limit. Raise {variable} for longer ones."


def is_chinese(text: str) -> bool:
    return bool(re.search(r"[\u4e00-\u9fff]", text)) and not re.search(r"[\u3040-\u30ff]", text)
