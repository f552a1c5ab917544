"""Failures, divided by who can mend them. Every message names the cause and the next move."""

import re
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


Fault = Literal["key", "credit", "rate", "transient", "timeout", "overflow", "request", "no_search", "output_limit"]


class ApiError(UpstreamError):
    """A vendor's failure. `fault` decides what follows: a retry, a rest, a smaller request or the next provider.

    `status` is the HTTP status, or 0. `vendor_text` is the vendor's own words, with none of ours.
    """

    def __init__(
        self, message: str, fault: Fault, retry_after: float = 0, *, status: int = 0, vendor_text: str = ""
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.status = status
        self.vendor_text = vendor_text

    @property
    def refuses_tools(self) -> bool:
        """Whether the server or its model will not take a request that offers tools."""
        return self.fault == "request" and bool(re.search(r"tool|function.call", self.vendor_text, re.IGNORECASE))


# The names are stored in jobs, so they stay as they are.
_STORED_KINDS = {"input": InputError, "refused": RefusedError, "config": ConfigError, "upstream": UpstreamError}


def pack_error(error: ScoutkitError) -> dict[str, Any]:
    if isinstance(error, ApiError):
        names = ("fault", "retry_after", "status", "vendor_text")
        return {"message": str(error)} | {name: getattr(error, name) for name in names}
    kind = next((name for name, kind in _STORED_KINDS.items() if isinstance(error, kind)), "")
    return {"message": str(error), "kind": kind}


def unpack_error(packed: dict[str, Any]) -> ScoutkitError:
    if "fault" in packed:
        status, said = packed.get("status", 0), packed.get("vendor_text", "")
        return ApiError(packed["message"], packed["fault"], packed["retry_after"], status=status, vendor_text=said)
    return _STORED_KINDS.get(packed["kind"], ScoutkitError)(packed["message"])
