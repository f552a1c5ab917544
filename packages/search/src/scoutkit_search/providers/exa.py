"""Exa, which searches by meaning."""

from scoutkit.api.client import Call
from scoutkit.loose_json import Json, at, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.locales import country_of
from scoutkit_search.providers.base import KeyedSearch, Spec, needs_results
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 2000


class Exa(KeyedSearch):
    key_header = "x-api-key"
    cost_at = ("costDollars", "total")

    async def search(self, query: Query, run: Run) -> Answer:
        earliest = query.earliest_day(run.started.date())
        filters = {
            "userLocation": country_of(query).upper(),
            "includeDomains": query.sites,
            # It takes one of the two lists.
            "excludeDomains": () if query.sites else query.exclude_sites,
            "startPublishedDate": earliest and f"{earliest}T00:00:00.000Z",
            "endPublishedDate": query.latest_day and f"{query.latest_day}T23:59:59.999Z",
        }
        body = {
            "query": query.as_keywords(_MAX_QUERY_CHARS, with_sites=False),
            "numResults": query.max_results,
            "contents": {"highlights": True},
        } | {name: value for name, value in filters.items() if value}
        reply = await self._api.send(Call(self.vendor, "/search", body, check=needs_results), run)
        return Answer([_hit(result) for result in objects_at(reply, "results")])


def _hit(result: Json) -> Hit:
    passages = at(result, "highlights")
    snippet = " ".join(map(text_at, passages)) if isinstance(passages, list) else text_at(result, "text")
    return Hit(text_at(result, "url"), text_at(result, "title"), snippet, "", iso_day(text_at(result, "publishedDate")))


SPEC = Spec("exa", "EXA_API_KEY", [Exa])
