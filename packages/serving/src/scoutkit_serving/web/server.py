"""The parts that the search and research servers have in common: `get_result`, and reports as resources."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from fastmcp import Context
from fastmcp.resources import Resource
from fastmcp.utilities.versions import VersionSpec
from mcp_types import ToolAnnotations
from pydantic import Field

from scoutkit.errors import InputError, ScoutkitError
from scoutkit_serving.calls import FailureLabel
from scoutkit_serving.server import OnDemand, Server, new_server
from scoutkit_serving.web.services import WebServices
from scoutkit_serving.web.waiting import hand_over, job_summary, patience, progress_to

if TYPE_CHECKING:
    from scoutkit_jobs.job import Job

QueryText = Annotated[str, Field(description="What to find, as a question or keywords.")]
Recency = Annotated[Literal["any", "day", "week", "month", "year"], Field(description="Only pages this recent.")]
Sites = Annotated[str, Field(description="Only these sites, with commas: python.org, bbc.com")]

_RECENT_JOBS = 30
_REPORTS = "scoutkit://reports/"
_FOLLOWS_JOBS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
_SLOW_CALLS = "A slow call returns a job_id; the work goes on, and get_result gives its result."


def new_web_server(
    name: str, instructions: str, services: WebServices, failure_label: FailureLabel | None = None
) -> Server:
    server = new_server(
        name, f"{instructions} {_SLOW_CALLS}", services.settings, on_close=services.aclose, failure_label=failure_label
    )
    server.services = services
    server.add_provider(_Reports(services))
    return server


def add_get_result(server: Server, services: WebServices) -> None:
    @server.tool(annotations=_FOLLOWS_JOBS, output_schema=None)
    async def get_result(
        context: Context,
        job_id: Annotated[str, Field(description="From an earlier result. Leave out to list recent jobs.")] = "",
        start: Annotated[int, Field(description="For the next page of a long result.")] = 0,
        cancel: Annotated[bool, Field(description="Stop the job.")] = False,
    ) -> str:
        """Wait for a call that returned a job_id. Call again while its status is running or queued."""
        from scoutkit_serving.web.paging import to_json

        jobs, job_id = services.jobs, job_id.strip("\"'` \n").lower()
        if not job_id and cancel:
            raise InputError("`cancel` needs a `job_id`. Call get_result with no arguments to list the jobs.")
        if not job_id:
            return to_json({"jobs": [job_summary(job) for job in await jobs.recent(_RECENT_JOBS)]})
        waiting = (
            jobs.cancel(job_id) if cancel else jobs.wait(job_id, patience(services), progress_to(services, context))
        )
        return await hand_over(services, await waiting, start)


class _Reports(OnDemand):
    def __init__(self, services: WebServices) -> None:
        super().__init__()
        self._services = services

    async def _list_resources(self) -> Sequence[Resource]:
        try:
            jobs = await self._services.jobs.recent(_RECENT_JOBS)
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
        from scoutkit_serving.web.paging import to_json

        is_text = isinstance(job.result, str)
        return Resource.from_function(
            lambda: self._services.settings.redact(job.result if isinstance(job.result, str) else to_json(job.result)),
            uri=_REPORTS + job.id,
            name=job_summary(job)["subject"],
            description=f"The result of {job.kind}, started {job.created[:16]}.",
            mime_type="text/markdown" if is_text else "application/json",
        )
