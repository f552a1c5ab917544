"""The reader, the providers and the job runner of one process, each made when it is first needed."""

import logging
import time
from functools import cached_property
from typing import TYPE_CHECKING

from scoutkit.config import Settings
from scoutkit_serving.logs import call_id

if TYPE_CHECKING:
    from scoutkit.run import Run
    from scoutkit_jobs.job import Job, Result
    from scoutkit_jobs.runner import JobRunner
    from scoutkit_search.web import Web

log = logging.getLogger(__name__)


class WebServices:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def web(self) -> "Web":
        from scoutkit_search.web import Web

        return Web(self.settings)

    @cached_property
    def jobs(self) -> "JobRunner":
        from scoutkit_jobs.runner import JobRunner

        return JobRunner(self.settings, self._perform)

    @property
    def is_in_use(self) -> bool:
        return "web" in vars(self)

    async def aclose(self) -> None:
        for name in ("jobs", "web"):
            if part := vars(self).pop(name, None):
                await part.aclose()

    async def _perform(self, job: "Job", run: "Run") -> "Result":
        from scoutkit_serving.web.tasks import perform

        call_id.set(call_id.get() or job.id)
        started, problem = time.monotonic(), "stopped"
        try:
            result = await perform(self.web, job, run)
            problem = ""
        except Exception as error:
            problem = str(error) or type(error).__name__
            raise
        finally:
            # It may end long after its call, or in a worker, where no call's line tells of it.
            if job.lane != "quick":
                fields = {"job_id": job.id, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
                log.info("job", extra={"fields": fields | {"error": problem}})
        return result
