"""Documents under DOCUMENT_ROOTS. Nothing that comes from the web is ever handed to this module."""

import asyncio
import os
import re
from collections.abc import Hashable
from pathlib import Path

from cachetools import LRUCache

from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.fetch.body import MAX_DOWNLOAD_BYTES
from scoutkit.paths.allowed import document_roots
from scoutkit.paths.forms import path_forms, printable
from scoutkit.reading.documents.extractor import Extractor
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import MAX_TEXT_CHARS, DocumentError
from scoutkit.reading.hidden_keys import without_keys
from scoutkit.reading.page import Reading, reading_of

_PATH = re.compile(r"file:|/(?!/)|[.~\\]|\$\{?HOME|%USERPROFILE%|[a-z]:[/\\]", re.IGNORECASE)
# No top-level domain is spelled like these, so a name that ends in one is no host.
_FILE_NAME = re.compile(
    r"(?:[^./:]+[/\\])*[^/:]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|csv|tsv|txt|html?|json)(?:#.*)?", re.IGNORECASE
)
_NOT_RENDERED = "The page needs JavaScript, which is never run for a local file, so its content may be missing."


class LocalFiles:
    """A file's text is kept in memory until the file changes. It is never written to the cache."""

    def __init__(self, settings: Settings, extractor: Extractor) -> None:
        self._roots = document_roots(settings.document_roots)
        self._settings = settings
        self._extractor = extractor
        self._recent: LRUCache[Hashable, Reading] = LRUCache(
            2 * MAX_TEXT_CHARS, lambda each: len(each.page.text) + 1000
        )
        self._flights: SingleFlight[Reading] = SingleFlight()

    def is_meant(self, pasted: str) -> bool:
        """Whether a user's text names a file and not a web page. A bare name does if there is such a file."""
        forms = path_forms(pasted[:5000])
        if any(re.match(r"\W*https?:|\s*//", form, re.IGNORECASE) for form in forms):
            return False
        if any(_PATH.match(form.strip()) or _FILE_NAME.fullmatch(form) for form in forms):
            return True
        # A mistyped or hidden name in a folder that exists must not go to the web as an address.
        folder = re.match(r"[^./\\:]+(?=[/\\])", pasted)
        try:
            return bool(self._roots.folders and self.locate(folder[0] if folder else pasted))
        except ScoutkitError:
            return False

    def locate(self, pasted: str) -> tuple[Path, str]:
        """The real file, and the `#fragment` after its name. A "#" may also be part of the name."""
        path, mark, fragment = pasted.rpartition("#")
        try:
            return self._roots.locate(pasted), ""
        except InputError:
            if not mark or not path.strip():
                raise
        closing = re.search(r"""[>"'`)”\s]*$""", fragment)
        tail = closing[0] if closing else ""
        return self._roots.locate(path + tail), fragment.removesuffix(tail)

    async def document(self, real: Path) -> Document:
        return await asyncio.to_thread(self._load, real)

    async def read(self, real: Path, timeout_s: float, *, patient: bool = False) -> Reading:
        version = await asyncio.to_thread(self._version, real)
        if (known := self._recent.get(version)) and not (patient and known.needs_more_time):
            return known
        reading = await self._flights.join((version, patient), lambda: self._extract(real, timeout_s, patient))
        self._recent[version] = reading
        return reading

    async def _extract(self, real: Path, timeout_s: float, patient: bool) -> Reading:
        document = await self.document(real)
        try:
            kind, found = await self._extractor.extract(document, timeout_s, patient=patient)
        except DocumentError as error:
            raise InputError(f"{printable(str(real))} {error}") from None
        found = found.lacking(_NOT_RENDERED) if found.needs_scripts else found
        return without_keys(reading_of(found, document.locator, document.locator, kind), self._settings)

    def _version(self, real: Path) -> Hashable:
        with self._roots.open(real) as file:
            status = os.fstat(file.fileno())
        return real, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _load(self, real: Path) -> Document:
        with self._roots.open(real) as file:
            try:
                data = file.read(MAX_DOWNLOAD_BYTES + 1)
            except OSError as error:
                raise InputError(f"Cannot read {printable(str(real))}: {error.strerror}. Check the drive.") from None
        if len(data) > MAX_DOWNLOAD_BYTES:
            limit = MAX_DOWNLOAD_BYTES // 1_000_000
            raise InputError(
                f"{printable(str(real))} is larger than the limit of {limit} MB. Split it, or save a smaller copy."
            )
        return Document(data, "", real.as_uri())
