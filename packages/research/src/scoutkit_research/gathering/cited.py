"""Gathering for a draft that the caller wrote: the sources that it cites are numbered and read."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote, unquote, urljoin

from scoutkit.concurrency import compute, gather
from scoutkit.errors import InputError, ScoutkitError, UpstreamError
from scoutkit.run import Run
from scoutkit.text.links import LOCATOR
from scoutkit.text.ranking import telling_words
from scoutkit_checks.drafts.claims import Draft, parse_draft
from scoutkit_checks.drafts.numbering import numbered_draft
from scoutkit_research.corpora.corpus import Work, is_local, source_identity
from scoutkit_research.deps import Deps
from scoutkit_research.evidence.sources import Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.planning.plans import Plan
from scoutkit_search import Hit

MAX_SOURCES = 500
MAX_CITATIONS = 20_000
_HIGHEST_NUMBER = 999
_PAGES_AT_ONCE = 8
_FILE = re.compile(r"(?![a-z]{2,}:|#|//).*\.[a-z]\w{1,4}(?:#.*)?", re.IGNORECASE)
_FEWEST_TITLE_WORDS = 5
_FAULTS = {
    "retracted": "the paper was retracted",
    "withdrawn": "the paper seems to have been withdrawn",
    "concern": "the paper's journal has expressed a concern, or retracted a part",
}


async def read_cited(plan: Plan, evidence: Evidence, deps: Deps, run: Run) -> None:
    known = len(evidence.sources)
    folder = plan.folder if deps.settings.document_roots else None
    draft, addresses = await compute(numbered, plan.draft, evidence.sources, folder)
    cited = [number for claim in draft.claims if not claim.is_borrowed for number in claim.cites]
    if not cited:
        raise InputError(
            "The text cites nothing. Put a Markdown link, a numbered reference such as [1] with its address "
            "in a list at the end, or a footnote in each sentence to be checked."
        )
    if len(cited) > MAX_CITATIONS or len(addresses) > MAX_SOURCES:
        counted = f"{len(cited):,} citations of {len(addresses):,} sources"
        raise InputError(
            f"The text has {counted}; the limits are {MAX_CITATIONS:,} and {MAX_SOURCES}. Check it in parts."
        )
    gate = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def read(number: int, address: str) -> Source:
        async with gate:
            return await _read(Source(number, address, "", "", was_read=False), deps, run)

    evidence.draft = draft
    evidence.add_as_they_are(await gather(read(number, address) for number, address in enumerate(addresses, known + 1)))
    for source in filter(None, map(evidence.numbered, sorted(set(cited)))):
        if source.work and (fault := _FAULTS.get(source.caution) or _other_work(source, source.work, plan.draft)):
            evidence.faults[source.number] = fault
            plan.warnings.append(f"{source.url}: {fault}.")
        elif source.caution:
            plan.warnings.append(f"{source.url}: whether the paper was retracted could not be checked.")


def numbered(text: str, known: Sequence[Source], folder: str | None) -> tuple[Draft, list[str]]:
    """The draft, and the addresses that it cites beyond the `known` sources. Without a `folder`, no file is cited."""
    numbers = {source_identity(source.url): source.number for source in known}
    addresses: list[str] = []

    def by_address(address: str) -> int | None:
        if folder is not None and _FILE.fullmatch(address):
            address = _file_address(unquote(address), folder)
        if not (identity := source_identity(address)):
            return None  # a link within the document
        if identity not in numbers:
            addresses.append(address)
            numbers[identity] = len(known) + len(addresses)
        if numbers[identity] > _HIGHEST_NUMBER:
            raise InputError(f"The text cites over {MAX_SOURCES} sources. Check it in parts.")
        return numbers[identity]

    text = numbered_draft(text, by_address, lambda number: number if 0 < number <= len(known) else None)
    return parse_draft(text), addresses


async def _read(source: Source, deps: Deps, run: Run) -> Source:
    try:
        fetched = await deps.corpus_holding(source.url).read(Hit(source.url), run, is_users_choice=True)
        if not fetched.page.all_text.strip():
            raise UpstreamError(" ".join(fetched.page.notices) or "the page has no text")
    except ScoutkitError as error:
        return replace(source, problem=str(error))
    run.progress(f"Read {source.url}")
    return source.with_page(fetched.page, fetched.work, is_abstract=fetched.is_abstract)


def _other_work(source: Source, work: Work, draft: str) -> str:
    # The line that gives the DOI describes the work, if it is an entry in a list of references.
    entry = next((line for line in draft.split("\n") if source.url in line and source.is_from_a_catalogue), "")
    described, title, names = (
        {word[:5] for word in telling_words(each)}
        for each in (LOCATOR.sub("", entry), work.title, " ".join(work.authors))
    )
    is_entry = re.match(r"\W*\d{1,3}\W|.*\((?:19|20)\d\d\w?\)", entry) and len(described) > _FEWEST_TITLE_WORDS
    if (
        is_entry
        and title
        and 3 * len(title & described) < len(title)
        and not {n for n in names if len(n) > 1} & described
    ):
        return f'the DOI names another work, "{work.title}"'
    return ""


def _file_address(path: str, folder: str) -> str:
    """A path as a `file:` address. One that is relative and has no `folder` is looked for in the allowed folders."""
    path = quote(path.replace("\\", "/"), safe="/:#~=")
    if re.match(r"/|[A-Za-z]:/", path):
        return f"file:///{path.lstrip('/')}"
    return urljoin(folder, path) if is_local(folder) and not path.startswith("~") else f"file:{path}"
