"""The user's own SearXNG."""

import re

from scoutkit.api.client import ApiClient, Call
from scoutkit.api.vendors import Quirk, Vendor, as_plain_search
from scoutkit.config import Settings
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.providers.base import Provider, Spec, needs_results
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 400


class SearXNG(Provider):
    def __init__(self, settings: Settings, api: ApiClient) -> None:
        base = settings.searxng_url.removesuffix("/search")
        no_json = Quirk(403, "", "request", "Add `json` to `search.formats` in the server's settings.yml.")
        vendor = Vendor("searxng", base, "SEARXNG_URL", settings.search_timeout_s, quirks=(no_json,))
        self.vendor = as_plain_search(vendor)
        self._api = api

    async def search(self, query: Query, run: Run) -> Answer:
        # A word that starts with one of these is a command: "!!g" redirects to another site.
        params = {"q": re.sub(r"(?<!\S)[!:<?]+", "", query.as_keywords(_MAX_QUERY_CHARS)), "format": "json"}
        hits = await self._hits(params | {"time_range": query.recency}, run) if query.recency else []
        # Engines that know no dates are skipped silently under `time_range`; our own filter can still judge theirs.
        return Answer(hits or await self._hits(params, run))

    def key_check(self) -> Call:
        # With no query no engine is asked: 400 means that JSON is on, and 403 that it is off.
        return Call(self.vendor, "/search", params={"format": "json"}, passes_with=400)

    async def _hits(self, params: dict[str, str], run: Run) -> list[Hit]:
        reply = await self._api.send(Call(self.vendor, "/search", params=params, check=_needs_engines), run)
        return [
            Hit(
                text_at(result, "url"),
                text_at(result, "title"),
                text_at(result, "content"),
                published=iso_day(text_at(result, "publishedDate")),
            )
            for result in objects_at(reply, "results")
        ]


def _needs_engines(reply: Json) -> None:
    needs_results(reply)
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise ApiError("nothing was found and some of its engines failed. Check the server's engines.", "no_search")


SPEC = Spec("searxng", "SEARXNG_URL", [SearXNG])
