"""Finished reports as MCP resources."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fastmcp.resources import Resource
from fastmcp.utilities.versions import VersionSpec

from scoutkit.errors import ScoutkitError
from scoutkit_serving.server import OnDemand
from scoutkit_tools.job_results import RECENT_JOBS, job_summary
from scoutkit_tools.paging import to_json
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job

_REPORTS = "scoutkit://reports/"


class Reports(OnDemand):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services

    async def _list_resources(self) -> Sequence[Resource]:
        try:
            jobs = await self._services.jobs.recent(RECENT_JOBS)
        except ScoutkitError:
            return []
        return [self._resource(job) for job in jobs if job.result is not None and job.lane != "quick"]

    async def _get_resource(self, uri: str, version: VersionSpec | None = None) -> Resource | None:
        try:
            job = await self._services.jobs.get(uri.removeprefix(_REPORTS))
        except ScoutkitError:
            return None
        return None if job.result is None else self._resource(job)

    def _resource(self, job: "Job") -> Resource:
        is_text = isinstance(job.result, str)
        return Resource.from_function(
            lambda: self._services.settings.redact(job.result if isinstance(job.result, str) else to_json(job.result)),
            uri=_REPORTS + job.id,
            name=job_summary(job)["subject"],
            description=f"The result of {job.kind}, started {job.created[:16]}.",
            mime_type="text/markdown" if is_text else "application/json",
        )
