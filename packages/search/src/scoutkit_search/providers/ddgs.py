"""The last resort: ddgs, which reads public search engines' pages and needs no key."""

import asyncio

import anyio.to_thread

from scoutkit.api.client import out_of_time
from scoutkit.api.vendors import Vendor, as_plain_search
from scoutkit.config import Settings
from scoutkit.errors import ApiError
from scoutkit.loose_json import text_at
from scoutkit.network import proxy_for
from scoutkit.run import Run
from scoutkit_search.providers.base import Provider, is_chinese
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit

# Its own default puts two encyclopedias ahead of every real result.
_ENGINES = "duckduckgo,brave,mojeek,startpage,yahoo"
_MAX_QUERY_CHARS = 400
_MOST_RESULTS = 20


class Ddgs(Provider):
    def __init__(self, settings: Settings) -> None:
        self.vendor = as_plain_search(Vendor("ddgs", "", "", settings.search_timeout_s))
        self._proxy = proxy_for(settings, "https", "duckduckgo.com")

    async def search(self, query: Query, run: Run) -> Answer:
        try:
            async with asyncio.timeout(self.vendor.timeout_s):
                return Answer(await anyio.to_thread.run_sync(self._scrape, query, abandon_on_cancel=True))
        except TimeoutError:
            raise out_of_time(self.vendor.timeout_s) from None

    def _scrape(self, query: Query) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException
        from ddgs.results import BaseResult, TextResult

        # It would decode every address and turn its spaces into "+", which names another page. No option stops that.
        TextResult._normalizers = {name: tidy for name, tidy in BaseResult._normalizers.items() if name != "href"}
        try:
            results = DDGS(proxy=self._proxy).text(
                query.as_keywords(_MAX_QUERY_CHARS),
                region="cn-zh" if is_chinese(query.text) else "us-en",
                timelimit=query.recency[:1] or None,
                max_results=query.count(_MOST_RESULTS),
                backend=_ENGINES,
            )
        except DDGSException:
            message = "nothing came back, so the engines are blocked, out of reach or found nothing."
            raise ApiError(message, "no_search") from None
        return [Hit(text_at(result, "href"), text_at(result, "title"), text_at(result, "body")) for result in results]
