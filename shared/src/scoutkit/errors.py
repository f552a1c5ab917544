"""Failures, divided by who can mend them. Every message names the cause and the next move."""

from typing import Any, Literal


class ScoutkitError(Exception):
    """A failure whose message is fit to show to a user or a model."""


class InputError(ScoutkitError):
    """The caller can mend it: a bad argument, or a file that is not what it should be."""


class RefusedError(ScoutkitError):
    """The path or address lies outside the allowed bounds."""


class ConfigError(ScoutkitError):
    """The operator can mend it: a missing key or extra, or a bad setting."""


class UpstreamError(ScoutkitError):
    """A web site or a vendor's API failed."""


Fault = Literal["key", "credit", "rate", "transient", "timeout", "overflow", "request", "no_search"]


class ApiError(UpstreamError):
    """A vendor's failure. `fault` decides what follows: a retry, a rest, a smaller request or the next provider."""

    def __init__(self, message: str, fault: Fault, retry_after: float = 0) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after


# The names are stored in jobs, so they stay as they are.
_STORED_KINDS = {"input": InputError, "refused": RefusedError, "config": ConfigError, "upstream": UpstreamError}


def pack_error(error: ScoutkitError) -> dict[str, Any]:
    if isinstance(error, ApiError):
        return {"message": str(error), "fault": error.fault, "retry_after": error.retry_after}
    kind = next((name for name, kind in _STORED_KINDS.items() if isinstance(error, kind)), "")
    return {"message": str(error), "kind": kind}


def unpack_error(packed: dict[str, Any]) -> ScoutkitError:
    if "fault" in packed:
        return ApiError(packed["message"], packed["fault"], packed["retry_after"])
    return _STORED_KINDS.get(packed["kind"], ScoutkitError)(packed["message"])
