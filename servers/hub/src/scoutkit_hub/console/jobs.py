"""The console's list of jobs, and all that it shows of one."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from cachetools import LRUCache

from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit_tools.job_results import job_summary
from scoutkit_tools.onlooker import article_of, job_for_onlooker, progress_of, state_of, watch
from scoutkit_tools.paging import to_json
from scoutkit_tools.services import Services
from scoutkit_tools.stored_reports import exported

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_WORD = re.compile(r'[^\s"“”„«»]+')  # People put quotation marks around what they look for.
_JOBS_LISTED = 50
_ENDINGS_KEPT = 2000
_SEARCHED_CHARS_KEPT = 20_000_000


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._endings: LRUCache[str, Json] = LRUCache(_ENDINGS_KEPT)
        self._outcomes: LRUCache[str, Json] = LRUCache(_ENDINGS_KEPT)
        self._texts: LRUCache[str, str] = LRUCache(_SEARCHED_CHARS_KEPT, len)

    async def get(self, job_id: str) -> "Job":
        return await job_for_onlooker(self._services, job_id)

    async def search(self, query: Mapping[str, str]) -> Json:
        """The newest `limit` jobs whose request and report hold all the `words`. Checks are a list of their own."""
        words, limit = _WORD.findall(query.get("words", "").casefold()), query.get("limit", "")
        most = int(limit) if limit.isdecimal() and len(limit) < 7 else _JOBS_LISTED
        found: list[Json] = []
        async for job in self._services.jobs.outlines():
            if (job.kind == "check_citations") == (query.get("view") == "check") and await self._holds(job, words):
                if len(found) == most:
                    return {"jobs": found, "has_more": True}
                found.append(await self.describe(job))
        return {"jobs": found, "has_more": False}

    async def describe(self, job: "Job") -> Json:
        if job.is_finished and job.id not in self._endings:
            self._endings[job.id] = await self._ending(job)
        return await state_of(self._services, job) | self._endings.get(job.id, {})

    async def outcome(self, job_id: str) -> Json:
        """Its state and what it spent. A finished job is loaded once."""
        if job_id in self._outcomes:
            return self._outcomes[job_id]
        job = await self.get(job_id)
        outcome = {"seconds": None} | await self.describe(job) | {"spend": job.spend, "failed": job.state == "failed"}
        if job.is_finished:
            self._outcomes[job_id] = outcome
        return outcome

    async def delete(self, job: "Job") -> Json:
        await self._services.jobs.delete(job.id)
        self._outcomes.pop(job.id, None)
        return {}

    async def follow(self, job_id: str) -> Json:
        job = await watch(self._services, await self.get(job_id))
        return await self.describe(job) | {
            **progress_of(job),
            "arguments": job.arguments,
            "result": to_json(job.result) if isinstance(job.result, dict) else job.result,
            "report": await article_of(self._services, job),
            "has_old_page": bool(job.page),
            "follows": await self.followed(job.arguments),
        }

    async def followed(self, arguments: Json) -> Json | None:
        """The report that a request builds on. It is empty if that is gone, and None if there never was one."""
        if not (earlier := arguments.get("follow_up") or arguments.get("job_id")):
            return None
        try:
            return job_summary(await self.get(earlier))
        except InputError:
            return {}

    async def article(self, job_id: str, start: str) -> Json:
        at = int(start) if start.isdecimal() and len(start) < 10 else 0
        return {"report": await article_of(self._services, await self.get(job_id), at)}

    async def old_page(self, job_id: str) -> str:
        """The first release kept a report only as a page."""
        page = (await self.get(job_id)).page
        if not page:
            raise InputError("This job has no page of its own.")
        # Sources open in a tab of their own, since the frame may show nothing from another host.
        return page.replace("<title>", '<base target="_blank"><title>', 1)

    async def export(self, job_id: str, form: str) -> tuple[str, bytes]:
        from scoutkit_research.render import FORMS

        if form not in FORMS:
            raise InputError(f"A report can be had as {', '.join(FORMS)}.")
        await self.get(job_id)
        try:
            return await exported(self._services, job_id, form)
        except InputError:
            raise InputError("This job has no report that can be saved. Run it again.") from None

    async def _ending(self, job: "Job") -> Json:
        ending: Json = {"seconds": max(0, job.updated - datetime.fromisoformat(job.created).timestamp())}
        if job.state == "failed" and (error := job.error or (await self.get(job.id)).error):
            ending["error"] = error["message"]
        if job.state == "done":
            ending |= await self._services.jobs.attachment(job, "outcome") or {}
        return ending

    async def _holds(self, job: "Job", words: list[str]) -> bool:
        if not words:
            return True
        said = " ".join(job.arguments.get(name, "") for name in ("topic", "query", "text", "url")).casefold()
        if job.state == "done" and job.lane != "quick":
            if job.id not in self._texts:
                result = (await self.get(job.id)).result or ""
                text = result if isinstance(result, str) else result.get("report") or result.get("answer", "")
                self._texts[job.id] = text.casefold()
            said += f" {self._texts[job.id]}"
        return all(word in said or word == job.id for word in words)
