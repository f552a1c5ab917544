"""Serper, which gives Google's results."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from scoutkit.api.client import Call
from scoutkit.api.vendors import Quirk
from scoutkit.errors import ApiError
from scoutkit.loose_json import Json, number_at, objects_at, text_at
from scoutkit.run import Run
from scoutkit_search.locales import country_of, query_language
from scoutkit_search.providers.base import KeyedSearch, Spec, no_balance
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit, iso_day

_MAX_QUERY_CHARS = 2048
_DAYS = {"minute": 0, "hour": 0, "day": 1, "week": 7, "month": 30, "year": 365}


class Serper(KeyedSearch):
    key_header = "X-API-KEY"
    quirks = (Quirk(403, "Unauthorized", "key"), Quirk(400, "Not enough credits", "credit"))
    _takes_operators = True

    async def search(self, query: Query, run: Run) -> Answer:
        today = run.started.date()
        plain = re.sub(r'["“”]|\b(?:site|after|before):', " ", query.as_keywords(_MAX_QUERY_CHARS, with_sites=False))
        words = query.as_keywords(_MAX_QUERY_CHARS, *query.date_operators()) if self._takes_operators else plain
        # No `num`: with it, a free account is refused operators and quotes.
        country, language = country_of(query), query_language(query)
        language = ("zh-tw" if country == "tw" else "zh-cn") if language == "zh" else language
        optional = {"tbs": query.recency and f"qdr:{query.recency[0]}", "gl": country, "hl": language}
        body = {"q": words} | {name: value for name, value in optional.items() if value}
        try:
            reply = await self._api.send(Call(self.vendor, "/search", body, check=_needs_search), run)
        except ApiError as error:
            if "pattern not allowed" not in error.vendor_text or words == plain:
                raise
            self._takes_operators = False
            return await self.search(query, run)
        return Answer([_hit(result, today) for result in objects_at(reply, "organic")])

    def key_check(self) -> Call:
        return Call(self.vendor, "/account", check=self._needs_balance)

    def _needs_balance(self, reply: Json) -> None:
        if (balance := number_at(reply, "balance")) is not None and balance <= 0:
            raise no_balance(self.vendor)


def _needs_search(reply: Json) -> None:
    if "organic" not in reply and "searchParameters" not in reply:
        raise ApiError("the reply is not a search result. Try again, or check SERPER_BASE_URL.", "transient")


def _hit(result: Json, today: date) -> Hit:
    url, title, snippet, when = (text_at(result, key) for key in ("link", "title", "snippet", "date"))
    return Hit(url, title, snippet, published=_day(when, today))


def _day(when: str, today: date) -> str:
    """Google writes "3 days ago" or "Mar 5, 2024"."""
    if ago := re.fullmatch(rf"(\d{{1,2}}) ({'|'.join(_DAYS)})s? ago", when):
        return (today - timedelta(int(ago[1]) * _DAYS[ago[2]])).isoformat()
    for form in ("%b %d, %Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(when, form).date().isoformat()
    return iso_day(when)


SPEC = Spec("serper", "SERPER_API_KEY", [Serper])
