"""Turns a vendor's refusal into an `ApiError` that says what happened and what to do."""

import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError
from scoutkit.loose_json import at, number_at, text_at
from scoutkit.text.lines import one_line

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|too many tokens|(prompt|input) is too long|reduce the length"
    r"|token count.{0,40}exceeds",
    re.IGNORECASE,
)
_MIMO_PLUGIN_PAGE = "https://platform.xiaomimimo.com/#/console/plugin"
_LONGEST_WAIT_S = 31 * 86_400


def refusal(vendor: Vendor, status: int, body: Any, retry_after_header: str = "") -> ApiError:
    said = _vendor_words(body) if vendor.quotable else ""
    detail = f'HTTP {status}: "{said}"' if said else f"HTTP {status}"
    wait = _retry_after(retry_after_header, body)
    if status == 401:
        # The vendor's own words may echo part of the key.
        return ApiError(f"key rejected (HTTP 401). {_key_advice(vendor)}", "key")
    if status == 429 or text_at(body, "error", "metadata", "reason") == "in_flight_budget_exhausted":
        return ApiError(f"rate limited ({detail}). Retry {f'in {wait:.0f} s' if wait else 'soon'}.", "rate", wait)
    if status in (402, 409, 432, 433):
        return ApiError(f"out of credit ({detail}). Top up the account of {vendor.key_variable or 'it'}.", "credit")
    if status == 413 or _OVERFLOW.search(said + text_at(body, "error", "type") + text_at(body, "error", "code")):
        return ApiError(f"the request is too long for the model ({detail}). Use a larger context.", "overflow")
    if status == 408 or status >= 500:
        return ApiError(f"server fault ({detail}). Try again later.", "transient", wait)
    return ApiError(f"request refused ({detail}). {_request_advice(vendor, status, said)}", "request")


def embedded_failure(vendor: Vendor, body: Any) -> ApiError | None:
    """A failure that came inside an HTTP 200, because the reply had already begun."""
    error = at(body, "error") or at(body, "choices", 0, "error")
    if not error:
        return None
    status = number_at(error, "http_status") or number_at(error, "code") or 502
    return refusal(vendor, int(status) if 400 <= status < 600 else 502, {"error": error})


def _vendor_words(body: Any) -> str:
    parts = [
        text_at(body, "error"),
        text_at(body, "error", "message"),
        text_at(body, "error", "param"),  # MiMo's useful text
        text_at(body, "error", "metadata", "raw"),  # the words of OpenRouter's provider
        text_at(body, "message"),
        text_at(body, "detail"),
        text_at(body, "detail", "error"),
        text_at(body, "detail", 0, "msg"),
    ]
    return one_line(": ".join(filter(None, parts)), 240).replace('"', "'")


def _retry_after(header: str, body: Any) -> float:
    seconds = (
        number_at(header)
        or number_at(body, "error", "retry_after_seconds")
        or number_at(body, "error", "availability", "retry_after")
    )
    if seconds is None:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return min(max(seconds, 0), _LONGEST_WAIT_S)


def _key_advice(vendor: Vendor) -> str:
    if vendor.name == "mimo" and vendor.key.get_secret_value().startswith(("tp-", "ttp-")):
        return "MIMO_API_KEY is a Token Plan key: set MIMO_BASE_URL to the host in your console, or use an sk- key."
    if not vendor.key_variable:
        return f"Check {vendor.base_variable}."
    return f"Check {vendor.key_variable}." if vendor.key else f"Set {vendor.key_variable}."


def _request_advice(vendor: Vendor, status: int, said: str) -> str:
    if "webSearchEnabled" in said:
        return f"Switch on the Web Search plugin at {_MIMO_PLUGIN_PAGE}; it takes up to 5 minutes."
    if vendor.name == "searxng" and status == 403:
        return "Add `json` to `search.formats` in the server's settings.yml."
    if status == 421 or re.search("Content Exists Risk|moderation|flagged", said):
        return "The vendor's moderation blocked it; reword the request."
    if re.search(r"\bmodel|No endpoints", said, re.IGNORECASE):
        return "Check the model's name in the settings."
    if status == 403:
        return "The account or region is not allowed; check the vendor's console."
    return f"Check {vendor.base_variable}." if status < 400 or status in (404, 405) else "Check the settings."
