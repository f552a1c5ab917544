"""The id that ties a log line to the call or the job that caused it."""

from contextvars import ContextVar

call_id: ContextVar[str] = ContextVar("call_id", default="")
