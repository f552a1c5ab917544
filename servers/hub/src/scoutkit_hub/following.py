"""A client's side of jobs: keeps asking until the result is there, and puts its pages together."""

from mcp import Client
from mcp_types import CallToolResult, TextContent

from scoutkit.loose_json import Json, at, object_at, objects_at, parse_json, text_at
from scoutkit.text.lines import one_line
from scoutkit_hub.terminal import remark
from scoutkit_tools.paging import NEXT_PAGE_KEY, joined, to_json

_PAGING_KEYS = ("job_id", "next_start", "next")


class Follower:
    def __init__(self, client: Client, *, follows_jobs: bool) -> None:
        self.job_id = ""
        self._client = client
        self._follows_jobs = follows_jobs

    async def call(self, tool: str, arguments: Json) -> list[CallToolResult]:
        """The tool's final result; for a batch, one for each topic."""
        result = await self._once(tool, arguments)
        if not self._follows_jobs or result.is_error:
            return [result]
        if tool != "research_batch":
            return [await self._finished(result)]
        results = []
        for job in objects_at(parse_json(_text(result)), "jobs"):
            if "job_id" in job:
                results.append(await self._finished(await self._once("get_result", {"job_id": job["job_id"]})))
            else:
                results.append(_result(f"{job['subject']}: {job['error']}", is_error=True))
        return results

    async def _finished(self, result: CallToolResult) -> CallToolResult:
        while at(state := parse_json(_text(result)), "status") in ("queued", "running") and text_at(state, "job_id"):
            self.job_id = state["job_id"]
            if warning := text_at(state, "warning"):
                remark(warning)
            result = await self._once("get_result", {"job_id": self.job_id})
        if _next_page(result) and isinstance(state, dict):
            return await self._joined_json(state)
        text = ""
        while next_page := _next_page(result):
            text += _text(result).rpartition("\n\n")[0]  # the last paragraph only says how to go on
            result = await self._once("get_result", next_page)
        return _result(text + _text(result), is_error=result.is_error) if text else result

    async def _joined_json(self, page: Json) -> CallToolResult:
        whole: Json = {}
        while True:
            whole |= {
                key: joined(whole[key], page[key]) if key in whole else page[key]
                for key in page
                if key not in _PAGING_KEYS
            }
            if "next_start" not in page:
                return _result(to_json(whole))
            result = await self._once("get_result", {"job_id": page["job_id"], "start": page["next_start"]})
            if result.is_error:
                return result
            page = parse_json(_text(result))

    async def _once(self, tool: str, arguments: Json) -> CallToolResult:
        async def tell(progress: float, total: float | None, message: str | None) -> None:
            remark(one_line(message or f"{progress:g} of {total or '?'}", 200))

        return await self._client.call_tool(tool, arguments, progress_callback=tell)


def _next_page(result: CallToolResult) -> Json:
    return object_at(result.meta, NEXT_PAGE_KEY)


def _text(result: CallToolResult) -> str:
    return next((block.text for block in result.content if isinstance(block, TextContent)), "")


def _result(text: str, *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=is_error)
