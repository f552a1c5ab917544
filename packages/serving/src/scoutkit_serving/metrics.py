"""What the servers have done: Prometheus metrics, and the latest calls."""

import time
from collections import deque
from collections.abc import Iterator

from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from mcp_types import CallToolRequestParams
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector

from scoutkit.loose_json import Json
from scoutkit_serving.server import Server
from scoutkit_tools.call_ids import call_id
from scoutkit_tools.services import Services

_CALLS_KEPT = 100
_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Activity:
    def __init__(self, servers: list[FastMCP]) -> None:
        self.registry = CollectorRegistry()
        self.latest_calls: deque[Json] = deque(maxlen=_CALLS_KEPT)
        self.services = next((server.services for server in servers if isinstance(server, Server)), None)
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

    def note_call(self, server: str, tool: str, seconds: float, failed: bool) -> None:
        self._calls.labels(server, tool).inc()
        self._errors.labels(server, tool).inc(failed)
        self._seconds.labels(server, tool).observe(seconds)
        call = {"time": time.time(), "call_id": call_id.get(), "server": server, "tool": tool}
        self.latest_calls.appendleft(call | {"seconds": round(seconds, 3), "failed": failed})


class WebCounts(Collector):
    """Reads the counts that the library keeps anyway, so that it need not know Prometheus."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        attempts = CounterMetricFamily("scoutkit_provider_attempts", "Searches tried.", labels=["provider", "outcome"])
        lookups = CounterMetricFamily("scoutkit_cache_lookups", "Cache hits and misses.", labels=["cache", "outcome"])
        tokens = CounterMetricFamily("scoutkit_tokens", "Model tokens.", labels=["vendor", "direction"])
        cost = CounterMetricFamily("scoutkit_cost_usd", "Cost, where the vendor states it.", labels=["vendor"])
        if self._services.has_used_the_web:
            searcher, parts = self._services.searcher, self._services.parts
            for labels, count in list(searcher.chain.outcomes.items()):
                attempts.add_metric(labels, count)
            for name, cache in (("search", searcher), ("page", parts.reader)):
                lookups.add_metric([name, "hit"], cache.cache_hits)
                lookups.add_metric([name, "miss"], cache.cache_misses)
            for vendor, spend in list(parts.api.spend_by_vendor.items()):
                tokens.add_metric([vendor, "input"], spend.input_tokens)
                tokens.add_metric([vendor, "output"], spend.output_tokens)
                cost.add_metric([vendor], spend.cost_usd)
        yield from (attempts, lookups, tokens, cost)


class _Watcher(Middleware):
    def __init__(self, activity: Activity, server: FastMCP) -> None:
        self._activity = activity
        self._server = server

    async def on_call_tool(
        self, context: MiddlewareContext[CallToolRequestParams], call_next: CallNext[CallToolRequestParams, ToolResult]
    ) -> ToolResult:
        started = time.monotonic()
        result = await call_next(context)
        # A caller must not be able to mint labels.
        is_known = not result.is_error or await self._server.get_tool(context.message.name)
        tool = context.message.name if is_known else "unknown"
        self._activity.note_call(self._server.name, tool, time.monotonic() - started, result.is_error)
        return result
