"""`fetch`: a page, a document or a job's result, in the shape that ChatGPT requires."""

import json
import re
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.errors import InputError, unpack_error
from scoutkit.loose_json import Json
from scoutkit.run import Run
from scoutkit_tools.job_results import job_status, job_summary, submit_and_wait, typed_job_id
from scoutkit_tools.paging import to_json
from scoutkit_tools.search import citable
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_jobs import Job

_PART_CHARS = 20_000
# The shape has no argument for paging, so the id of the next part carries its start.
_START = re.compile(r"(.*?)(?:#start=(\d{1,10}))?", re.DOTALL)


async def fetch(
    call: Call, id: Annotated[str, Field(description="From search, a web address, a job_id, or metadata.next.")]
) -> Reply:
    """Read a search result or a page, or wait for a job and read its result."""
    from scoutkit.reading import NeedsMoreTimeError

    name, start = _split(id.strip())
    if re.fullmatch(r"[0-9a-f]{16}", job_id := typed_job_id(name)):
        return await _of_job(call, await call.services.jobs.wait(job_id, call.keeps_waiting, call.send_progress), start)
    try:
        return Reply(to_json(await _read(call.services, name, start, in_job=False)))
    except NeedsMoreTimeError:
        job = await submit_and_wait(call, JOB.name, {"url": name, "start": start}, JOB.lane, call.send_progress)
        return await _of_job(call, job, 0)


def _split(given: str) -> tuple[str, int]:
    found = _START.fullmatch(given)
    assert found
    return found[1], int(found[2] or 0)


async def _work(services: Services, job: "Job", run: Run) -> Json:
    run.progress("Reading a long or scanned document")
    return await _read(services, job.arguments["url"], job.arguments["start"], in_job=True)


async def _read(services: Services, address: str, start: int, *, in_job: bool) -> Json:
    from scoutkit.reading import Budget, View

    reader, budget = (
        services.parts.reader,
        Budget(services.settings.mcp_fetch_timeout_s, "go on" if in_job else "raise"),
    )
    excerpt = await reader.show(await reader.locate(address), View(_PART_CHARS, start), budget)
    page = excerpt.page
    text = "\n\n".join([excerpt.text, *(f"[{notice}]" for notice in page.notices)])
    following = "" if excerpt.next_start is None else f"{address}#start={excerpt.next_start}"
    title = page.title or page.url
    return _document(address, title, text, following, url=citable(page.final_url), author=page.author, date=page.date)


async def _of_job(call: Call, job: "Job", start: int) -> Reply:
    from scoutkit.text.splitting import break_before

    jobs, title = call.services.jobs, job_summary(job)["subject"]
    if job.error:
        raise unpack_error(job.error)
    if job.result is None:
        status = {name: value for name, value in job_status(job).items() if name != "next"}
        following = "" if job.is_finished else job.id
        await jobs.flag(job, "listed")
        return Reply(to_json(_document(job.id, title, to_json(status), following, status=status["status"])))
    if job.kind == JOB.name:
        return Reply(to_json(job.result), on_sent=lambda: jobs.flag(job, "delivered"))
    whole = job.result if isinstance(job.result, str) else json.dumps(job.result, ensure_ascii=False)
    if start and start >= len(whole):
        raise InputError(f"The result has only {len(whole)} characters. Give the id in `metadata.next`, or the job_id.")
    end = start + _PART_CHARS
    end = break_before(whole, start + _PART_CHARS // 2, end) if end < len(whole) else len(whole)
    following = f"{job.id}#start={end}" if end < len(whole) else ""
    part = _document(job.id, title, whole[start:end], following, status="done", warning=job.warning)
    return Reply(to_json(part), on_sent=lambda: jobs.flag(job, "delivered"))


def _document(name: str, title: str, text: str, following: str, url: str = "", **facts: str) -> Json:
    text += f"\n\n[There is more. Next: fetch(id={json.dumps(following, ensure_ascii=False)})]" if following else ""
    metadata = {key: value for key, value in (facts | {"next": following}).items() if value}
    return {"id": name, "title": title, "text": text, "url": url, "metadata": metadata}


JOB = JobKind("fetch", _work)
_TEXTS = {name: {"type": "string"} for name in ("id", "title", "text", "url")}
_SHAPE = {"type": "object", "properties": _TEXTS | {"metadata": {"type": "object"}}, "required": list(_TEXTS)}
TOOL = Tool(fetch, "reads_the_web", output_schema=_SHAPE)
