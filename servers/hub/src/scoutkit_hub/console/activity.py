"""What this process has done: calls, timings, providers and spend."""

from collections import defaultdict
from dataclasses import asdict

from scoutkit.loose_json import Json
from scoutkit_search.web import Web
from scoutkit_serving.metrics import Activity
from scoutkit_serving.web.services import WebServices

_TOTALS = {"scoutkit_calls_total": "calls", "scoutkit_errors_total": "failed", "scoutkit_call_seconds_sum": "seconds"}


async def describe_activity(activity: Activity, services: WebServices) -> Json:
    web = services.web
    return {
        "calls": list(activity.latest_calls),
        "tools": _totals_by_tool(activity),
        "providers": _providers(web),
        "spend": [{"vendor": vendor} | asdict(spend) for vendor, spend in web.api.spend_by_vendor.items()],
        "cache": {
            "hits": web.cache_hits + web.reader.cache_hits,
            "misses": web.cache_misses + web.reader.cache_misses,
        },
    }


def _totals_by_tool(activity: Activity) -> list[Json]:
    """Read from the metrics, so that the console and Prometheus cannot disagree."""
    totals: defaultdict[tuple[str, str], Json] = defaultdict(dict)
    for metric in activity.registry.collect():
        for sample in metric.samples:
            if sample.name in _TOTALS:
                totals[sample.labels["server"], sample.labels["tool"]][_TOTALS[sample.name]] = sample.value
    return [{"server": server, "tool": tool} | counts for (server, tool), counts in sorted(totals.items())]


def _providers(web: Web) -> list[Json]:
    resting = web.chain.resting()
    return [
        {
            "name": name,
            "outcomes": {outcome: count for (who, outcome), count in web.chain.outcomes.items() if who == name},
            # One route of a provider rests under "name (route)".
            "resting_s": max((left for who, left in resting.items() if who.partition(" ")[0] == name), default=0),
        }
        for name in dict.fromkeys(provider.name for provider in (*web.lineup.configured, *web.lineup.keyless))
    ]
