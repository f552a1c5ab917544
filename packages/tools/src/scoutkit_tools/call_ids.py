"""The ids that tie work to the call, the job and the person that caused it."""

from contextvars import ContextVar

call_id: ContextVar[str] = ContextVar("call_id", default="")
# Whoever watches a call puts a list here, and finds in it the ids of the jobs that the call started or joined.
jobs_of_call: ContextVar[list[str]] = ContextVar("jobs_of_call")
# The person who signed in. It is empty for the token's holder and for a local client.
owner: ContextVar[str] = ContextVar("owner", default="")
