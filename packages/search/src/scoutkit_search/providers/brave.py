"""Brave Search."""

from scoutkit.api.client import Call
from scoutkit.api.vendors import Quirk
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.locales import country_of, query_language
from scoutkit_search.providers.base import KeyedSearch, Spec
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 400
_MAX_QUERY_WORDS = 50
_MOST_RESULTS = 20
_MOST_GOGGLE_CHARS = 4000  # they travel in the address
# It refuses any other country, and searches the United States if none is named.
_COUNTRIES = "ar at au be br ca ch cl cn de dk es fi fr gb id in it jp kr mx my nl no nz ph pl pt ru sa se tr tw us za"
_LANGUAGES = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_LOCAL_LANGUAGES = {("pt", "pt"): "pt-pt", ("zh", "tw"): "zh-hant"}


class Brave(KeyedSearch):
    key_header = "X-Subscription-Token"
    quirks = (Quirk(422, "SUBSCRIPTION_TOKEN_INVALID", "key"), Quirk(429, "QUOTA_LIMITED", "credit"))

    async def search(self, query: Query, run: Run) -> Answer:
        limit = _MAX_QUERY_CHARS
        while len((words := query.as_keywords(limit)).split()) > _MAX_QUERY_WORDS:
            limit -= 10
        params = {"q": words, "count": str(query.count(_MOST_RESULTS)), "text_decorations": "false"}
        country, language = country_of(query), query_language(query)
        if country:
            params["country"] = country.upper() if country in _COUNTRIES.split() else "ALL"
        if language:
            params["search_lang"] = _LOCAL_LANGUAGES.get((language, country)) or _LANGUAGES.get(language, language)
        if (query.sites or query.exclude_sites) and not query.site_operators(limit):
            params["goggles"] = _goggles(query)
        today = run.started.date()
        if query.is_dated:
            params["freshness"] = f"{query.earliest_day(today) or '1970-01-01'}to{query.latest_day or today}"
        reply = await self._api.send(Call(self.vendor, "/res/v1/web/search", params=params, check=_needs_search), run)
        return Answer([_hit(result) for result in objects_at(reply, "web", "results")])


def _goggles(query: Query) -> str:
    """Brave's own form for a list of sites. Excluded sites that do not fit are still filtered afterwards."""
    if query.sites:
        return "\n".join(["$discard", *(f"$site={site}" for site in query.sites)])
    rules = "".join(f"$discard,site={site}\n" for site in query.exclude_sites)
    return rules[:_MOST_GOGGLE_CHARS].rpartition("\n")[0]


def _needs_search(reply: Json) -> None:
    # `web` is absent when nothing was found.
    if reply.get("type") != "search":
        raise ApiError("the reply is not a search result. Try again, or check BRAVE_BASE_URL.", "transient")


def _hit(result: Json) -> Hit:
    snippet = text_at(result, "description")
    return Hit(text_at(result, "url"), text_at(result, "title"), snippet, "", iso_day(text_at(result, "page_age")))


SPEC = Spec("brave", "BRAVE_API_KEY", [Brave])
