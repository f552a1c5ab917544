"""Answers `sql`, and `query` on a sheet. A document's tables stay in a temporary database for the next question."""

import asyncio
import os
import tempfile
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import finalize

from cachetools import LRUCache

from scoutkit.concurrency import SingleFlight
from scoutkit.config import Settings
from scoutkit.errors import InputError
from scoutkit.fetch.address import shown, without_login
from scoutkit.reading.documents.extractor import Budget, Extractor
from scoutkit.reading.documents.result import DocumentError, NoTablesError
from scoutkit.reading.excerpts import cut_excerpt
from scoutkit.reading.hidden_keys import without_keys
from scoutkit.reading.loader import document_of
from scoutkit.reading.local_files import LocalFiles
from scoutkit.reading.locators import LocalPath, Locator, address_of
from scoutkit.reading.page import Excerpt, Page
from scoutkit.reading.views import View
from scoutkit.reading.web_pages import WebPages

_MOST_KEPT = 8
_WEB_COPY_S = 300


class _Copy:
    """Only the user can open its file, which is deleted once nothing uses the copy."""

    def __init__(self) -> None:
        descriptor, self.path = tempfile.mkstemp(".sqlite3", "scoutkit-tables-")
        os.close(descriptor)
        self.notices: tuple[str, ...] = ()
        self.made_at = time.monotonic()
        finalize(self, _delete, self.path)


class TableQuestions:
    def __init__(self, settings: Settings, extractor: Extractor, files: LocalFiles, web: WebPages) -> None:
        self._settings, self._extractor, self._files, self._web = settings, extractor, files, web
        self._copies: LRUCache[Hashable, _Copy] = LRUCache(_MOST_KEPT)
        self._flights: SingleFlight[_Copy] = SingleFlight()

    async def answer(self, locator: Locator, request: View, budget: Budget) -> Excerpt | None:
        """None if a `query` was put to a document with no rows."""
        from scoutkit.reading.documents.tables.rows import matching_rows
        from scoutkit.reading.documents.tables.sql import run_sql

        address, sql = address_of(locator, without_login(locator.url)), request.sql.strip()
        try:
            copy = await self._copy(locator, budget)
            question = run_sql if sql else matching_rows
            found = await self._extractor.ask(question, copy.path, sql or request.query, budget.seconds)
        except DocumentError as error:
            if isinstance(error, NoTablesError) and not sql:
                return None
            raise InputError(f"{shown(address)} {error}") from None
        except InputError as error:
            raise InputError(self._settings.redact(str(error))) from None
        page = Page(address, address, "", found.text, "text/csv", notices=(*found.notices, *copy.notices))
        return cut_excerpt(without_keys(page, self._settings), request.max_chars, request.start, "")

    def clear(self) -> None:
        self._copies.clear()

    async def _copy(self, locator: Locator, budget: Budget) -> _Copy:
        path = locator.path if isinstance(locator, LocalPath) else None
        key = address_of(locator), await asyncio.to_thread(self._files.checked_version, path) if path else None
        copy = self._copies.get(key)
        longest_s = min(_WEB_COPY_S, self._settings.scoutkit_cache_ttl_s)
        if not (copy and Path(copy.path).exists() and (path or time.monotonic() - copy.made_at < longest_s)):
            copy = await self._flights.join((key, budget), lambda: self._make(replace(locator, part=""), budget))
            self._copies[key] = copy
        return copy

    async def _make(self, locator: Locator, budget: Budget) -> _Copy:
        if isinstance(locator, LocalPath):
            document = self._files.document(locator)
        elif (download := await self._web.loader.download(locator.url, budget.seconds)).complete:
            document = document_of(download)
        else:
            raise DocumentError("broke off while it was downloaded, so rows are missing. Try again.")
        copy = _Copy()
        copy.notices = await self._extractor.fill_tables(document, budget, locator.member, copy.path)
        return copy


def _delete(path: str) -> None:
    with suppress(OSError):
        Path(path).unlink()
