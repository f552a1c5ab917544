"""Brings the index up to date with a folder, newest pictures first, but those that take long last."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.errors import InputError, RefusedError
from scoutkit.indexing.backlog import Backlog, Step
from scoutkit.paths.forms import printable
from scoutkit_images.decoding.source import UnreadablePictureError
from scoutkit_images.index import store
from scoutkit_images.index.kinds import NAMES, Kind
from scoutkit_images.opening import Opener
from scoutkit_images.recent import file_version

Files = dict[str, os.stat_result]
_POLL_SECONDS = 0.1
_ABSENT = object()


@dataclass
class Known:
    values: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


class Filler:
    def __init__(self, home: Path, opener: Opener, on_idle: Callable[[], None]) -> None:
        self._home = home
        self._opener = opener
        # Half of the cores are left to the user.
        self._backlog = Backlog(partial(store.opened, home), min(4, max(1, (os.cpu_count() or 1) // 2)), on_idle)

    def close(self) -> None:
        self._backlog.close()

    def learn(
        self,
        kind: Kind,
        folder: Path,
        files: Files,
        deadline: float,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> Known:
        """What is known of these files by the deadline. `on_progress` gets the number that is left."""
        with store.opened(self._home) as db:
            known, others = _recall(db, kind, folder, files)
        if others:
            self._backlog.add(("forget", kind.name, folder), [partial(_forget_missing, folder, others)])
        if not known.unread:
            return known
        waiting = {name: files[name] for name in sorted(known.unread, key=lambda name: -files[name].st_mtime_ns)}
        failed: dict[str, store.Fact] = {}
        steps: list[Step] = [partial(self._read, kind, folder, *each, failed) for each in waiting.items()]
        # Searches that wait for the same file last are, as good as always, one search repeated.
        batch = self._backlog.add((kind.name, folder, next(reversed(waiting))), steps)
        while (left := deadline - time.monotonic()) > 0 and not batch.ended.wait(min(left, _POLL_SECONDS)):
            stop_if_cancelled()
            on_progress(batch.left)
        if batch.error:
            raise batch.error
        with store.opened(self._home) as db:
            facts = store.facts_of(db, kind.name, folder, waiting)
        known.unread = []
        _sort_into(known, kind, waiting, facts | failed)
        return known

    def _read(
        self,
        kind: Kind,
        folder: Path,
        name: str,
        status: os.stat_result,
        failed: dict[str, store.Fact],
        db: store.Database,
        *,
        may_wait: bool = True,
    ) -> list[Step] | None:
        path, stamp, makers = folder / name, store.stamp_of(status), "\n".join(kind.makers)
        fact = store.fact_of(db, kind.name, path)
        if fact and fact[0] == stamp and kind.accepts(fact[1]):
            return None  # Another search or process was quicker.
        while file_version(status) is None:
            time.sleep(0.02)
        found, problem = None, ""
        try:
            real = Path(os.path.realpath(path))
            with self._opener.open(real) as (source, _):
                if may_wait and kind.takes_long(source):
                    return [partial(self._read, kind, folder, name, status, failed, may_wait=False)]
                found = kind.read(source, real)
        except (InputError, RefusedError) as error:
            if not isinstance(error.__cause__, UnreadablePictureError):  # The drive may be back next time.
                failed[name] = (stamp, makers, "it cannot be opened", None)
                return None
            problem = str(error.__cause__)
        if self._backlog.closed:  # An engine may have been stopped halfway.
            return None
        with db:
            store.forget(db, path, kind.name)
            store.add_fact(db, kind.name, path, (stamp, makers, problem, None if problem else kind.save(db, found)))
        return None


def _recall(db: store.Database, kind: Kind, folder: Path, files: Files) -> tuple[Known, set[str]]:
    """What the index holds on these files, and the other names that it has under the folder."""
    known, stamp_of = Known(), store.stamp_of
    stored, rest = store.values_under(db, kind.name, folder, "\n".join(kind.makers)), {}
    for name, status in files.items():
        if (value := stored.pop(f"{stamp_of(status)}/{name}", _ABSENT)) is _ABSENT:
            rest[name] = status
        else:
            known.values[name] = value
    names = {key.partition("/")[2] for key in stored}
    _sort_into(known, kind, rest, store.facts_of(db, kind.name, folder, names & rest.keys()))
    return known, names - rest.keys()


def _sort_into(known: Known, kind: Kind, files: Files, facts: dict[str, store.Fact]) -> None:
    accepts, stamp_of = cache(kind.accepts), store.stamp_of
    for name, status in files.items():
        fact = facts.get(name)
        if not fact or fact[0] != stamp_of(status) or not accepts(fact[1]):
            known.unread.append(name)
        elif fact[2]:
            known.problems.append(f"{printable(name)}: {fact[2]}")
        else:
            known.values[name] = fact[3]


def _forget_missing(folder: Path, names: set[str], db: store.Database) -> None:
    """Most of them were only filtered out, and reading a folder is far quicker than asking after each file."""
    by_parent = defaultdict(set)
    for name in names:
        parent, _, own = name.rpartition("/")
        by_parent[parent].add(own)
    gone = []
    for parent, unseen in by_parent.items():
        with suppress(OSError):
            unseen.difference_update(os.listdir(folder / parent))  # noqa: PTH208 - quicker
        gone += [path for own in unseen if not os.path.lexists(path := folder / parent / own)]
    with db:
        for path in gone:
            store.forget(db, path, *NAMES)
