"""JSON over HTTP to a vendor, with the one retry policy of all API calls."""

import asyncio
import json
import logging
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl

import httpx

from scoutkit import __version__
from scoutkit.api.faults import embedded_failure, refusal
from scoutkit.api.pacing import LONGEST_WAIT_S, Pace
from scoutkit.api.streams import events, is_stream
from scoutkit.api.vendors import Vendor
from scoutkit.config import Settings
from scoutkit.errors import ApiError, ConfigError
from scoutkit.loose_json import Json, number_at, parse_json
from scoutkit.network import proxy_for, tls_context
from scoutkit.run import Run, Spend

log = logging.getLogger(__name__)

RETRY_PAUSES_S = (0.5, 1.5)
_CONNECT_TIMEOUT_S = 10
_MAX_REPLY_BYTES = 25_000_000


@dataclass(frozen=True)
class Call:
    """A POST if it has a body, else a GET. `check` raises `ApiError` for a reply that is no answer."""

    vendor: Vendor
    path: str
    body: Json | None = None
    params: dict[str, str] | None = None
    check: Callable[[Json], object] | None = None
    gather: Callable[[AsyncIterator[Json]], Awaitable[Json]] | None = None  # makes one reply of a stream
    translate: Callable[[Json], Json] | None = None  # gives a model's reply the shape of Chat Completions
    retries: bool = True
    is_json: bool = True  # otherwise the reply is given as {"text": ...}
    passes_with: int = 200  # for a check of the set-up, the status that means all is well


class ApiClient:
    def __init__(self, settings: Settings) -> None:
        self.spend_by_vendor: defaultdict[str, Spend] = defaultdict(Spend)
        self.latest_faults: dict[str, str] = {}  # by vendor; "" if its latest call was answered
        self._settings = settings
        self._clients: dict[str, httpx.AsyncClient] = {}
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def send(self, call: Call, run: Run) -> Json:
        """The reply, within the vendor's one deadline; keep-alive bytes would defeat a timeout per read."""

        async def send_and_note(step: Run) -> Json:
            try:
                reply = await self._send_in_time(call, step)
            except ApiError as error:
                if call.passes_with == 200:
                    self.latest_faults[call.vendor.name] = str(error)
                raise
            self.latest_faults[call.vendor.name] = ""
            return reply

        reply = await run.recorded_step([call.vendor.name, call.path, call.body, call.params], send_and_note)
        run.vendors.add(call.vendor.name)
        return reply

    async def _send_in_time(self, call: Call, run: Run) -> Json:
        try:
            async with asyncio.timeout(call.vendor.timeout_s) as deadline:
                return await self._send_with_retries(call, run, deadline)
        except TimeoutError:
            raise out_of_time(call.vendor.timeout_s) from None

    async def _send_with_retries(self, call: Call, run: Run, deadline: asyncio.Timeout) -> Json:
        for pause in RETRY_PAUSES_S if call.retries else ():
            try:
                return await self._attempt_in_turn(call, run, deadline)
            except ApiError as error:
                wait = max(error.retry_after, pause * random.uniform(0.75, 1.25))
                left = (deadline.when() or 0) - asyncio.get_running_loop().time()
                if error.fault not in ("rate", "transient") or wait > min(call.vendor.patience_s, left):
                    raise
                log.debug("retrying %s in %.1f s: %s", call.vendor.name, wait, error)
            await asyncio.sleep(wait)
        return await self._attempt_in_turn(call, run, deadline)

    async def _attempt_in_turn(self, call: Call, run: Run, deadline: asyncio.Timeout) -> Json:
        if not call.vendor.is_paced or not call.retries:
            return await self._attempt(call, run)
        pace = self._paces[call.vendor.name]
        # The wait is ours, so it is not the vendor's time.
        now = asyncio.get_running_loop().time
        left = (deadline.when() or 0) - now()
        deadline.reschedule(now() + LONGEST_WAIT_S + left)
        try:
            await pace.wait_for_turn()
        finally:
            if not deadline.expired():
                deadline.reschedule(now() + left)
        try:
            reply = await self._attempt(call, run)
        except ApiError as error:
            if error.fault == "rate":
                pace.note_refusal()
            raise
        pace.note_answer()
        return reply

    async def _attempt(self, call: Call, run: Run) -> Json:
        vendor = call.vendor
        try:
            async with asyncio.timeout(vendor.attempt_s):
                reply = await self._exchange(call)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            if "CERTIFICATE" in str(error).upper():
                message = f"its certificate is not trusted ({error}). Add yours to the system, or set SSL_CERT_FILE."
                raise ApiError(message, "request") from None
            raise ApiError(
                f"no reply ({type(error).__name__}). Check the network, the proxy and {vendor.base_variable}.",
                "transient",
            ) from None
        failure = embedded_failure(vendor, reply)
        reply = call.translate(reply) if call.translate else reply
        cached = number_at(reply, "usage", "prompt_tokens_details", "cached_tokens")
        spent = Spend(
            input_tokens=int(number_at(reply, "usage", "prompt_tokens") or 0),
            output_tokens=int(number_at(reply, "usage", "completion_tokens") or 0),
            cost_usd=number_at(reply, *vendor.cost_at) or 0,
            cached_tokens=int(cached or number_at(reply, "usage", "prompt_cache_hit_tokens") or 0),
        )
        run.spend.add(spent)
        self.spend_by_vendor[vendor.name].add(spent)
        if failure:
            raise failure
        if call.check:
            call.check(reply)
        return reply

    async def _exchange(self, call: Call) -> Json:
        vendor = call.vendor
        headers = dict(vendor.headers)
        if key := vendor.key.get_secret_value():
            headers |= {vendor.key_header: key} if vendor.key_header else {"Authorization": f"Bearer {key}"}
        content = None
        if call.body is not None:
            headers["Content-Type"] = "application/json"
            content = json.dumps(call.body, ensure_ascii=False).encode(errors="replace")
        # An address may carry a query, such as Azure's `api-version`.
        root, _, query = vendor.base_url.partition("?")
        method, params = "GET" if content is None else "POST", dict(parse_qsl(query)) | (call.params or {})
        async with self._client(vendor).stream(
            method, root.rstrip("/") + call.path, params=params or None, headers=headers, content=content
        ) as got:
            if got.status_code == 200 and call.gather and is_stream(got.headers.get("content-type", "")):
                text = json.dumps(await call.gather(events(_bounded(got))))
            else:
                text = b"".join([chunk async for chunk in _bounded(got)]).decode("utf-8-sig", "replace")
        reply = parse_json(self._settings.redact(text))
        if got.status_code != 200:
            is_plain = reply is None and not text.lstrip().startswith("<")
            body = {"message": self._settings.redact(text)} if is_plain else reply
            raise refusal(vendor, got.status_code, body, got.headers.get("retry-after", ""))
        if not call.is_json:
            return {"text": text}
        if not isinstance(reply, dict):
            what = "is not JSON" if text.strip() else "is empty"
            raise ApiError(f"the reply {what}. Try again, or check {vendor.base_variable}.", "transient")
        return reply

    def _client(self, vendor: Vendor) -> httpx.AsyncClient:
        if vendor.base_url not in self._clients:
            try:
                url = httpx.URL(vendor.base_url)
                self._clients[vendor.base_url] = httpx.AsyncClient(
                    proxy=proxy_for(self._settings, url.scheme, url.host, url.port),
                    # Redirects are not followed, so an http address never needs certificates.
                    verify=url.scheme == "https" and tls_context(self._settings),
                    trust_env=False,
                    timeout=httpx.Timeout(None, connect=_CONNECT_TIMEOUT_S),
                    limits=httpx.Limits(max_connections=None, max_keepalive_connections=8),
                    headers={"User-Agent": f"scoutkit/{__version__}", "Accept-Encoding": "gzip"},
                )
            except (ValueError, httpx.InvalidURL):
                raise ConfigError(f"{vendor.base_variable} or a proxy variable is not a usable address.") from None
        return self._clients[vendor.base_url]


def out_of_time(seconds: float) -> ApiError:
    return ApiError(f"no answer within {seconds:.3g} s. Try again, or raise the timeout.", "timeout")


async def _bounded(response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > _MAX_REPLY_BYTES:
            raise ApiError(f"the reply is over {_MAX_REPLY_BYTES // 1_000_000} MB. Check the address.", "request")
        yield chunk
