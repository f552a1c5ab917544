"""The one interface of a search provider."""

import re
from abc import ABC, abstractmethod

from scoutkit.api.client import Call
from scoutkit.api.vendors import Vendor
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


def needs_results(reply: Json) -> None:
    if not isinstance(reply.get("results"), list):
        raise ApiError("the reply has no list of results. Try again, or check the address.", "transient")


def no_search(detail: str = "") -> ApiError:
    return ApiError(f"the model answered without searching{detail}, so its answer was dropped.", "no_search")


def cut_off_warning(variable: str) -> str:
    return f"The answer was cut off at the output limit. Raise {variable} for longer ones."


def is_chinese(text: str) -> bool:
    return bool(re.search(r"[\u4e00-\u9fff]", text)) and not re.search(r"[\u3040-\u30ff]", text)
