"""A document as a caller asks to see it: a part of its text, its outline, its links or a picture."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from scoutkit.cores.pool import offload
from scoutkit.errors import InputError
from scoutkit.fetch.address import fragment_of, shown, with_route, without_login
from scoutkit.fetch.statuses import GoneError
from scoutkit.limits import MAX_QUERY_CHARS
from scoutkit.reading import navigation
from scoutkit.reading.documents.extractor import Extractor, picture_source
from scoutkit.reading.documents.format import Document
from scoutkit.reading.documents.result import DocumentError
from scoutkit.reading.excerpts import cut_excerpt, with_notice
from scoutkit.reading.local_files import LocalFiles
from scoutkit.reading.page import Excerpt, Reading
from scoutkit.reading.paged_copies import HeldCopies, text_hash
from scoutkit.reading.web_pages import WebPages
from scoutkit.text.lines import one_line
from scoutkit.text.words import terms

TextView = Literal["text", "outline", "links"]

_CHANGED = "The page has changed since the earlier part was read, and that copy is gone. Read again from start=0."
_UNKNOWN = "No earlier copy of this page is held, so it was read afresh. If it has changed, offsets have moved."


@dataclass(frozen=True)
class Target:
    """What a caller's text names. `path` is set only by `Views.target`, for a file that has passed the path check."""

    url: str
    fragment: str
    path: Path | None = None


@dataclass(frozen=True)
class Snapshot:
    """The bytes of a picture, and what it shows."""

    url: str
    data: bytes
    shows: str


class NeedsMoreTimeError(Exception):
    """The document needs more time than a call has, so it is work for a job."""


class Views:
    def __init__(self, web: WebPages, files: LocalFiles, extractor: Extractor) -> None:
        self._web = web
        self._files = files
        self._extractor = extractor
        self._copies = HeldCopies()

    async def target(self, pasted: str, *, allow_files: bool) -> Target:
        """`allow_files` is for text that the user or their assistant gave, never for an address found in a page."""
        if allow_files and await asyncio.to_thread(self._files.is_meant, pasted):
            path, fragment = await asyncio.to_thread(self._files.locate, pasted)
            return Target(path.as_uri(), fragment, path)
        return Target(with_route(pasted), fragment_of(pasted))

    async def text(
        self,
        target: Target,
        max_chars: int,
        timeout_s: float,
        *,
        start: int = 0,
        query: str = "",
        view: TextView = "text",
        if_slow: Literal["stop", "go on", "raise"] = "stop",
    ) -> Excerpt:
        """`if_slow` says what to do when a long document or its OCR runs out of time."""
        if max_chars < 1 or start < 0:
            raise InputError("The length must be at least 1 and start at least 0.")
        if len(query) > MAX_QUERY_CHARS:
            raise InputError(f"The query is over {MAX_QUERY_CHARS:,} characters. Shorten it to the question itself.")
        reading, notice = await self._reading(target, timeout_s, resumes=bool(start), patient=if_slow == "go on")
        if reading.needs_more_time and if_slow == "raise":
            raise NeedsMoreTimeError
        if not start and len(reading.page.text) <= max_chars and view == "text":
            self._copies.release(target.url)
        elif self._copies.get(target.url) is not reading:
            self._copies.hold(target.url, reading)
            if not target.path:
                await self._web.cache.note_paging(target.url, self._copies.hash_of(target.url))
        if notice == _CHANGED and start >= len(reading.page.text):
            raise InputError(_CHANGED)
        reading = replace(reading, page=with_notice(reading.page, notice)) if notice else reading
        if view != "text":
            return await offload(_listing, reading, view, max_chars, start, query.strip())
        if query.strip() or (target.fragment and not start):
            return await offload(_from_fragment, reading, target.fragment, max_chars, start, query.strip())
        return cut_excerpt(reading.page, max_chars, start, "")

    async def picture(self, target: Target, side: int, timeout_s: float) -> Snapshot:
        """A PDF's page, an image as it is, or a web page as a browser draws it."""
        if target.path:
            document, download = await self._files.document(target.path), None
        else:
            download = await self._web.loader.download(target.url, timeout_s)
            document = Document(download.body, download.headers.get("content-type", ""), without_login(download.url))
        try:
            source = await asyncio.to_thread(picture_source, document)
            if source == "image" and download:
                return Snapshot(document.locator, document.data, "The image")
            if source == "browser" and download:
                png = await self._web.loader.screenshot(
                    download, target.url.partition("#")[2] or target.fragment, timeout_s
                )
                return Snapshot(
                    document.locator, png, "One screen of the page; add #section to the address for another"
                )
            if source != "pages":
                other = "read_image shows a local picture" if source == "image" else "Use view=text"
                raise InputError(f"{shown(document.locator)} is no PDF, web image or web page. {other}.")
            number = navigation.asked_page(target.fragment)
            number = 1 if number is None else number
            png = await self._extractor.draw(document, number, side, timeout_s)
        except DocumentError as error:
            raise InputError(f"{shown(document.locator)} {error}") from None
        return Snapshot(document.locator, png, f"Page {number}; add #page=N to the address for another")

    async def _reading(self, target: Target, timeout_s: float, *, resumes: bool, patient: bool) -> tuple[Reading, str]:
        """To resume: the copy that earlier offsets refer to, however old; failing that, a new one and a warning."""
        held = self._copies.get(target.url) if resumes else None
        known = self._copies.hash_of(target.url)
        if target.path:
            reading = await self._files.read(target.path, timeout_s, patient=patient)
            return (held, "") if held and not held.needs_more_time else (reading, "")
        if resumes and not held:
            known = known or await self._web.cache.paging_text_hash(target.url)
            stored = await self._web.cache.load(target.url)
            held = stored.reading if stored and text_hash(stored.reading.page) == known else None
        if held and not (patient and held.needs_more_time):
            self._web.cache_hits += 1
            return held, ""
        try:
            reading = await self._web.read(target.url, timeout_s, patient=patient)
        except GoneError as error:
            raise GoneError(f"{error} {self._web.wayback.offer(target.url)}".strip()) from None
        return reading, "" if not resumes or text_hash(reading.page) == known else _CHANGED if known else _UNKNOWN


def _from_fragment(reading: Reading, fragment: str, max_chars: int, start: int, query: str) -> Excerpt:
    page = reading.page
    found = start or (navigation.start_of(reading, fragment) if fragment else 0)
    if found is None or found >= len(page.text) > 0:
        notice = f"#{one_line(fragment, 100)} was not found, so the text starts at the top. Try view=outline."
        page, found = with_notice(page, notice), 0
    return cut_excerpt(page, max_chars, found, query)


def _listing(reading: Reading, view: TextView, max_chars: int, start: int, query: str) -> Excerpt:
    """A list, one entry a line, in parts like any text. A query keeps the lines that have one of its words."""
    if view == "links":
        lines = [f"- [{one_line(label, 120)}]({target})" for target, label in navigation.links(reading).items()]
    else:
        headings = navigation.outline(reading)
        top = min((each.level for each in headings), default=1)
        lines = []
        for level, title, at, number in headings:
            place = f"page {number}, start={at}" if number else f"start={at}"
            lines.append(f"{'  ' * (level - top)}- {one_line(title, 200)} [{place}]")
    if wanted := set(terms(query)):
        lines = [line for line in lines if wanted.intersection(terms(line))]
    page = replace(reading.page, text="\n".join(lines))
    if not lines:
        page = with_notice(
            page, f"It has no {'links' if view == 'links' else 'headings'}{' that match the query' * bool(query)}."
        )
    return cut_excerpt(page, max_chars, start, "")
