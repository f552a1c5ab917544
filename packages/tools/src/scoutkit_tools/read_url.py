"""`read_url`: the reader, as text."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.errors import InputError, ScoutkitError
from scoutkit.records import from_record
from scoutkit.run import Run
from scoutkit_tools.job_results import run_as_job
from scoutkit_tools.page_reading import PageOrder, Passages, Sql, Url, Urls, View, picture_of, read_each
from scoutkit_tools.services import Services
from scoutkit_tools.tool import Call, JobKind, Reply, Tool

if TYPE_CHECKING:
    from scoutkit import Excerpt
    from scoutkit_jobs import Job

_DEFAULT_CHARS = 10_000
_MOST_CHARS = 200_000  # keeps a result in any script under 1 MB
_TIMEOUT_S = 30
_USE_SQL = '`sql` computes on these tables. Rows that are left out stand in "NAME (cells)", with columns _row, A, B...'


async def read_url(
    call: Call,
    url: Url = "",
    max_length: Annotated[int, Field(alias="maxLength", description="Characters to return.")] = _DEFAULT_CHARS,
    start: Annotated[int, Field(description="Where the last part ended, to read on.")] = 0,
    query: Passages = "",
    view: View = "text",
    urls: Urls = [],  # noqa: B006 - never changed, and the schema needs a default
    sql: Sql = "",
) -> str | Reply:
    """Read a web page, PDF, Office file, mail or ZIP as Markdown. Use it when you have the address."""
    from scoutkit.reading import NeedsMoreTimeError

    if max_length < 0:
        raise InputError(f"`maxLength` is {max_length}. Give a number from 1 to {_MOST_CHARS}.")
    settings = call.services.settings
    timeout_s = settings.mcp_fetch_timeout_s if "mcp_fetch_timeout_s" in settings.model_fields_set else _TIMEOUT_S
    order = PageOrder(url, min(max_length or _DEFAULT_CHARS, _MOST_CHARS), start, query, view, timeout_s, urls, sql)
    if view == "image":
        return await picture_of(call.services, order)
    try:
        return await _read(call.services, order, in_job=False)
    except NeedsMoreTimeError:
        return await run_as_job(call, JOB, asdict(order))


async def _work(services: Services, job: "Job", run: Run) -> str:
    run.progress("Reading a long or scanned document")
    return await _read(services, from_record(PageOrder, job.arguments), in_job=True)


async def _read(services: Services, order: PageOrder, *, in_job: bool) -> str:
    results = await read_each(services, order, in_job=in_job)
    return "\n\n---\n\n".join(_section(address, each) for address, each in results.items())


def _section(address: str, excerpt: "Excerpt | ScoutkitError") -> str:
    if isinstance(excerpt, ScoutkitError):
        return f"Failed to read {address[:300]}: {excerpt}"
    page = excerpt.page
    tables = "\n".join([*page.tables, _USE_SQL]) if page.tables else ""
    parts = [f"Content from {page.url}:", tables, excerpt.text, *(f"[{notice}]" for notice in page.notices)]
    if page.page_count > 1:
        parts.append(f"[{page.page_count} pages. Add #page=N to the address to start at one.]")
    if excerpt.next_start is not None:
        span = f"{excerpt.start}-{excerpt.next_start} of {excerpt.total_chars}"
        parts.append(f"[Characters {span}. Next: start={excerpt.next_start}]")
    if excerpt.truncated:
        parts.append("[... content truncated ...]")
    return "\n\n".join(filter(None, parts))


JOB = JobKind("read_url", _work)
TOOL = Tool(read_url, "reads_the_web", failure_label=lambda _: "Failed to read URL: ")
