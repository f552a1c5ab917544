"""Research from the terminal. The report is printed, and saved as Markdown, JSON and HTML.

  scoutkit research why do tides differ between coasts
  scoutkit research "first topic" "second topic"
  scoutkit research --file topics.txt

After Ctrl-C, the same command or --resume goes on from where it stopped."""

import argparse
import asyncio
import csv
import logging
import os
import re
import shlex
import time
import unicodedata
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import get_args

from scoutkit.concurrency import gather
from scoutkit.errors import InputError
from scoutkit.limits import MAX_BATCH_TOPICS
from scoutkit.loose_json import text_at
from scoutkit.text.files import read_text_file
from scoutkit.text.lines import one_line
from scoutkit_hub.terminal import remark, show
from scoutkit_jobs import Job
from scoutkit_research.request import DEFAULT_TURNS, Depth, Request
from scoutkit_serving.launch import add_documents_flag, add_env_file_flag, settings_from
from scoutkit_tools.paging import to_json
from scoutkit_tools.services import Services

_ADVICE_EVERY_S = 5


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help="quote each of several; bare words make one topic")
    parser.add_argument("--file", type=Path, help="a text file with one topic a line")
    parser.add_argument("--query", action="append", default=[], help="a search, in the words that a source would use")
    parser.add_argument("--resume", action="append", default=[], metavar="JOB", help="go on with a job")
    parser.add_argument("--max-turns", type=int, default=DEFAULT_TURNS, metavar="N", help="most model turns")
    parser.add_argument("--format", choices=["markdown", "json", "bullet"], default="markdown")
    parser.add_argument("--skill", default="", help="such as fact-check or comparison")
    parser.add_argument("--instructions", default="", help="what to focus on, avoid or produce")
    parser.add_argument("--language", default="", help="of the report; by default the topic's")
    parser.add_argument(
        "--depth", choices=get_args(Depth), default="standard", help="about 5-10, 20-40 or 60-100 pages"
    )
    parser.add_argument(
        "--sources", default="", help="where to look, with commas: web (the default), papers, documents"
    )
    parser.add_argument("--follow-up", default="", metavar="JOB", help="use a finished report's pages again")
    add_documents_flag(parser)
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    topics = _topics(flags)
    if not topics and not flags.resume:
        raise InputError('Give a topic, as in: scoutkit research "why do tides differ", or --file, or --resume.')
    if len(topics) > MAX_BATCH_TOPICS:
        raise InputError(f"That is {len(topics)} topics; the limit is {MAX_BATCH_TOPICS}. Split them.")
    options = (flags.max_turns, flags.format, flags.skill, flags.instructions, flags.language)
    where = (flags.depth, flags.sources, flags.follow_up.strip())
    requests = [Request(topic, *options, True, *where, queries=flags.query) for topic in topics]
    unfinished: list[str] = []
    settings = settings_from(flags)
    if not settings.debug:
        logging.disable(logging.INFO)  # the progress says the same in plain words
    try:
        return asyncio.run(_research(Services(settings), requests, flags.resume, unfinished))
    except KeyboardInterrupt:
        if unfinished:
            # A job goes on only with the providers that it began with.
            env_file = f" --env-file {_quoted(flags.env_file)}" if flags.env_file else ""
            remark(f"\nStopped. To go on: scoutkit research --resume {' --resume '.join(unfinished)}{env_file}")
        raise


def read_topics(path: Path) -> list[str]:
    """One topic a line, without list marks, comments or a heading such as "Topics"."""
    text = unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m", "", read_text_file(path)))
    lines = [line.strip() for line in text.split("\n")]
    if path.suffix.lower() == ".csv":
        lines = [", ".join(filter(None, (cell.strip(" ;") for cell in row))) for row in csv.reader(lines)]
    topics = [" ".join(re.sub(r"^(?:[-*•]|\d{1,2}[.)])\s+(?:\[ \] )?", "", line).split()) for line in lines]
    return [topic for topic in topics if re.search(r"\w", topic) and not re.match(r"#|(?i:topics?:?$)", topic)]


def _quoted(path: Path) -> str:
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))


def _topics(flags: argparse.Namespace) -> list[str]:
    words = [word.strip() for word in flags.topics if word.strip()]
    files = [flags.file] if flags.file else []
    if len(words) == 1 and re.search(r"\.(txt|md|csv)$", words[0], re.IGNORECASE) and Path(words[0]).is_file():
        files.append(Path(words.pop()))
    # Forgetting the quotes must not buy one report for each word.
    topics = words if any(" " in word for word in words) else [" ".join(words)] * bool(words)
    return list(dict.fromkeys([*topics, *(topic for file in files for topic in read_topics(file))]))


async def _research(services: Services, requests: list[Request], resumed: list[str], unfinished: list[str]) -> int:
    async with aclosing(services):
        jobs = [await _find(services, job_id.strip()) for job_id in resumed]
        for request in requests:
            jobs.append(await services.jobs.submit("research", request.to_record(), "batch"))
        unfinished += [job.id for job in jobs]
        outcomes = await gather(_follow(services, job, len(jobs) > 1, unfinished) for job in jobs)
    return 0 if all(outcomes) else 1


async def _find(services: Services, job_id: str) -> Job:
    try:
        return await services.jobs.get(job_id)
    except InputError:  # whose advice is for a model
        raise InputError(f"There is no job {job_id[:40]!r}. Check the id and --env-file, or give the topic.") from None


async def _follow(services: Services, job: Job, is_one_of_many: bool, unfinished: list[str]) -> bool:
    label = f"[{one_line(job.arguments.get('topic', job.id), 30)}] " if is_one_of_many else ""
    told, warned = 0, ""

    async def tell(number: int, message: str) -> None:
        nonlocal told
        if number > told:
            told = number
            remark(label + one_line(services.settings.redact(message), 200))

    while not job.is_finished:
        job = await services.jobs.wait(job.id, _for_a_while(), tell)
        if job.warning != warned:
            remark(label + (warned := job.warning))
    unfinished.remove(job.id)
    if job.result is None:
        remark(f"{label}Research failed: {job.error['message'] if job.error else 'the job was cancelled.'}")
        return False
    show(services.settings.redact(job.result if isinstance(job.result, str) else to_json(job.result)))
    if folder := text_at(await services.jobs.attachment(job, "saved"), "folder"):
        remark(f"{label}Saved to {folder}")
    await services.jobs.flag(job, "delivered")
    return True


def _for_a_while() -> Callable[[], bool]:
    deadline = time.monotonic() + _ADVICE_EVERY_S
    return lambda: time.monotonic() < deadline
