"""Documents under DOCUMENT_ROOTS. Nothing that comes from the web is ever handed to this module."""

import asyncio
import os
import re
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from cachetools import LRUCache

from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.paths.allowed import document_roots
from scoutkit.paths.documents import kind_of
from scoutkit.paths.forms import path_forms, printable
from scoutkit.reading.documents.extractor import Budget, Extractor
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, DocumentError
from scoutkit.reading.folder_listing import folder_page
from scoutkit.reading.hidden_keys import without_keys
from scoutkit.reading.locators import LocalPath, address_of, key_of, member_label, split_member
from scoutkit.reading.page import Page, page_of

MAX_FILE_BYTES = 200_000_000

_PATH = re.compile(r"file:|/(?!/)|[.~\\]|\$\{?HOME|%USERPROFILE%|[a-z]:[/\\]", re.IGNORECASE)
# No top-level domain is spelled like these, so a name that ends in one is no host.
_FILE_NAME = re.compile(
    r"(?:[^./:]+[/\\])*[^/:]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|eml|msg|ipynb|epub|csv|tsv|txt|html?|json)(?:#.*)?",
    re.IGNORECASE,
)
_NOT_RENDERED = "The page needs JavaScript, which is never run for a local file, so its content may be missing."


class LocalFiles:
    """A file's text is kept in memory until the file changes. It is never written to the cache."""

    def __init__(self, settings: Settings, extractor: Extractor) -> None:
        self._roots = document_roots(settings.document_roots)
        self._settings = settings
        self._extractor = extractor
        self._recent: LRUCache[Hashable, Page] = LRUCache(2 * MAX_TEXT_CHARS, lambda each: len(each.text) + 1000)
        self._flights: SingleFlight[Page] = SingleFlight()

    def is_meant(self, pasted: str) -> bool:
        """Whether a user's text names a file and not a web page. A bare name does if there is such a file."""
        forms = path_forms(pasted[:5000])
        if any(re.match(r"\W*https?:|\s*//", form, re.IGNORECASE) for form in forms):
            return False
        if any(_PATH.match(form.strip()) or _FILE_NAME.fullmatch(form) for form in forms):
            return True
        # ".md" and ".zip" also end hosts' names, and DNS must not hear of a file that is mistyped or refused.
        if self._roots.folders and (bare := re.match(r"[^./:#]+\.\w+(?=#|$)", pasted.strip())) and kind_of(bare[0]):
            return True
        # A mistyped or hidden name in a folder that exists must not go to the web as an address.
        folder = re.match(r"[^./\\:]+(?=[/\\])", pasted)
        try:
            return bool(self._roots.folders and self.locate(folder[0] if folder else pasted))
        except ScoutkitError:
            return False

    def locate(self, pasted: str) -> LocalPath:
        """The real file, with the `#fragment` after its name. A "#" may also be part of the name."""
        at = pasted.find("#member=") if "#member=" in pasted else pasted.rfind("#")
        path, fragment = pasted[: max(0, at)], pasted[at + 1 :]
        try:
            return LocalPath(self._roots.locate(pasted))
        except InputError:
            if not path.strip():
                raise
        closing = re.search(r"""[>"'`)”\s]*$""", fragment)
        tail = closing[0] if closing else ""
        member, fragment = split_member(fragment.removesuffix(tail))
        return LocalPath(self._roots.locate(path + tail), member=member, fragment=fragment)

    def document(self, locator: LocalPath) -> Document:
        """Whoever reads it, here or in a child process, opens it through the path check."""
        return Document(partial(self._roots.open, locator.path), "", locator.url, part=locator.part)

    async def read(self, locator: LocalPath, budget: Budget) -> Page:
        version = key_of(locator), await asyncio.to_thread(self.checked_version, locator.path)
        if budget.for_index:
            return await self._extract(locator, budget)
        page = self._recent.get(version)
        if not page or (budget.goes_on and page.needs_more_time):
            page = await self._flights.join((version, budget.goes_on), lambda: self._extract(locator, budget))
            self._recent[version] = page
        return page

    def listing(self, folder: Path, query: str) -> Page:
        page = folder_page(self._roots, folder, self._settings.scoutkit_home.resolve(), query)
        return without_keys(page, self._settings)

    def checked_version(self, real: Path) -> Hashable:
        """What changes when the file does. A file past the limit is refused."""
        with self._roots.open(real) as file:
            status = os.fstat(file.fileno())
        if status.st_size > MAX_FILE_BYTES:
            limit = f"the limit of {MAX_FILE_BYTES // 1_000_000} MB"
            raise InputError(f"{printable(str(real))} is larger than {limit}. Split it, or save a smaller copy.")
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    async def _extract(self, locator: LocalPath, budget: Budget) -> Page:
        name = printable(str(locator.path)) + member_label(locator.member)
        try:
            found = await self._extractor.extract(self.document(locator), budget, locator.member)
        except DocumentError as error:
            raise InputError(f"{name} {error}") from None
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the drive.") from None
        found = found.lacking(_NOT_RENDERED) if found.needs_scripts else found
        return without_keys(page_of(found, address_of(locator), address_of(locator)), self._settings)
