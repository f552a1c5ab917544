"""Searches and reads the documents in the allowed folders. A search answers from the index as far as it has got."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from scoutkit.concurrency import compute
from scoutkit.config import Settings
from scoutkit.errors import ConfigError, RefusedError
from scoutkit.loose_json import Json
from scoutkit.parts import Parts
from scoutkit.paths.allowed import HOW_TO_ALLOW_DOCUMENTS, document_roots
from scoutkit.paths.forms import printable
from scoutkit.paths.trouble import DamagedIndexError
from scoutkit.run import Run
from scoutkit.turns import caller
from scoutkit_research.corpora.corpus import Corpus, Fetched, is_local
from scoutkit_research.corpora.documents.filling import Filler, Known
from scoutkit_research.corpora.documents.index import MEMBER, DocumentIndex
from scoutkit_research.corpora.documents.searching import search
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import recorded_page
from scoutkit_search.query import Query
from scoutkit_search.results import restore_answer
from scoutkit_search.searcher import Searcher

_QUICK_PATIENCE_S = 5
_TOLD_EVERY = 50


class Folders:
    is_private = True
    described = "the user's own documents"

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._settings = parts.settings
        self._index = DocumentIndex(parts.settings.scoutkit_home)

    @cached_property
    def _filler(self) -> Filler:
        return Filler(self._parts, self._index)

    def check_set_up(self) -> None:
        if not self._settings.document_roots:
            raise ConfigError(f"No folder of documents is allowed. {HOW_TO_ALLOW_DOCUMENTS}")

    async def find(self, query: Query, run: Run) -> Answer:
        self.check_set_up()

        own, told = caller.get(), set()
        patience_s = _QUICK_PATIENCE_S if own and not own.is_long else self._settings.research_timeout_s / 3

        def tell(done: int, total: int) -> None:
            if done // _TOLD_EVERY not in told:
                told.add(done // _TOLD_EVERY)
                run.progress(f"Indexing documents: {done} of {total}")

        def search_in(known: Known) -> Answer:
            today = run.started.date()
            among = {
                file: each for file, each in known.entries.items() if query.allows_day(each.about.published, today)
            }
            with self._index.opened_to_read() as db:
                return search(db, query.text, among, max(1, query.max_results))

        async def attempt() -> Json:
            known = await self._filler.update(patience_s, tell)
            if known.trouble and (isinstance(known.trouble, DamagedIndexError) or not known.entries):
                raise known.trouble
            return asdict(replace(await compute(search_in, known), backend="documents", warnings=self._remarks(known)))

        async def find(step: Run) -> Json:
            step.spend.searches += 1
            with suppress(DamagedIndexError):  # It has been deleted, and the second attempt builds it again.
                return await attempt()
            return await attempt()

        # A resumed job replays what it found when other folders were allowed.
        found = restore_answer(await run.recorded_step(["documents", query.to_record()], find))
        roots = await compute(document_roots, self._settings.document_roots)
        return replace(found, hits=[hit for hit in found.hits if roots.contains(_path_of(hit.url))])

    def holds(self, lead: Hit) -> bool:
        return is_local(lead.url)

    async def read(self, lead: Hit, run: Run, *, is_users_choice: bool) -> Fetched:
        path = lead.url if lead.url[5:6] == "/" else unquote(lead.url[5:])  # "file:notes.md" is under an allowed folder
        page = await recorded_page(lead.url, lambda: self._parts.reader.read_file(path), run)
        await check_still_allowed(page.url, self._settings)  # It may be a replay.
        return Fetched(replace(page, title=page.title or Path(unquote(page.url)).name))

    async def fill_index(self, on_progress: Callable[[int, int], None]) -> list[str]:
        """Reads every document to its end, and says what could not be read. `on_progress` gets done and total."""
        self.check_set_up()
        with suppress(DamagedIndexError):
            await compute(self._index.entries)
        known = await self._filler.update(math.inf, on_progress)
        if known.trouble:
            raise known.trouble
        on_progress(known.total, known.total)
        return self._remarks(known)

    def _remarks(self, known: Known) -> list[str]:
        remarks = list(known.warnings)
        if not known.total and not remarks:
            folders = ", ".join(printable(str(root)) for root in self._settings.document_roots)
            remarks.append(f"The folder {folders} has no documents.")
        if problems := sorted(each.problem for each in known.entries.values() if each.problem):
            remarks.append(
                f"Documents that could not be read, or only in part: {len(problems)}. {' '.join(problems[:3])}"
            )
        if known.trouble:
            remarks.append(f"New or changed documents ({len(known.left)}) were not searched. {known.trouble}")
        elif known.left:
            remarks.append(
                f"The index is not whole yet: {len(known.left):,} of {known.total:,} files are left, so matches may be "
                "missing. Indexing goes on; search again soon."
            )
        return remarks


async def check_still_allowed(address: str, settings: Settings) -> None:
    """For a file that was read earlier. One that is refused now also leaves the index, with all others like it."""
    roots, index = await compute(document_roots, settings.document_roots), DocumentIndex(settings.scoutkit_home)
    if roots.contains(_path_of(address)):
        return
    with suppress(ConfigError):
        indexed = await compute(index.entries)
        await compute(index.remove, [each.key for each in indexed if not roots.contains(Path(os.fsdecode(each.path)))])
    raise RefusedError(
        f"{printable(str(_path_of(address)))} is hidden or no longer in an allowed folder, so its stored text is not "
        f"used. {HOW_TO_ALLOW_DOCUMENTS}"
    )


def _path_of(address: str) -> Path:
    """Undoes `Path.as_uri`."""
    path = os.fsdecode(unquote_to_bytes(address.removeprefix("file:").partition(MEMBER)[0]))
    return Path(path.removeprefix("///" if os.name == "nt" else "//"))


def open_corpus(parts: Parts, searcher: Searcher, catalogues: object) -> Corpus:
    return Folders(parts)
