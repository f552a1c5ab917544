"""What the servers have done: Prometheus metrics, and the latest calls."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator

from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from mcp_types import CallToolRequestParams
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector

from scoutkit.loose_json import Json
from scoutkit.text.lines import one_line
from scoutkit_serving.server import Server
from scoutkit_tools.call_ids import call_id, jobs_of_call, owner
from scoutkit_tools.services import Services

_CALLS_KEPT = 100
_SAID_CHARS = 300
_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Activity:
    def __init__(self, servers: list[FastMCP], services: Services | None = None) -> None:
        self.registry = CollectorRegistry()
        self.since = time.time()
        self.calls_by_owner: defaultdict[str, deque[Json]] = defaultdict(lambda: deque(maxlen=_CALLS_KEPT))
        self.services = next((server.services for server in servers if isinstance(server, Server)), services)
        labels = ["server", "tool"]
        self._calls = Counter("scoutkit_calls", "Tool calls.", labels, registry=self.registry)
        self._errors = Counter("scoutkit_errors", "Tool calls that failed.", labels, registry=self.registry)
        self._seconds = Histogram(
            "scoutkit_call_seconds", "Time of a call.", labels, buckets=_SECONDS, registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        if self.services:
            self.registry.register(WebCounts(self.services))
        for server in servers:
            server.middleware.insert(0, _Watcher(self, server))

    @property
    def latest_calls(self) -> deque[Json]:
        """Those of whoever is asking."""
        return self.calls_by_owner[owner.get()]

    def count_call(self, server: str, tool: str, seconds: float, failed: bool) -> None:
        self._calls.labels(server, tool).inc()
        self._errors.labels(server, tool).inc(failed)
        self._seconds.labels(server, tool).observe(seconds)


class WebCounts(Collector):
    """Reads the counts that the library keeps anyway, so that it need not know Prometheus."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        attempts = CounterMetricFamily("scoutkit_provider_attempts", "Searches tried.", labels=["provider", "outcome"])
        lookups = CounterMetricFamily("scoutkit_cache_lookups", "Cache hits and misses.", labels=["cache", "outcome"])
        tokens = CounterMetricFamily("scoutkit_tokens", "Model tokens.", labels=["vendor", "direction"])
        cached = CounterMetricFamily("scoutkit_cached_tokens", "Input tokens read from a cache.", labels=["vendor"])
        cost = CounterMetricFamily("scoutkit_cost_usd", "Cost, where the vendor states it.", labels=["vendor"])
        if self._services.has_used_the_web:
            searcher, parts = self._services.parts.searcher, self._services.parts
            for labels, count in list(searcher.chain.outcomes.items()):
                attempts.add_metric(labels, count)
            for name, cache in (("search", searcher), ("page", parts.reader)):
                lookups.add_metric([name, "hit"], cache.cache_hits)
                lookups.add_metric([name, "miss"], cache.cache_misses)
            for vendor, spend in list(parts.api.spend_by_vendor.items()):
                tokens.add_metric([vendor, "input"], spend.input_tokens)
                tokens.add_metric([vendor, "output"], spend.output_tokens)
                cached.add_metric([vendor], spend.cached_tokens)
                cost.add_metric([vendor], spend.cost_usd)
        yield from (attempts, lookups, tokens, cached, cost)


class _Watcher(Middleware):
    def __init__(self, activity: Activity, server: FastMCP) -> None:
        self._activity = activity
        self._server = server

    async def on_call_tool(
        self, context: MiddlewareContext[CallToolRequestParams], call_next: CallNext[CallToolRequestParams, ToolResult]
    ) -> ToolResult:
        name, started, status = context.message.name, time.monotonic(), "cancelled"
        call: Json = {"time": time.time(), "call_id": "", "server": self._server.name, "tool": one_line(name, 60)}
        call |= {"subject": self._subject(context.message), "status": "running", "failed": False, "jobs": []}
        # A view's many small calls would bury the others.
        if not (isinstance(self._server, Server) and name in self._server.tools_for_views):
            self._activity.latest_calls.appendleft(call)
        jobs_of_call.set(call["jobs"])
        try:
            result = await call_next(context)
            status = "failed" if result.is_error else "done"
        finally:
            seconds = round(time.monotonic() - started, 3)
            call |= {"call_id": call_id.get(), "status": status, "seconds": seconds, "failed": status == "failed"}
        if result.is_error:
            call["error"] = one_line("".join(getattr(block, "text", "") for block in result.content), _SAID_CHARS)
            # A caller must not be able to mint labels.
            call["tool"] = name = name if await self._server.get_tool(name) else "unknown"
        self._activity.count_call(self._server.name, name, seconds, result.is_error)
        return result

    def _subject(self, request: CallToolRequestParams) -> str:
        words = next((each for each in (request.arguments or {}).values() if isinstance(each, str) and each), "")
        services = self._activity.services
        # A key that was cut short would no longer be recognised.
        return one_line(services.settings.redact(words) if services else words, _SAID_CHARS)
