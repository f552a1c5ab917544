"""The id that ties a log line to the call or the job that caused it."""

from contextvars import ContextVar

call_id: ContextVar[str] = ContextVar("call_id", default="")
# Whoever watches a call puts a list here, and finds in it the ids of the jobs that the call started or joined.
jobs_of_call: ContextVar[list[str]] = ContextVar("jobs_of_call")
