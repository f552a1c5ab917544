"""Tavily, with a key or in its keyless mode."""

from dataclasses import replace

from scoutkit.api.client import ApiClient, Call
from scoutkit.api.vendors import Vendor, as_plain_search
from scoutkit.config import Settings
from scoutkit.loose_json import Json, number_at, object_at, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.countries import country_name
from scoutkit_search.providers.base import Provider, Spec, needs_results
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 400
_MOST_EXCLUDED = 150


class Tavily(Provider):
    def __init__(self, settings: Settings, api: ApiClient, *, keyless: bool = False) -> None:
        vendor = as_plain_search(
            Vendor("tavily", settings.tavily_base_url, "TAVILY_BASE_URL", settings.search_timeout_s)
        )
        if keyless:
            # Its refusals are written as orders to an agent, with an offer to pay.
            mode = (("X-Tavily-Access-Mode", "keyless"),)
            self.vendor = replace(
                vendor, name="tavily-keyless", headers=mode, quotable=False, patience_s=2, is_paced=False
            )
        else:
            self.vendor = replace(vendor, key=settings.tavily_api_key, key_variable="TAVILY_API_KEY")
        self._api = api

    async def search(self, query: Query, run: Run) -> Answer:
        words, has_days = query.as_keywords(_MAX_QUERY_CHARS, with_sites=False), bool(query.after or query.before)
        body: Json = {
            # It refuses a query of one character, which in Chinese is a whole word.
            "query": words if len(words) > 1 else f"{words} {words}",
            "max_results": query.max_results,
            "search_depth": "advanced" if query.thorough else "basic",
            "include_published_date": True,
            "include_usage": True,
        }
        optional = {
            "time_range": "" if has_days else query.recency,  # it does not take both
            "start_date": query.earliest_day(run.started.date()) if has_days else "",
            "end_date": query.before,
            "exclude_domains": list(query.exclude_sites[:_MOST_EXCLUDED]),
            "include_domains": list(query.sites),
            "country": country_name(query.place.country) if query.place else "",
        }
        body |= {name: value for name, value in optional.items() if value}
        reply = await self._api.send(Call(self.vendor, "/search", body, check=needs_results), run)
        hits = [
            Hit(
                text_at(result, "url"),
                text_at(result, "title"),
                text_at(result, "content"),
                published=iso_day(text_at(result, "published_date")),
                score=number_at(result, "score"),
            )
            for result in objects_at(reply, "results")
        ]
        return Answer(hits, usage=object_at(reply, "usage"))

    def key_check(self) -> Call | None:
        return Call(self.vendor, "/usage") if self.vendor.key else None


SPEC = Spec("tavily", "TAVILY_API_KEY", [Tavily], rank_for_hits=-1)
