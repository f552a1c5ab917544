"""Whether search can work, found out without spending unless asked to."""

from contextlib import aclosing
from dataclasses import replace

from scoutkit.api.client import Call
from scoutkit.api.vendors import current_model
from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import ApiError, ConfigError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.parts import Parts
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_search.fallback import FallbackChain
from scoutkit_search.query import Query
from scoutkit_search.registry import VARIABLES
from scoutkit_search.searcher import Searcher

_CHECK_TIMEOUT_S = 8
_LIVE_QUERY = Query("What is in the news today?", fast=True, max_results=3, max_keyword=1, limit=1)


async def check_set_up(settings: Settings) -> Json:
    async with aclosing(Parts(settings)) as parts:
        return await check_search(Searcher(parts))


async def check_search(searcher: Searcher, *, live: bool = False) -> Json:
    settings = searcher.settings
    report: Json = {"status": "error"}
    try:
        report["chain"] = list(dict.fromkeys(each.name for each in searcher.providers.choose(wants_answer=True)))
    except ConfigError as error:
        report["chain_error"] = str(error)
    names = list(dict.fromkeys([*VARIABLES, *report.get("chain", ())]))
    report |= zip(names, await gather(_check_provider(searcher, name, live) for name in names), strict=True)
    if any(report[name]["ok"] for name in report.get("chain", ())):
        report["status"] = "ok"
    return report | {
        "llm": await _check_model(searcher),
        "fetch": {"ok": True, "timeout_s": settings.mcp_fetch_timeout_s, "max_chars": settings.mcp_fetch_max_chars},
        "warnings": [
            *current_model(settings.deepseek_model, "DEEPSEEK_MODEL")[1],
            *current_model(settings.mimo_model, "MIMO_MODEL")[1],
        ],
    }


async def _check_provider(searcher: Searcher, name: str, live: bool) -> Json:
    routes = [each for each in (*searcher.providers.all, *searcher.providers.keyless) if each.name == name]
    state: Json = {"ok": False} | ({"model": routes[0].model} if routes[0].model else {})
    if name in VARIABLES and routes[0] not in searcher.providers.configured:
        return state | {"error": f"{VARIABLES[name]} is not set."}
    if not live:
        state |= await _check_key(searcher, routes[0].key_check())
        return state | ({"sample": "", "sources": 0} if state["ok"] else {})
    try:
        # A chain of its own, so that neither the cache nor a rest stands in for the provider.
        _, answer = await FallbackChain(searcher.settings.search_timeout_s).search(routes, _LIVE_QUERY, Run())
    except ScoutkitError as error:
        return state | {"error": str(error)}
    sample = one_line(answer.text or "".join(hit.snippet for hit in answer.hits[:1]), 120)
    usage = {key: value for key, value in answer.usage.items() if key == "web_search_usage"}
    return state | {"ok": True, "checked": "search", "sample": sample, "sources": len(answer.hits)} | usage


async def _check_model(searcher: Searcher) -> Json:
    if searcher.parts.model is None:
        return {"ok": False, "error": "No model is configured, so answers and reports are extracts."}
    vendor = searcher.parts.model.vendor
    # OpenRouter lists its models to anyone, which would prove nothing.
    call = Call(vendor, "/key" if vendor.name == "openrouter" else "/models")
    return {"ok": False, "provider": vendor.name, "model": searcher.parts.model.model} | await _check_key(
        searcher, call
    )


async def _check_key(searcher: Searcher, call: Call | None) -> Json:
    if call is None:
        return {"ok": True, "checked": "nothing"}
    try:
        await searcher.parts.api.send(
            replace(call, vendor=replace(call.vendor, timeout_s=_CHECK_TIMEOUT_S), retries=False), Run()
        )
    except ApiError as error:
        # Gateways lack these endpoints and Tavily rations its own; neither says that the key is bad.
        if error.fault == "rate" or error.status == 404:
            return {"ok": True, "checked": "nothing"}
        return {"error": str(error)}
    except ConfigError as error:
        return {"error": str(error)}
    return {"ok": True, "checked": "key"}
