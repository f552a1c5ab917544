"""Brave Search."""

from scoutkit.api.client import Call
from scoutkit.api.vendors import Quirk
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.providers.base import KeyedSearch, Spec
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 400
_MAX_QUERY_WORDS = 50
_MOST_RESULTS = 20


class Brave(KeyedSearch):
    key_header = "X-Subscription-Token"
    quirks = (Quirk(422, "SUBSCRIPTION_TOKEN_INVALID", "key"), Quirk(429, "QUOTA_LIMITED", "credit"))

    async def search(self, query: Query, run: Run) -> Answer:
        limit = _MAX_QUERY_CHARS
        while len((words := query.as_keywords(limit)).split()) > _MAX_QUERY_WORDS:
            limit -= 10
        params = {"q": words, "count": str(query.count(_MOST_RESULTS)), "text_decorations": "false"}
        today = run.started.date()
        if query.is_dated:
            params["freshness"] = f"{query.earliest_day(today) or '1970-01-01'}to{query.latest_day or today}"
        reply = await self._api.send(Call(self.vendor, "/res/v1/web/search", params=params, check=_needs_search), run)
        return Answer([_hit(result) for result in objects_at(reply, "web", "results")])


def _needs_search(reply: Json) -> None:
    # `web` is absent when nothing was found.
    if reply.get("type") != "search":
        raise ApiError("the reply is not a search result. Try again, or check BRAVE_BASE_URL.", "transient")


def _hit(result: Json) -> Hit:

    snippet = text_at(result, "description")
    return Hit(text_at(result, "url"), text_at(result, "title"), snippet, "", iso_day(text_at(result, "page_age")))


SPEC = Spec("brave", "BRAVE_API_KEY", [Brave])
