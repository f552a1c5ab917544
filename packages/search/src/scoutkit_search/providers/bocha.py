"""Bocha, which is strong on the Chinese web."""

from scoutkit.api.client import Call
from scoutkit.api.faults import refusal
from scoutkit.api.vendors import Quirk
from scoutkit.loose_json import Json, number_at, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.providers.base import KeyedSearch, Spec, no_balance
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 400
_MOST_RESULTS = 50
_MOST_SITES = 20  # its newer manuals allow 100


class Bocha(KeyedSearch):
    quirks = (Quirk(403, "enough money", "credit"),)

    async def search(self, query: Query, run: Run) -> Answer:
        today = run.started.date()
        days = f"{query.earliest_day(today) or '1970-01-01'}..{query.latest_day or today}"
        filters = {
            "freshness": days if query.is_dated else "",
            "include": "|".join(query.sites) if len(query.sites) <= _MOST_SITES else "",
            "exclude": "|".join(query.exclude_sites[:_MOST_SITES]),
        }
        body = {
            "query": query.as_keywords(_MAX_QUERY_CHARS, with_sites=False),
            "count": query.count(_MOST_RESULTS),
            "summary": True,
        } | {name: value for name, value in filters.items() if value}
        reply = await self._api.send(Call(self.vendor, "/v1/web-search", body, check=self._needs_success), run)
        return Answer([_hit(page) for page in objects_at(reply, "data", "webPages", "value")])

    def key_check(self) -> Call:
        return Call(self.vendor, "/v1/fund/remaining", check=self._needs_balance)

    def _needs_success(self, reply: Json) -> None:
        """The body has a status of its own, as a number or as text."""
        if (code := int(number_at(reply, "code") or 502)) != 200:
            raise refusal(self.vendor, code, reply)

    def _needs_balance(self, reply: Json) -> None:
        self._needs_success(reply)
        if (left := number_at(reply, "data", "remaining")) is not None and left <= 0:
            raise no_balance(self.vendor)


def _hit(page: Json) -> Hit:
    # `dateLastCrawled` is the time of publication too, and its `Z` stands for Beijing time, so neither is converted.
    published = iso_day(text_at(page, "datePublished") or text_at(page, "dateLastCrawled"))
    snippet = text_at(page, "summary") or text_at(page, "snippet")
    return Hit(text_at(page, "url"), text_at(page, "name"), snippet, text_at(page, "siteName"), published)


SPEC = Spec("bocha", "BOCHA_API_KEY", [Bocha])
