"""`fetch_page`: the reader, as JSON."""

import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.errors import ScoutkitError
from scoutkit.limits import clamp
from scoutkit.loose_json import Json
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.page_reading import PageOrder, Passages, Sql, Url, Urls, View, picture_of, read_each
from scoutkit_tools.paging import to_json
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit import Excerpt
    from scoutkit_jobs import Job

_FEWEST_CHARS, _MOST_CHARS = 500, 100_000


async def fetch_page(
    call: Call,
    url: Url = "",
    max_chars: Annotated[int, Field(description=f"Length of the text, {_FEWEST_CHARS}-{_MOST_CHARS}.")] = 0,
    start: Annotated[int, Field(description="The last part's next_start, to read on.")] = 0,
    query: Passages = "",
    view: View = "text",
    urls: Urls = [],  # noqa: B006 - never changed, and the schema needs a default
    sql: Sql = "",
) -> str | Reply:
    """Read a web page, PDF, Office file, mail or ZIP as Markdown. Use it for a known address, or to check a source."""
    from scoutkit.reading import NeedsMoreTimeError

    settings = call.services.settings
    length = clamp(max_chars or settings.mcp_fetch_max_chars, _FEWEST_CHARS, _MOST_CHARS)
    order = PageOrder(url, length, start, query, view, settings.mcp_fetch_timeout_s, urls, sql)
    if view == "image":
        return await picture_of(call.services, order)
    try:
        return to_json(await _read(call.services, order, in_job=False))
    except NeedsMoreTimeError:
        return await run_as_job(call, JOB, asdict(order))


async def _work(services: Services, job: "Job", run: Run) -> Json:
    run.progress("Reading a long or scanned document")
    return await _read(services, from_record(PageOrder, job.arguments), in_job=True)


async def _read(services: Services, order: PageOrder, *, in_job: bool) -> Json:
    started = time.monotonic()
    results = [_result(address, each) for address, each in (await read_each(services, order, in_job=in_job)).items()]
    return ({"pages": results} if order.urls else results[0]) | {"elapsed_s": round(time.monotonic() - started, 1)}


def _result(address: str, excerpt: "Excerpt | ScoutkitError") -> Json:
    if isinstance(excerpt, ScoutkitError):
        return {"url": address[:300], "error": str(excerpt)}
    page = excerpt.page
    known = {
        "tables": page.tables,
        "author": page.author,
        "date": page.date,
        "page_count": page.page_count,
        "warnings": list(page.notices),
    }
    return {
        "url": page.url,
        "final_url": page.final_url,
        "title": page.title,
        **{name: value for name, value in known.items() if value},
        "text": excerpt.text,
        "content_type": page.content_type,
        "truncated": excerpt.truncated,
        "total_chars": excerpt.total_chars,
        "next_start": excerpt.next_start,
    }


JOB = JobKind("fetch_page", _work)
TOOL = Tool(fetch_page, "reads_the_web", defaults=lambda settings: {"max_chars": settings.mcp_fetch_max_chars})
