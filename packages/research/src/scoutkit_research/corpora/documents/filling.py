"""Brings the index up to date with the folders, behind the searches: quick files first, and long ones in parts."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from threading import Lock
from urllib.parse import quote

from scoutkit.concurrency import compute
from scoutkit.cores.pool import offload
from scoutkit.errors import ConfigError, ScoutkitError
from scoutkit.indexing.backlog import Backlog, Step
from scoutkit.parts import Parts
from scoutkit.paths.allowed import AllowedRoots, document_roots
from scoutkit.paths.documents import entries_in, kind_of
from scoutkit.paths.forms import printable
from scoutkit.reading import Budget, LocalPath
from scoutkit.text.lines import one_line
from scoutkit.turns import Caller, caller
from scoutkit_research.corpora.documents.index import MEMBER, DocumentIndex, Entry, entry_at, save
from scoutkit_research.corpora.documents.pieces import Piece, pieces_of
from scoutkit_search import Hit

log = logging.getLogger(__name__)

_MAX_MEMBERS = 200
_MOST_AT_ONCE = 4
_POLL_S = 0.05
# A byte of these takes about this many times as long to read as a byte of text.
_COSTS = {"PDF": 10, "table": 5, "archive": 10, "web page": 3}


@dataclass
class Known:
    entries: dict[int, Entry]  # of the files as they are now, whole or not
    left: set[bytes]  # the files that are not yet whole
    total: int
    warnings: list[str]
    trouble: ConfigError | None = None


class Filler:
    def __init__(self, parts: Parts, index: DocumentIndex) -> None:
        self._parts, self._index = parts, index
        self._reader = parts.reader  # It is made first, so that it is closed after this.
        self._backlog = Backlog(index.opened, min(_MOST_AT_ONCE, os.cpu_count() or 1))
        self._lock = Lock()
        self._in_hand: dict[bytes, Future[tuple[list[Entry], list[Piece]]]] = {}
        parts.close_later(self._aclose)

    async def update(self, patience_s: float, on_progress: Callable[[int, int], None]) -> Known:
        """What is known once the work is done, or has gone on for `patience_s`, whichever search began it."""
        roots = await compute(document_roots, self._parts.settings.document_roots)
        files = await compute(lambda: dict(each for root in roots.folders for each in self._files_in(roots, root)))
        stored = await compute(self._index.entries)
        with suppress(ConfigError):  # Entries that cannot be removed are still left out of every search.
            gone = [each.key for each in stored if each.key not in files and files.get(each.path) != each.stamp]
            await compute(self._index.remove, gone)
        known = _known(roots, files, stored)
        if not known.left:
            return known
        # The steps outlive this call, and must give way to the calls that follow it.
        (context := copy_context()).run(caller.set, Caller(is_long=True))
        step = partial(self._step, asyncio.get_running_loop(), context)
        begun = [each for each in known.entries.values() if each.rest]
        new = sorted(known.left.difference(each.path for each in known.entries.values()), key=partial(_cost, files))
        entries = await compute(lambda: [_new_entry(path, files[path]) for path in new] + begun)
        batch = self._backlog.add("", [partial(step, each) for each in entries])
        while not batch.ended.is_set() and time.monotonic() < batch.began + patience_s:
            on_progress(max(0, len(files) - batch.left), len(files))
            await asyncio.sleep(_POLL_S)
        known = _known(roots, files, await compute(self._index.entries))
        if batch.error is None or isinstance(batch.error, ConfigError):
            return replace(known, trouble=batch.error)
        raise batch.error

    async def _aclose(self) -> None:
        with self._lock:
            self._backlog.closed = True
            for reading in self._in_hand.values():
                reading.cancel()
        await asyncio.to_thread(self._backlog.close)

    def _step(self, loop: asyncio.AbstractEventLoop, context: Context, entry: Entry, db: Connection) -> list[Step]:
        """Reads one part of a file or of an archive's member, and gives the steps that follow from it."""
        stored = entry_at(db, key := entry.key)
        entry = stored if stored and stored.stamp == entry.stamp else _new_entry(entry.path, entry.stamp, entry.member)
        with self._lock:
            if not entry.rest or key in self._in_hand or self._backlog.closed:
                return []  # Another search or process was quicker.
            reading = self._in_hand[key] = context.copy().run(asyncio.run_coroutine_threadsafe, self._read(entry), loop)
        try:
            entries, pieces = reading.result()
            save(db, stored, entries, pieces, is_first_part=not entry.rest[0])
        except CancelledError:
            return []
        finally:
            with self._lock:
                del self._in_hand[key]
        return [partial(self._step, loop, context, each) for each in entries if each.rest]

    async def _read(self, entry: Entry) -> tuple[list[Entry], list[Piece]]:
        """The entry after its next part, any members that it has, and the part's text."""
        part, *rest = entry.rest
        locator = LocalPath(Path(os.fsdecode(entry.path)), member=entry.member, part=part)
        # A PDF can go on at the page at which it stopped. Any other file must be given the time that it needs.
        seconds, is_pdf = self._parts.settings.mcp_fetch_timeout_s, kind_of(entry.name) == "PDF"
        budget = Budget(seconds, "stop" if is_pdf else "go on", for_index=True)
        try:
            page = await self._reader.load(locator, budget)
            title = "" if part else one_line(printable(f"{entry.name} {page.title}"), 200)
            pieces = await offload(pieces_of, replace(page, links={}, anchors={}), title)
        except ScoutkitError as error:
            return [replace(entry, rest=rest, problem=one_line(printable(str(error)), 300))], []
        except Exception:  # One odd file must not hold up all the others.
            log.exception("indexing %s hit an unexpected fault", entry.about.url)
            return [replace(entry, rest=rest, problem=f"{printable(entry.name)} hit a fault in Scoutkit.")], []
        entry = replace(entry, rest=[each for each in page.rest if each != part] + rest)
        if not part:
            is_cut = page.is_partial and not page.rest
            causes = [each for each in page.notices if "Partial:" in each] or page.notices
            problem = one_line(f"{printable(entry.name)}: {' '.join(causes)}", 300) if is_cut else ""
            entry = replace(entry, about=replace(entry.about, title=title, published=page.date), problem=problem)
        inside = page.members if page.content_type == "application/zip" else []
        names = [name for name in inside if kind_of(name) and "/." not in f"/{name}"]
        if len(names) > _MAX_MEMBERS:
            problem = f"{title} holds more than {_MAX_MEMBERS} documents. Unpack it to search the rest."
            entry = replace(entry, problem=problem)
        prefix = f"{entry.member}/" if entry.member else ""
        members = [_new_entry(entry.path, entry.stamp, prefix + quote(name)) for name in names[:_MAX_MEMBERS]]
        return [entry, *members], pieces

    def _files_in(self, roots: AllowedRoots, root: Path) -> Iterator[tuple[bytes, str]]:
        home, folders = self._parts.settings.scoutkit_home.resolve(), [root]
        while folders:
            with suppress(OSError):
                for path, kind, status in entries_in(roots, folders.pop(), home):
                    if kind == "folder":
                        folders.append(path)
                    elif kind:
                        yield os.fsencode(path), f"{status.st_mtime_ns:020}/{status.st_ctime_ns}/{status.st_size}"


def _known(roots: AllowedRoots, files: dict[bytes, str], stored: list[Entry]) -> Known:
    entries = {each.id: each for each in stored if files.get(each.path) == each.stamp}
    left = files.keys() - {each.key for each in entries.values()} | {
        each.path for each in entries.values() if each.rest
    }
    warnings = [f"The folder {printable(str(root))} cannot be read." for root in roots.folders if not root.is_dir()]
    return Known(entries, left, len(files), warnings)


def _new_entry(path: bytes, stamp: str, member: str = "") -> Entry:
    fragment = f"{MEMBER}{member}" if member else ""
    entry = Entry(0, path + fragment.encode(), stamp, Hit(Path(os.fsdecode(path)).as_uri() + fragment), "", [""])
    return replace(entry, about=replace(entry.about, title=printable(entry.name)))


def _cost(files: dict[bytes, str], path: bytes) -> int:
    return int(files[path].rpartition("/")[2]) * _COSTS.get(kind_of(os.fsdecode(path)), 1)
