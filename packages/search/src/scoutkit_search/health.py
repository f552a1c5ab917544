"""Whether search can work, found out without spending unless asked to."""

import difflib
from collections.abc import Awaitable
from contextlib import aclosing
from dataclasses import replace

from scoutkit.api.client import Call
from scoutkit.api.vendors import retired_model_warnings
from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import ApiError, ConfigError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.models.chat import ChatModel
from scoutkit.models.choosing import choose_model
from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_search.fallback import FallbackChain
from scoutkit_search.query import Query
from scoutkit_search.registry import REQUIRED_SETTING
from scoutkit_search.searcher import Searcher, excluded_sites

_CHECK_TIMEOUT_S = 8
LIVE_QUERY = Query("What is in the news today?", fast=True, max_results=3, max_keyword=1, limit=1)


async def check_set_up(settings: Settings) -> Json:
    async with aclosing(Parts(settings)) as parts:
        return await check_search(Searcher(parts))


async def check_search(searcher: Searcher, *, live: bool = False) -> Json:
    settings = searcher.settings
    report: Json = {"status": "error"}
    try:
        excluded_sites(settings)
        report["chain"] = list(dict.fromkeys(each.name for each in searcher.providers.choose(wants_answer=True)))
    except ConfigError as error:
        report["chain_error"] = str(error)
    names = list(dict.fromkeys([*REQUIRED_SETTING, *report.get("chain", ())]))
    report |= zip(names, await gather(_check_provider(searcher, name, live) for name in names), strict=True)
    if any(report[name]["ok"] for name in report.get("chain", ())):
        report["status"] = "ok"
    return report | {
        "llm": await _check_model(searcher),
        "fetch": {"ok": True, "timeout_s": settings.mcp_fetch_timeout_s, "max_chars": settings.mcp_fetch_max_chars},
        "warnings": retired_model_warnings(settings),
    }


async def _check_provider(searcher: Searcher, name: str, live: bool) -> Json:
    routes = [each for each in (*searcher.providers.all, *searcher.providers.keyless) if each.name == name]
    state: Json = {"ok": False} | ({"model": routes[0].model} if routes[0].model else {})
    if name in REQUIRED_SETTING and routes[0] not in searcher.providers.configured:
        return state | {"configured": False, "error": f"{REQUIRED_SETTING[name]} is not set."}
    if not live:
        state |= await _check_key(searcher, routes[0].key_check())
        return state | ({"sample": "", "sources": 0} if state["ok"] else {})
    try:
        # A chain of its own, so that neither the cache nor a rest stands in for the provider.
        _, answer = await FallbackChain(searcher.settings.search_timeout_s).search(routes, LIVE_QUERY, Run())
    except ScoutkitError as error:
        return state | {"error": str(error)}
    sample = one_line(answer.text or "".join(hit.snippet for hit in answer.hits[:1]), 120)
    usage = {key: value for key, value in answer.usage.items() if key == "web_search_usage"}
    return state | {"ok": True, "checked": "search", "sample": sample, "sources": len(answer.hits)} | usage


async def _check_model(searcher: Searcher) -> Json:
    model = searcher.parts.model
    if model is None:
        return {
            "ok": False,
            "configured": False,
            "error": "No model is configured, so answers and reports are extracts.",
        }
    state: Json = {"ok": False, "provider": model.provider, "model": model.model}
    try:
        await model.settle_name()
    except ScoutkitError as error:
        return state | {"error": str(error)}
    listed: list[str] = []

    async def list_models() -> None:
        listed.extend(await model.listed_models())

    state |= {"model": model.model} | await _outcome(list_models())
    if model.provider == "openrouter":  # it lists its models to anyone, which proves nothing about the key
        state = {name: state[name] for name in ("provider", "model")} | await _check_key(
            searcher, Call(model.vendor, "/key")
        )
    fast = choose_model(searcher.settings, searcher.parts.api, fast=True) if searcher.settings.llm_fast_model else None
    unlisted = [_not_listed(each, listed) for each in (model, fast) if each and listed]
    return state | ({"warning": " ".join(filter(None, unlisted))} if any(unlisted) else {})


def _not_listed(model: ChatModel, listed: list[str]) -> str:
    """Not a failure, since servers also take aliases that they do not list."""
    name = model.model.removeprefix("models/")
    if {name, f"{name}:latest", name.partition(":")[0]} & set(listed):
        return ""
    nearest = ", ".join(difflib.get_close_matches(name, listed, 3, cutoff=0))
    return f"The server does not list the model {model.model}. Check {model.variable}; it lists {nearest}."


async def _check_key(searcher: Searcher, call: Call | None) -> Json:
    if call is None:
        return {"ok": True, "checked": "nothing"}
    quick = replace(call, vendor=replace(call.vendor, timeout_s=_CHECK_TIMEOUT_S), retries=False)
    return await _outcome(searcher.parts.api.send(quick, Run()), passes_with=call.passes_with)


async def _outcome(check: Awaitable[object], passes_with: int = 200) -> Json:
    try:
        await check
    except ApiError as error:
        if error.status == passes_with:
            return {"ok": True, "checked": "key"}
        # Gateways lack these endpoints and Tavily rations its own; neither says that the key is bad.
        is_absent = error.fault == "request" and error.status in (400, 404, 405) and passes_with == 200
        if error.fault == "rate" or is_absent:
            return {"ok": True, "checked": "nothing"}
        return {"ok": False, "error": str(error)}
    except ConfigError as error:
        return {"ok": False, "error": str(error)}
    return {"ok": True, "checked": "key"}
