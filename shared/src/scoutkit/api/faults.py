"""Turns a vendor's refusal into an `ApiError` that says what happened and what to do."""

import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

from scoutkit.api.vendors import Vendor
from scoutkit.errors import ApiError, Fault
from scoutkit.loose_json import at, number_at, objects_at, text_at
from scoutkit.text.lines import one_line

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|too many tokens|(prompt|input) is too long|reduce the length"
    r"|token count.{0,40}exceeds|request too large|range of input length|prompt (exceeds max|超长)|too large for model"
    r"|no user query found",  # a chat template says so once the server has dropped the oldest messages
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient[_ ](balance|quota)|credit balance is too low|arrearage|余额不足", re.IGNORECASE)
# Alibaba says `insufficient_quota` of its limit of tokens a minute too.
_PASSING_QUOTA = re.compile(r"token-limit|allocated quota", re.IGNORECASE)
_BAD_KEY = re.compile(r"API[_ ]key[_ ](not valid|invalid|expired)|valid API key|incorrect API key", re.IGNORECASE)
_MODERATED = re.compile(r"Content Exists Risk|moderation|flagged|content.filter|inappropriate content|敏感")
_TITLES = {
    "key": "key rejected",
    "rate": "rate limited",
    "credit": "out of credit",
    "overflow": "the request is too long for the model",
    "transient": "server fault",
    "request": "request refused",
}
_LONGEST_WAIT_S = 31 * 86_400
_SHOWN_CHARS = 400


def refusal(vendor: Vendor, status: int, body: Any, retry_after_header: str = "") -> ApiError:
    body = at(body, 0) or body  # Gemini wraps its error in a list
    said = _without_key(_vendor_words(body), vendor)
    text = " ".join(filter(None, [said, *_codes(body)]))
    wait = _retry_after(retry_after_header, body)
    quirk = next((each for each in vendor.quirks if each.status == status and re.search(each.words, text)), None)
    fault = quirk.fault if quirk else _fault(status, text)
    advice = (quirk and quirk.advice) or _advice(vendor, fault, status, text, wait)
    shown = one_line(said, _SHOWN_CHARS).replace('"', "'") if vendor.quotable else ""
    detail = f'HTTP {status}: "{shown}"' if shown else f"HTTP {status}"
    wait = wait if fault in ("rate", "transient") else 0
    return ApiError(f"{_TITLES[fault]} ({detail}). {advice}", fault, wait, status=status, vendor_text=text)


def embedded_failure(vendor: Vendor, body: Any) -> ApiError | None:
    """A failure that came inside an HTTP 200, because the reply had already begun."""
    error = at(body, "error") or at(body, "choices", 0, "error")
    if not error:
        return None
    status = number_at(error, "http_status") or number_at(error, "code") or 502
    return refusal(vendor, int(status) if 400 <= status < 600 else 502, {"error": error})


def _fault(status: int, text: str) -> Fault:
    """The words count for more than the status, which vendors choose freely."""
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(text)):
        return "key"
    if status in (402, 409, 432, 433) or (_NO_CREDIT.search(text) and not _PASSING_QUOTA.search(text)):
        return "credit"
    if status == 413 or _OVERFLOW.search(text):
        # "Too many tokens" with a 429 is a limit for each minute, which passes.
        return "rate" if status == 429 and "too large" not in text.lower() else "overflow"
    if status == 429:
        return "rate"
    return "transient" if status == 408 or status >= 500 else "request"


def _vendor_words(body: Any) -> str:
    invalid_fields = objects_at(body, "detail") or objects_at(body, "message", "detail")
    parts = [
        text_at(body, "error"),
        text_at(body, "error", "message"),
        text_at(body, "error", "detail"),
        text_at(body, "error", "param"),  # MiMo's useful text
        text_at(body, "error", "metadata", "raw"),  # the words of OpenRouter's provider
        text_at(body, "message"),
        text_at(body, "msg"),
        text_at(body, "detail"),
        text_at(body, "detail", "error"),
        *(f"{text_at(each, 'msg')} at {each.get('loc')}" for each in invalid_fields[:5]),
    ]
    return one_line(": ".join(dict.fromkeys(filter(None, parts))), 2000)


def _codes(body: Any) -> list[str]:
    paths = [("error", "type"), ("error", "code"), ("error", "metadata", "reason"), ("type",), ("code",), ("tag",)]
    return [text_at(body, *path)[:80] for path in paths]


def _without_key(said: str, vendor: Vendor) -> str:
    """Vendors echo the two ends of a key. A short key is a placeholder, and may be an ordinary word."""
    key = vendor.key.get_secret_value()
    if len(key) < 12:
        return said
    return " ".join("[hidden]" if key[:8] in word or key[-4:] in word else word for word in said.split())


def _retry_after(header: str, body: Any) -> float:
    seconds = (
        number_at(header)
        or number_at(body, "error", "retry_after_seconds")
        or number_at(body, "error", "availability", "retry_after")
        or number_at("".join(text_at(each, "retryDelay") for each in objects_at(body, "error", "details")).rstrip("s"))
    )
    if seconds is None:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return min(max(seconds, 0), _LONGEST_WAIT_S)


def _advice(vendor: Vendor, fault: Fault, status: int, text: str, wait: float) -> str:
    key = f"Check {vendor.key_variable}." if vendor.key else f"Set {vendor.key_variable}."
    by_fault = {
        "key": key if vendor.key_variable else f"Check {vendor.base_variable}.",
        "rate": f"Retry in {wait:.0f} s." if wait else "Retry soon.",
        "credit": f"Top up the account of {vendor.key_variable or 'it'}.",
        "overflow": "Use a larger context.",
        "transient": "Try again later.",
    }
    if fault in by_fault:
        return by_fault[fault]
    if status == 421 or _MODERATED.search(text):
        return "The vendor's moderation blocked it; reword the request."
    if re.search(r"model|No endpoints|deployment", text, re.IGNORECASE):
        return "Check the model's name in the settings."
    if status == 403:
        return "The account or region is not allowed; check the vendor's console."
    return f"Check {vendor.base_variable}." if status < 400 or status in (404, 405) else "Check the settings."
