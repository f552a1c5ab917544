"""DeepSeek's two live ways to search: the model's web tool, and the plain search endpoint."""

from dataclasses import replace
from datetime import date

from scoutkit.api import vendors
from scoutkit.api.client import ApiClient, Call
from scoutkit.config import Settings
from scoutkit.loose_json import Json, number_at, object_at, objects_at, text_at
from scoutkit.models.choosing import deepseek_model
from scoutkit.models.dialects.chat_completions import completion_call
from scoutkit.models.replies import read_reply
from scoutkit.run import Run
from scoutkit_search.providers.base import (
    SEARCH_FIRST,
    Provider,
    Spec,
    cut_off_warning,
    needs_results,
    no_balance,
    no_search,
)
from scoutkit_search.query import Query
from scoutkit_search.results import BEIJING, Answer, Hit, iso_day

_MAX_QUERY_CHARS = 128
_MAX_SUMMARY_CHARS = 800
_BEST_SCORE = 3
_WITHOUT_WEB_TOOL = ("deepseek-v4-pro",)


class DeepSeekWebTool(Provider):
    """Route A: the model searches, reads and answers in one call."""

    route = "web_tool"

    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.vendor = vendors.deepseek(settings)
        self.model, self._warnings = vendors.current_model(settings.deepseek_model, "DEEPSEEK_MODEL")
        self._settings = settings
        self._api = api

    def suits(self, query: Query, wants_answer: bool) -> bool:
        # The tool takes no filters, and plain hits are cheaper from the search endpoint.
        return wants_answer and not query.is_filtered and self.model not in _WITHOUT_WEB_TOOL

    async def search(self, query: Query, run: Run) -> Answer:
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": _instructions(query, run.started.date())},
                {"role": "user", "content": query.text},
            ],
            "tools": [{"type": "deepseek_web_search"}],
        }
        if query.fast:
            limit, variable = self._settings.deepseek_max_output_fast, "DEEPSEEK_MAX_OUTPUT_FAST"
            options: Json = {"thinking": {"type": "disabled"}}
        else:
            limit, variable = self._settings.deepseek_max_output, "DEEPSEEK_MAX_OUTPUT"
            options = {"thinking": {"type": "enabled"}, "reasoning_effort": "low"}
        raw = await self._api.send(completion_call(self.vendor, body | options | {"max_tokens": limit}), run)
        reply = read_reply(raw)
        hits = _hits_of(object_at(raw, "choices", 0, "message"))
        warnings = self._warnings + ([cut_off_warning(variable)] if reply.cut_off else [])
        return Answer(hits, reply.text.strip(), usage=reply.usage, warnings=warnings)

    def key_check(self) -> Call:
        return Call(self.vendor, "/user/balance", check=self._needs_balance)

    def _needs_balance(self, reply: Json) -> None:
        if reply.get("is_available") is False:
            raise no_balance(self.vendor)


class DeepSeekSearch(Provider):
    """Route B: results without a model; a chat call writes the answer."""

    route = "search"

    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.vendor = vendors.as_plain_search(vendors.deepseek(settings))
        self.writer = deepseek_model(settings, api)
        self._api = api

    async def search(self, query: Query, run: Run) -> Answer:
        days = query.date_operators(run.started.date())
        # The price is the same for any count, and our own filters may drop some.
        body = {"query": query.as_keywords(_MAX_QUERY_CHARS, *days), "count": 50 if query.is_filtered else 20}
        reply = await self._api.send(Call(self.vendor, "/v1/tools/search", body, check=needs_results), run)
        hits = []
        for result in objects_at(reply, "results"):
            score = number_at(result, "rerank_score")
            hits.append(replace(_hit(result), score=None if score is None else score / _BEST_SCORE))
        shortened = " ".join(query.text.split()) not in str(body["query"])
        return Answer(hits, warnings=["The query was shortened to fit DeepSeek's search."] if shortened else [])


def _instructions(query: Query, today: date) -> str:
    # Said in the system prompt because gateways refuse the `latest_reminder` role.
    return f"{SEARCH_FIRST} Today is {today.isoformat()}.{query.place_remark}"


def _hits_of(message: Json) -> list[Hit]:
    """The pages that its searches really returned, the cited ones first."""
    calls = [call for step in objects_at(message, "server_tool_calls") for call in objects_at(step, "calls")]
    pages = [
        page
        for call in calls
        if call.get("status") == "completed"
        for page in (*objects_at(call, "sources"), object_at(call, "page"))
        if text_at(page, "url")
    ]
    if not pages:
        failures = {code for call in calls if (code := text_at(call, "error", "code")[:40])}
        raise no_search(f" (its search failed: {', '.join(sorted(failures))})" if failures else "")
    cited = [text_at(note, "url_citation", "url") for note in objects_at(message, "annotations")]
    return sorted(map(_hit, pages), key=lambda hit: cited.index(hit.url) if hit.url in cited else len(cited))


def _hit(page: Json) -> Hit:
    return Hit(
        text_at(page, "url"),
        text_at(page, "title"),
        (text_at(page, "summary") or text_at(page, "snippet"))[:_MAX_SUMMARY_CHARS],
        text_at(page, "site_name"),
        # These are midnights in Beijing, written in UTC.
        iso_day(text_at(page, "published_at") or text_at(page, "date"), BEIJING),
    )


SPEC = Spec("deepseek", "DEEPSEEK_API_KEY", [DeepSeekWebTool, DeepSeekSearch])
