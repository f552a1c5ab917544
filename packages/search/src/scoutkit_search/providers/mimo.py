"""Xiaomi MiMo: a chat call with its web search plugin."""

from dataclasses import asdict

from scoutkit.api import vendors
from scoutkit.api.client import ApiClient, Call
from scoutkit.config import Settings
from scoutkit.loose_json import Json, number_at, object_at, objects_at, text_at
from scoutkit.models.dialects.chat_completions import completion_call
from scoutkit.models.replies import read_reply
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_search.filters import MAX_SITES
from scoutkit_search.providers.base import SEARCH_FIRST, Provider, Spec, cut_off_warning, no_search
from scoutkit_search.query import Query
from scoutkit_search.results import Answer, Hit


class MiMo(Provider):
    def __init__(self, settings: Settings, api: ApiClient) -> None:
        self.vendor = vendors.mimo(settings)
        self.model, self._warnings = vendors.current_model(settings.mimo_model, "MIMO_MODEL")
        self._settings = settings
        self._api = api

    async def search(self, query: Query, run: Run) -> Answer:
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": _instructions(query, run)},
                {"role": "user", "content": query.text},
            ],
            "tools": [self._tool(query)],
            "thinking": {"type": "disabled"},
            "max_completion_tokens": self._settings.mimo_max_output_fast
            if query.fast
            else self._settings.mimo_max_output,
        }
        raw = await self._api.send(completion_call(self.vendor, body), run)
        reply, message = read_reply(raw), object_at(raw, "choices", 0, "message")
        hits = [_hit(note) for note in objects_at(message, "annotations") if text_at(note, "url")]
        if not hits and not number_at(reply.usage, "web_search_usage", "tool_usage"):
            failure = one_line(text_at(message, "error_message"), 120)
            raise no_search(f' (its search failed: "{failure}")' if failure else "")
        warnings = list(self._warnings)
        if reply.cut_off:
            warnings.append(cut_off_warning("MIMO_MAX_OUTPUT_FAST" if query.fast else "MIMO_MAX_OUTPUT"))
        return Answer(hits, reply.text.strip(), usage=reply.usage, warnings=warnings)

    def key_check(self) -> Call:
        return Call(self.vendor, "/models")

    def _tool(self, query: Query) -> Json:
        share = 2 if query.fast else 1
        tool = {
            "type": "web_search",
            "force_search": self._settings.mimo_force_search,
            "max_keyword": query.max_keyword or max(1, self._settings.mimo_max_keyword // share),
            "limit": query.limit or max(1, self._settings.mimo_limit // share),
        }
        if query.place:
            tool["user_location"] = {"type": "approximate"} | {k: v for k, v in asdict(query.place).items() if v}
        return tool


def _instructions(query: Query, run: Run) -> str:
    today = run.started.date()
    rules = {
        "Search only these sites:": ", ".join(query.sites),
        "Use only pages published since": query.earliest_day(today),
        "Use only pages published before": query.before,
        "Never use these sites:": ", ".join(query.exclude_sites[:MAX_SITES]),
    }
    asked = "".join(f" {rule} {value}." for rule, value in rules.items() if value)
    return f"{SEARCH_FIRST} Today is {today.isoformat()}.{asked}"


def _hit(note: Json) -> Hit:
    url, title, summary, site, published = (
        text_at(note, key) for key in ("url", "title", "summary", "site_name", "publish_time")
    )
    return Hit(url, title, summary, site, published)


# Last for hits alone, since it bills every keyword and writes an answer that nobody reads.
SPEC = Spec("mimo", "MIMO_API_KEY", [MiMo], rank_for_hits=1)
