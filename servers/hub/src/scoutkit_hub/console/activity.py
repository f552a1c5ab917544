"""What this process has done: calls and how their jobs ended, providers and spend."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime

from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit_hub.console.jobs import Jobs
from scoutkit_serving.metrics import Activity
from scoutkit_tools.services import Services

_TOTALS = {"scoutkit_calls_total": "calls", "scoutkit_errors_total": "failed", "scoutkit_call_seconds_sum": "seconds"}
_ROWS = 100


async def describe_activity(activity: Activity, services: Services, jobs: Jobs) -> Json:
    searcher, parts = services.parts.searcher, services.parts
    return {
        "since": activity.since,
        "calls": await _outcomes(activity, services, jobs),
        "tools": _totals_by_tool(activity),
        "providers": _providers(services),
        "spend": [{"vendor": vendor} | asdict(spend) for vendor, spend in parts.api.spend_by_vendor.items()],
        "cache": {
            "hits": searcher.cache_hits + parts.reader.cache_hits,
            "misses": searcher.cache_misses + parts.reader.cache_misses,
        },
    }


async def _outcomes(activity: Activity, services: Services, jobs: Jobs) -> list[Json]:
    """A row for each job, and for each call that needed none. A call's wait says nothing of how its job ended."""
    rows: list[Json] = []
    by_job: dict[str, Json] = {}
    for call in list(activity.latest_calls):
        by_job |= dict.fromkeys(call["jobs"], call)
        rows += [] if call["jobs"] else [call]
    with suppress(ScoutkitError):  # the calls are still worth showing when the store is not
        looked_at = 0
        async for job in services.jobs.outlines():
            if not job.is_finished or job.updated > activity.since:
                started = datetime.fromisoformat(job.created).timestamp()
                by_job.setdefault(job.id, {"time": started, "call_id": "", "server": ""})
            if (looked_at := looked_at + 1) == _ROWS:
                break
    for job_id, call in by_job.items():
        try:
            rows.append(call | await jobs.outcome(job_id))
        except ScoutkitError:
            # The job is gone, so only a call that saw its end knows how it went.
            is_known = call.get("seconds", float("inf")) < services.settings.scoutkit_wait_s
            rows += [call] if is_known and call["status"] != "cancelled" else []
    return sorted(rows, key=lambda row: row["time"], reverse=True)[:_ROWS]


def _totals_by_tool(activity: Activity) -> list[Json]:
    """Read from the metrics, so that the console and Prometheus cannot disagree."""
    totals: defaultdict[tuple[str, str], Json] = defaultdict(dict)
    for metric in activity.registry.collect():
        for sample in metric.samples:
            if sample.name in _TOTALS:
                totals[sample.labels["server"], sample.labels["tool"]][_TOTALS[sample.name]] = sample.value
    return [{"server": server, "tool": tool} | counts for (server, tool), counts in sorted(totals.items())]


def _providers(services: Services) -> list[Json]:
    """The search providers and every vendor that was called. `fault` is "" after an answer, and None before use."""
    searcher = services.parts.searcher
    resting, searched, called = searcher.chain.resting(), searcher.chain.latest_faults, services.parts.api.latest_faults
    names = [provider.name for provider in (*searcher.providers.configured, *searcher.providers.keyless)]
    return [
        {
            "name": name,
            "outcomes": {outcome: count for (who, outcome), count in searcher.chain.outcomes.items() if who == name},
            "fault": searched.get(name) or called.get(name, searched.get(name)),
            # One route of a provider rests under "name (route)".
            "resting_s": max((left for who, left in resting.items() if who.partition(" ")[0] == name), default=0),
        }
        for name in dict.fromkeys([*names, *called])
    ]
