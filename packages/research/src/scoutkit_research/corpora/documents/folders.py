"""Searches and reads the documents in the allowed folders. Each search first brings the index up to date."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from scoutkit.concurrency import SingleFlight, compute, gather
from scoutkit.config import Settings
from scoutkit.cores.pool import offload
from scoutkit.errors import ConfigError, RefusedError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.parts import Parts
from scoutkit.paths.allowed import HOW_TO_ALLOW_DOCUMENTS, AllowedRoots, document_roots, is_hidden
from scoutkit.paths.forms import printable
from scoutkit.paths.trouble import DamagedIndexError
from scoutkit.run import Run
from scoutkit.text.lines import one_line
from scoutkit_research.corpora.corpus import Corpus, Fetched, is_local
from scoutkit_research.corpora.documents.index import DocumentIndex, rows_of
from scoutkit_research.corpora.documents.naming import SUFFIXES
from scoutkit_search import Answer, Hit
from scoutkit_search.pages import recorded_page
from scoutkit_search.query import Query
from scoutkit_search.results import restore_answer
from scoutkit_search.searcher import Searcher

_READ_AT_ONCE = 2
_TOLD_EVERY = 50
_MAX_MEMBERS = 200
_MEMBER = "#member="
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")


class Folders:
    is_private = True
    described = "the user's own documents"

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._settings = parts.settings
        self._index = DocumentIndex(parts.settings.scoutkit_home)
        self._updates: SingleFlight[tuple[set[bytes], list[str]]] = SingleFlight()

    def check_set_up(self) -> None:
        if not self._settings.document_roots:
            raise ConfigError(f"No folder of documents is allowed. {HOW_TO_ALLOW_DOCUMENTS}")

    async def find(self, query: Query, run: Run) -> Answer:
        self.check_set_up()

        def search(current: set[bytes]) -> list[Hit]:
            with closing(self._index.search(query.text, current)) as hits:
                allowed = (hit for hit in hits if query.allows_day(hit.published[:10], run.started.date()))
                return list(islice(allowed, max(1, query.max_results)))

        async def attempt() -> Json:
            current, warnings = await self._updates.join(None, lambda: self._update(run))
            return asdict(Answer(await compute(search, current), backend="documents", warnings=warnings))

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

    async def _update(self, run: Run) -> tuple[set[bytes], list[str]]:
        """The files whose entries are current, and warnings. The newest are indexed first, while time allows."""
        roots = await compute(document_roots, self._settings.document_roots)
        warnings = [f"The folder {printable(str(root))} cannot be read." for root in roots.folders if not root.is_dir()]
        found = await compute(lambda: dict(each for root in roots.folders for each in self._files_in(roots, root)))
        known = await compute(self._index.stamps)

        def is_current(key: bytes) -> bool:
            return known[key][0] == (found.get(key) or found.get(key.partition(_MEMBER.encode())[0]))

        with suppress(ConfigError):  # Entries that cannot be removed are still left out of every search.
            await compute(self._index.remove, [key for key in known if key not in found and not is_current(key)])
        stale = sorted(
            (path for path, stamp in found.items() if known.get(path, ("",))[0] != stamp), key=found.__getitem__
        )
        total, deadline = len(stale), time.monotonic() + self._settings.research_timeout_s / 3

        async def index_some() -> None:
            while stale and time.monotonic() < deadline:
                if (total - len(stale)) % _TOLD_EVERY == 0:
                    run.progress(f"Indexing documents: {total - len(stale)} of {total}")
                path = stale.pop()
                known.update(await self._index_file(path, found[path]))

        trouble = None
        try:
            await gather(index_some() for _ in range(_READ_AT_ONCE))
        except ConfigError as error:
            trouble = error
        current = set(filter(is_current, known))
        if trouble and (isinstance(trouble, DamagedIndexError) or not current):
            raise trouble
        if problems := sorted(known[path][1] for path in current if known[path][1]):
            warnings.append(
                f"Documents that could not be read ({len(problems)}) were not searched. {' '.join(problems[:3])}"
            )
        if trouble:
            warnings.append(f"New or changed documents ({len(found.keys() - current)}) were not searched. {trouble}")
        elif stale:
            warnings.append(f"The oldest documents ({len(stale)}) are not indexed yet. Search again to go on.")
        return current, warnings

    async def _index_file(self, path: bytes, stamp: str, member: str = "") -> dict[bytes, tuple[str, str]]:
        """The entries made, each with its stamp and why it could not be read. An archive's documents get their own."""
        real, fragment = Path(os.fsdecode(path)), f"{_MEMBER}{quote(member)}" * bool(member)
        about = Hit(real.as_uri() + fragment, printable(f"{real.name} {member}".strip()))
        entries: dict[bytes, tuple[str, str]] = {}
        text, problem = "", ""
        try:
            page = await self._parts.reader.read_file(about.url if member else real)
            about = replace(about, title=one_line(f"{about.title} {page.title}", 200), published=page.date)
            text = page.text
        except ScoutkitError as error:
            problem = one_line(printable(str(error)), 300)
        else:
            inside = page.members if page.content_type == "application/zip" else []
            names = [name for name in inside if name.lower().endswith(SUFFIXES) and "/." not in f"/{name}"]
            for name in names[:_MAX_MEMBERS]:
                entries |= await self._index_file(path, stamp, f"{member}/{name}" if member else name)
            if len(names) > _MAX_MEMBERS:
                problem = f"{about.title} holds more than {_MAX_MEMBERS} documents. Unpack it to search the rest."
        key = path + fragment.encode()
        await compute(self._index.put, key, stamp, about, await offload(rows_of, about.title, text), problem)
        return entries | {key: (stamp, problem)}

    def _files_in(self, roots: AllowedRoots, root: Path) -> Iterator[tuple[bytes, str]]:
        """Each with a stamp that sorts by time. Links are not followed, and hidden files and our own are left out."""
        home, folders = self._settings.scoutkit_home.resolve(), [root]
        while folders:
            with suppress(OSError), roots.scan(folder := folders.pop()) as entries:
                for entry in entries:
                    if is_hidden(folder / entry.name) or entry.name.startswith("~$") or entry.name in _NOT_DOCUMENTS:
                        continue
                    if entry.is_dir(follow_symlinks=False) and folder / entry.name != home:
                        folders.append(folder / entry.name)
                    elif entry.name.lower().endswith(SUFFIXES) and entry.is_file(follow_symlinks=False):
                        status = entry.stat(follow_symlinks=False)
                        yield (
                            os.fsencode(folder / entry.name),
                            f"{status.st_mtime_ns:020}/{status.st_ctime_ns}/{status.st_size}",
                        )


async def check_still_allowed(address: str, settings: Settings) -> None:
    """For a file that was read earlier. One that is refused now also leaves the index, with all others like it."""
    roots, index = await compute(document_roots, settings.document_roots), DocumentIndex(settings.scoutkit_home)
    if roots.contains(_path_of(address)):
        return
    with suppress(ConfigError):
        indexed = await compute(index.stamps)
        await compute(index.remove, [path for path in indexed if not roots.contains(Path(os.fsdecode(path)))])
    raise RefusedError(
        f"{printable(str(_path_of(address)))} is hidden or no longer in an allowed folder, so its stored text is not "
        f"used. {HOW_TO_ALLOW_DOCUMENTS}"
    )


def _path_of(address: str) -> Path:
    """Undoes `Path.as_uri`."""
    path = os.fsdecode(unquote_to_bytes(address.removeprefix("file:").partition(_MEMBER)[0]))
    return Path(path.removeprefix("///" if os.name == "nt" else "//"))


def open_corpus(parts: Parts, searcher: Searcher, catalogues: object) -> Corpus:
    return Folders(parts)
