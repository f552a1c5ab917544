"""What the server has done: calls and how their jobs ended, providers and spend."""

from contextlib import suppress
from datetime import datetime

from scoutkit.errors import ScoutkitError
from scoutkit.loose_json import Json
from scoutkit_hub.console.jobs import Jobs
from scoutkit_hub.console.ledger import Ledger
from scoutkit_tools.services import Services

_ROWS = 100


async def describe_activity(ledger: Ledger, services: Services, jobs: Jobs) -> Json:
    searcher, parts, kept = services.parts.searcher, services.parts, ledger.read()
    return kept | {
        "calls": await _outcomes(kept["calls"], services, jobs),
        "providers": _providers(services),
        "cache": {
            "hits": searcher.cache_hits + parts.reader.cache_hits,
            "misses": searcher.cache_misses + parts.reader.cache_misses,
        },
    }


async def _outcomes(calls: list[Json], services: Services, jobs: Jobs) -> list[Json]:
    """A row for each job, and for each call that needed none. A call's wait says nothing of how its job ended."""
    rows: list[Json] = []
    by_job: dict[str, Json] = {}
    for call in calls:
        by_job |= dict.fromkeys(call["jobs"], call)
        rows += [] if call["jobs"] else [call]
    with suppress(ScoutkitError):  # the calls are still worth showing when the store is not
        looked_at = 0
        async for job in services.jobs.outlines():
            by_job.setdefault(job.id, {"time": datetime.fromisoformat(job.created).timestamp(), "call_id": ""})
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


def _providers(services: Services) -> list[Json]:
    """The search providers and every vendor that was called. `fault` is "" after an answer, and None before use."""
    searcher = services.parts.searcher
    resting, searched, called = searcher.chain.resting(), searcher.chain.latest_faults, services.parts.api.latest_faults
    names = [provider.name for provider in (*searcher.providers.configured, *searcher.providers.keyless)]
    return [
        {
            "name": name,
            "searches": sum(count for (who, _), count in searcher.chain.outcomes.items() if who == name),
            "fault": searched.get(name) or called.get(name, searched.get(name)),
            # One route of a provider rests under "name (route)".
            "resting_s": max((left for who, left in resting.items() if who.partition(" ")[0] == name), default=0),
        }
        for name in dict.fromkeys([*names, *called])
    ]
