"""What this process has done: calls, timings, providers and spend."""

from collections import defaultdict
from dataclasses import asdict

from scoutkit.loose_json import Json
from scoutkit_search.searcher import Searcher
from scoutkit_serving.metrics import Activity
from scoutkit_tools.services import Services

_TOTALS = {"scoutkit_calls_total": "calls", "scoutkit_errors_total": "failed", "scoutkit_call_seconds_sum": "seconds"}


async def describe_activity(activity: Activity, services: Services) -> Json:
    searcher, parts = services.searcher, services.parts
    return {
        "calls": list(activity.latest_calls),
        "tools": _totals_by_tool(activity),
        "providers": _providers(searcher),
        "spend": [{"vendor": vendor} | asdict(spend) for vendor, spend in parts.api.spend_by_vendor.items()],
        "cache": {
            "hits": searcher.cache_hits + parts.reader.cache_hits,
            "misses": searcher.cache_misses + parts.reader.cache_misses,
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


def _providers(searcher: Searcher) -> list[Json]:
    resting = searcher.chain.resting()
    return [
        {
            "name": name,
            "outcomes": {outcome: count for (who, outcome), count in searcher.chain.outcomes.items() if who == name},
            # One route of a provider rests under "name (route)".
            "resting_s": max((left for who, left in resting.items() if who.partition(" ")[0] == name), default=0),
        }
        for name in dict.fromkeys(
            provider.name for provider in (*searcher.providers.configured, *searcher.providers.keyless)
        )
    ]
