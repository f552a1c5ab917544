"""Brave, Exa, Serper and Bocha, with the statuses that each really uses. Route fault: `no_credit`."""

import re
import time
from datetime import date

from tests.standins.base import StandIn, is_whole_number, require

_DAY = r"\d{4}-\d\d-\d\d"
_BRAVE_COUNTRIES = (
    "ALL AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US"
)
_BRAVE_LANGUAGES = (
    "ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de gu he hi hu is it jp kn ko lv lt ms ml mr nb "
    "pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi"
)


class Brave(StandIn):
    name, key = "brave", "BSA-0123456789abcdef"
    gap_s = _last_answered = 0  # a free key allows one request a second

    def error_body(self, status, message):
        code = "SUBSCRIPTION_TOKEN_INVALID" if "token" in message else {402: "USAGE_LIMIT_EXCEEDED"}.get(status)
        return {"type": "ErrorResponse", "error": {"status": status, "code": code or "VALIDATION", "detail": message}}

    def is_authorised(self, request):
        require(request.headers.get("X-Subscription-Token") == self.key, "The subscription token is invalid.", 422)
        return True

    def routes(self):
        return {"GET /res/v1/web/search": self._search}

    def _search(self, params, fault):
        require(fault != "no_credit", "Usage limit exceeded", 402)
        with self._lock:
            require(time.monotonic() - self._last_answered >= self.gap_s, "Request rate limit exceeded for plan", 429)
            self._last_answered = time.monotonic()
        require(params.get("country", "US") in _BRAVE_COUNTRIES.split(), "bad country", 422)
        require(params.get("search_lang", "en") in _BRAVE_LANGUAGES.split(), "bad search_lang", 422)
        rules = params.get("goggles", "$discard").split("\n")
        require(all(re.fullmatch(r"\$(discard|(discard,)?site=[\w.-]+)", rule) for rule in rules), "bad goggle", 422)
        require(0 < len(params.get("q", "")) <= 400 and len(params["q"].split()) <= 50, "q is too long", 422)
        require(1 <= int(params.get("count", 20)) <= 20, "count must be from 1 to 20", 422)
        require(re.fullmatch(rf"p[dwmy]|{_DAY}to{_DAY}", params.get("freshness", "pd")), "bad freshness", 422)
        results = [
            {"title": hit["title"], "url": hit["url"], "description": hit["text"]}
            | ({"page_age": f"{hit['date']}T14:22:41"} if hit["date"] else {})
            for hit in self.library.search(params["q"], int(params.get("count", 20)))
        ]
        found = {"web": {"results": results}} if results else {}
        return {"type": "search", "query": {"original": params["q"]}} | found


class Exa(StandIn):
    name, key = "exa", "exa-0123456789abcdef"

    def error_body(self, status, message):
        tag = {401: "INVALID_API_KEY", 402: "NO_MORE_CREDITS"}.get(status, "INVALID_REQUEST_BODY")
        return {"requestId": "r1", "error": message, "tag": tag}

    def is_authorised(self, request):
        return request.headers.get("x-api-key") == self.key

    def routes(self):
        return {"POST /search": self._search}

    def _search(self, body, fault):
        require(fault != "no_credit", "You have exceeded your credits limit", 402)
        require(body.get("query") and is_whole_number(body.get("numResults", 10), 1, 100), "Invalid request body")
        require(re.fullmatch("[A-Z]{2}", body.get("userLocation", "US")), "userLocation must be an ISO country code")
        require(not {"includeDomains", "excludeDomains"} <= body.keys(), "Give one list of domains")
        for name in {"startPublishedDate", "endPublishedDate"} & body.keys():
            require(re.fullmatch(rf"{_DAY}T[\d:.]+Z", body[name]), f"{name} must be ISO 8601")
        results = [
            {"id": hit["url"], "url": hit["url"], "title": hit["title"]}
            | {"publishedDate": f"{hit['date']}T00:00:00.000Z" if hit["date"] else None}
            | ({"highlights": [hit["text"]]} if body.get("contents", {}).get("highlights") else {})
            for hit in self.library.search(body["query"], body.get("numResults", 10))
        ]
        return {"requestId": "r1", "results": results, "costDollars": {"total": 0.007}}


class Serper(StandIn):
    """Also the route fault `free_account`, which refuses operators."""

    name, key = "serper", "0123456789abcdef0123"

    def error_body(self, status, message):
        return {"message": message, "statusCode": status}

    def is_authorised(self, request):
        require(request.headers.get("X-API-KEY") == self.key, "Unauthorized.", 403)
        return True

    def routes(self):
        return {"POST /search": self._search, "GET /account": lambda _, fault: {"balance": 0 if fault else 2500}}

    def _search(self, body, fault):
        require(fault != "no_credit", "Not enough credits")
        require(0 < len(body.get("q", "")) <= 2048, "Missing query parameter")
        require(re.fullmatch(r"qdr:[dwmy]", body.get("tbs", "qdr:d")), "bad tbs")
        restricted = fault == "free_account" or body.get("num", 10) > 10
        require(not (restricted and re.search('[":]', body["q"])), "Query pattern not allowed for free accounts.")
        organic = [
            {"title": hit["title"], "link": hit["url"], "snippet": hit["text"], "position": rank}
            | ({"date": _googles_date(date.fromisoformat(hit["date"]))} if hit["date"] else {})
            for rank, hit in enumerate(self.library.search(body["q"]), 1)
        ]
        return {"searchParameters": body, "organic": organic}


def _googles_date(day):
    age = (date.today() - day).days
    return "3 hours ago" if age == 0 else f"{age} days ago" if 0 < age < 7 else f"{day:%b} {day.day}, {day.year}"


class Bocha(StandIn):
    name, key = "bocha", "sk-bocha-0123456789"

    def error_body(self, status, message):
        return {"code": str(status), "message": message, "log_id": "l1"}

    def routes(self):
        def remaining(_, fault):
            return {"code": "200", "data": {"remaining": 0 if fault else 9.5}}

        return {"POST /v1/web-search": self._search, "GET /v1/fund/remaining": remaining}

    def _search(self, body, fault):
        require(fault != "no_credit", "You do not have enough money or package quota", 403)
        require(body.get("query") and is_whole_number(body.get("count", 10), 1, 50), "Missing parameter query")
        freshness = rf"noLimit|one(Day|Week|Month|Year)|{_DAY}(\.\.{_DAY})?"
        require(re.fullmatch(freshness, body.get("freshness", "noLimit")), "bad freshness")
        require(all(isinstance(body.get(name, ""), str) for name in ("include", "exclude")), "domains must be text")
        pages = [
            {"name": hit["title"], "url": hit["url"], "snippet": hit["text"][:40], "siteName": "Lindholm News"}
            | {"summary": hit["text"] if body.get("summary") else None}
            | {"dateLastCrawled": f"{hit['date']}T23:30:00Z" if hit["date"] else None}
            for hit in self.library.search(body["query"], body.get("count", 10))
        ]
        found = {"webPages": {"value": pages}} if pages else {}
        return {"code": 200, "log_id": "l1", "msg": None, "data": {"_type": "SearchResponse"} | found}
