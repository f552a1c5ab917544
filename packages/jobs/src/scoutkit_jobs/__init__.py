"""Long work that outlives a request, a process or a machine."""

from scoutkit_jobs.job import Job
from scoutkit_jobs.runner import JobRunner

__all__ = ["Job", "JobRunner"]
