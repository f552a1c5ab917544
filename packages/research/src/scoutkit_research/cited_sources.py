"""The sources that a draft cites: their numbers, their text, and what is wrong with citing them at all."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote, urljoin

from scoutkit.errors import InputError, UpstreamError
from scoutkit.run import Run
from scoutkit.text.links import LOCATOR
from scoutkit_research.checks.wording import content_terms
from scoutkit_research.citations.drafts import NO_SOURCE, numbered_draft
from scoutkit_research.corpora.corpus import Work, is_local, source_identity
from scoutkit_research.evidence.sources import Source
from scoutkit_research.resources import Resources
from scoutkit_search import Hit

_HIGHEST_NUMBER = 999
_FILE = re.compile(r"(?![a-z]{2,}:|#|//).*\.[a-z]\w{1,4}(?:#.*)?", re.IGNORECASE)
_FEWEST_TITLE_TERMS = 5


class CitedSources:
    """`faults` says, by number, that a paper is retracted or is not the work that the draft names."""

    def __init__(self, resources: Resources, known: Sequence[Source], folder: str) -> None:
        self.warnings: list[str] = []
        self.faults: dict[int, str] = {}
        self.is_about_a_report = bool(known)
        self._resources = resources
        self._known = known
        self._folder = folder
        self._addresses = ["", *(source.url for source in known)]
        self._numbers = {source_identity(source.url): source.number for source in known}
        self._text = ""

    def numbered(self, text: str) -> str:
        self._text = text
        by_number = (lambda number: number if 0 < number <= len(self._known) else NO_SOURCE) if self._known else None
        return numbered_draft(text, self._number_for, by_number)

    def address(self, number: int) -> str:
        return self._addresses[number]

    async def read(self, number: int, run: Run) -> tuple[Source, str]:
        """The source, and its author."""
        address = self._addresses[number]
        if number <= len(self._known):
            await self._resources.check_allowed(address)
            source, author = self._known[number - 1], ""
        else:
            found = await self._resources.corpus_holding(address).read(Hit(address), run, is_users_choice=True)
            page, author = found.page, found.page.author
            if not page.text.strip():
                raise UpstreamError(" ".join(page.notices) or "the page has no text")
            is_partial = page.is_partial or found.is_abstract
            source = Source(
                number, address, page.title, page.date, not found.is_abstract, None, page.text, is_partial, found.work
            )
            run.progress(f"Read {address}")
        if source.work and (fault := self._fault(address, source.work)):
            self.faults[number] = fault
            self.warnings.append(f"{address}: {fault}.")
        return source, author

    def _number_for(self, address: str) -> int | None:
        if _FILE.fullmatch(address) and self._resources.settings.document_roots:
            address = _file_address(unquote(address), self._folder)
        identity = source_identity(address)
        if not identity:
            return None  # a link within the document
        if identity not in self._numbers:
            if len(self._addresses) > _HIGHEST_NUMBER:
                raise InputError(f"The text cites over {_HIGHEST_NUMBER} addresses. Check it in parts.")
            self._numbers[identity] = len(self._addresses)
            self._addresses.append(address)
        return self._numbers[identity]

    def _fault(self, address: str, work: Work) -> str:
        if work.is_retracted:
            return "the paper was retracted"
        # The line that gives the DOI describes the work, if it is an entry in a list of references.
        entry = next((line for line in self._text.split("\n") if address in line), "")
        described = set(content_terms(LOCATOR.sub("", entry)))
        is_entry = re.match(r"\W*\d{1,3}\W|.*\((?:19|20)\d\d\w?\)", entry) and len(described) >= _FEWEST_TITLE_TERMS
        title, names = set(content_terms(work.title)), set(content_terms(" ".join(work.authors)))
        if is_entry and title and 3 * len(title & described) < len(title) and not names & described:
            return f'the DOI names another work, "{work.title}"'
        return ""


def _file_address(path: str, folder: str) -> str:
    """A path as a `file:` address. One that is relative and has no `folder` is looked for in the allowed folders."""
    path = quote(path.replace("\\", "/"), safe="/:#~")
    if re.match(r"/|[A-Za-z]:/", path):
        return f"file:///{path.lstrip('/')}"
    return urljoin(folder, path) if is_local(folder) and not path.startswith("~") else f"file:{path}"
