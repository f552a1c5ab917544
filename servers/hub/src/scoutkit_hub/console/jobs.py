"""Jobs as an onlooker sees them: looking does not count as handing a result to the client that asked for it."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from cachetools import LRUCache

from scoutkit.concurrency import compute
from scoutkit.errors import ConfigError, InputError
from scoutkit.loose_json import Json
from scoutkit_tools.job_results import job_summary
from scoutkit_tools.paging import to_json
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import stored_report

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_JOBS_LISTED = 50
_ENDINGS_KEPT = 2000
_WATCH_S = 0.4
_OTHER_SETTINGS = (
    "This job was interrupted, and cannot go on because the providers or the model have changed since. "
    "Run it again, or start the server with the settings that it had."
)


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._endings: LRUCache[str, Json] = LRUCache(_ENDINGS_KEPT)
        self._outcomes: LRUCache[str, Json] = LRUCache(_ENDINGS_KEPT)

    async def get(self, job_id: str) -> "Job":
        try:
            return await self._services.jobs.get(job_id)
        except InputError:
            raise InputError("There is no job at this address. It was deleted, or is over 30 days old.") from None

    async def search(self, query: Mapping[str, str]) -> Json:
        """The newest `limit` jobs whose request holds every one of the `words`."""
        words, limit = query.get("words", "").casefold().split(), query.get("limit", "")
        most = int(limit) if limit.isdecimal() and len(limit) < 7 else _JOBS_LISTED
        found: list[Json] = []
        async for job in self._services.jobs.outlines():
            if not words or _holds(job, words):
                if len(found) == most:
                    return {"jobs": found, "has_more": True}
                found.append(await self.describe(job))
        return {"jobs": found, "has_more": False}

    async def describe(self, job: "Job") -> Json:
        """Its true state. An outline will do."""
        facts = job_summary(job) | {"started": job.created}
        if await self._services.jobs.is_paused(job):
            return facts | {"status": "paused"}
        if not job.is_finished:
            return facts | ({"status": "interrupted"} if await self._services.jobs.is_interrupted(job) else {})
        if job.id not in self._endings:
            self._endings[job.id] = await self._ending(job)
        return facts | self._endings[job.id]

    async def outcome(self, job_id: str) -> Json:
        """Its state and what it spent. A finished job is loaded once."""
        if job_id in self._outcomes:
            return self._outcomes[job_id]
        job = await self.get(job_id)
        outcome = {"seconds": None} | await self.describe(job) | {"spend": job.spend, "failed": job.state == "failed"}
        if job.is_finished:
            self._outcomes[job_id] = outcome
        return outcome

    async def follow(self, job_id: str) -> Json:
        """Waiting, unlike reading, resumes a job whose process died and notices that no worker is there."""
        job, deadline = await self.get(job_id), time.monotonic() + _WATCH_S

        async def ignore(_number: int, _message: str) -> None:
            """The job itself carries its progress."""

        try:
            # Someone stopped a paused job's call, so a look at it must not spend.
            if not await self._services.jobs.is_paused(job):
                job = await self._services.jobs.wait(job_id, lambda: time.monotonic() < deadline, ignore)
        except ConfigError:
            job.warning = _OTHER_SETTINGS
        except InputError:
            job = await self.get(job_id)
        return await self.describe(job) | {
            "arguments": job.arguments,
            "progress": job.progress,
            "progress_count": job.progress_count,
            "findings": job.findings,
            "result": to_json(job.result) if isinstance(job.result, dict) else job.result,
            "has_report": bool(job.page),
        }

    async def report_page(self, job_id: str) -> str:
        page = (await self.get(job_id)).page
        if not page:
            raise InputError("This job has no report. Only finished research and deep search jobs have one.")
        # Sources open in a tab of their own, since the frame may show nothing from another host.
        return page.replace("<title>", '<base target="_blank"><title>', 1)

    async def export(self, job_id: str, form: str) -> tuple[str, bytes]:
        from scoutkit_research.render import FORMS, render

        if form not in FORMS:
            raise InputError(f"A report can be had as {', '.join(FORMS)}.")
        await self.report_page(job_id)
        try:
            report = await stored_report(self._services, job_id)
        except InputError:
            raise InputError("Another version of Scoutkit made this report. Print it, or run it again.") from None
        return await compute(render, report, form)

    async def _ending(self, job: "Job") -> Json:
        ending: Json = {"seconds": max(0, job.updated - datetime.fromisoformat(job.created).timestamp())}
        if job.state == "failed" and (error := job.error or (await self.get(job.id)).error):
            ending["error"] = error["message"]
        if job.state == "done":
            ending |= await self._services.jobs.attachment(job, "outcome") or {}
        return ending


def _holds(job: "Job", words: list[str]) -> bool:
    said = " ".join(job.arguments.get(name, "") for name in ("topic", "query", "text", "url")).casefold()
    return all(word in said or word == job.id for word in words)
