"""Confirms the copies that fingerprints suggest by comparing the files themselves. The outcomes are kept."""

import hashlib
import json
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import cast

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.errors import InputError, RefusedError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.index import store
from scoutkit_images.index.kinds import DIFFERENCES
from scoutkit_images.index.likeness import Frame, difference
from scoutkit_images.opening import Opener

_IDENTICAL = -1.0
_FRAMES_HELD = 8
_MOST_FRAMES = 200
_LEAST_SECONDS = 1


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    stamp: str


@dataclass
class Group:
    """Each of the `files` is a copy of the first."""

    files: list[File]
    is_identical: bool = True


class Confirmer:
    """For one search. `unread` gains the names for which there was no time, and `problems` those that failed."""

    def __init__(self, db: store.Database, roots: AllowedRoots, opener: Opener, deadline: float) -> None:
        self.unread: list[str] = []
        self.problems: list[str] = []
        self._db = db
        self._roots = roots
        self._opener = opener
        self._deadline = max(deadline, time.monotonic() + _LEAST_SECONDS)  # so that each call gets further
        self._frame = lru_cache(_FRAMES_HELD)(self._read_frame)
        self._digest = lru_cache(None)(self._read_digest)

    def groups(self, alike: list[File]) -> list[Group]:
        """Each file is held against the best of a group, so that no blurred copy can join two different pictures."""
        groups: list[Group] = []
        for file in sorted(alike, key=self._quality, reverse=True):
            found = self.differences(file, [group.files[0] for group in groups])
            if found and min(found) <= 1:
                group = groups[found.index(min(found))]
                group.files.append(file)
                group.is_identical &= min(found) == _IDENTICAL
            elif found is not None:
                groups.append(Group([file]))
        return [group for group in groups if len(group.files) > 1]

    def differences(self, file: File, others: list[File]) -> list[float] | None:
        """Up to 1 means a copy. None if they are not all known."""
        known = self._recall(file)
        keys = [hashlib.sha256(os.fsencode(other.path) + other.stamp.encode()).hexdigest()[:16] for other in others]
        missing = [(key, other) for key, other in zip(keys, others, strict=True) if key not in known]
        try:
            for key, other in missing:
                stop_if_cancelled()
                if time.monotonic() > self._deadline:
                    self.unread.append(file.name)
                    return None
                known[key] = self._compare(file.path, other.path)
        except (InputError, RefusedError, OSError) as error:
            self.problems.append(str(error))
            return None
        finally:
            if missing:
                self._keep(file, known)
        return [known[key] for key in keys]

    def _quality(self, file: File) -> tuple[float, int]:
        """Its pixels, then its bytes."""
        known = self._recall(file)
        if "pixels" not in known:
            with suppress(InputError, RefusedError), self._opener.open(file.path) as (source, _):
                known["pixels"] = 1e12 if source.vector else source.size.width * source.size.height
                self._keep(file, known)
        return known.get("pixels", 0), int(file.stamp.split()[0])

    def _compare(self, one: Path, other: Path) -> float:
        if self._digest(one) == self._digest(other):
            return _IDENTICAL
        count = self._frame(one, 1)[1]
        if count != self._frame(other, 1)[1] or count > _MOST_FRAMES:
            return math.inf
        largest = 0.0
        for number in range(1, count + 1):
            if (largest := max(largest, difference(self._frame(one, number)[0], self._frame(other, number)[0]))) > 1:
                break
        return round(largest, 3)

    def _read_frame(self, path: Path, number: int) -> tuple[Frame, int]:
        """With the number of pages or frames that the file has."""
        with self._opener.open(path) as (source, _):
            count = source.frame_count
            if number > 1:
                source.select(number)
            return Frame.of(source), count

    def _read_digest(self, path: Path) -> bytes:
        with self._roots.open(path) as file:
            return hashlib.file_digest(cast(BufferedReader, file), "sha256").digest()

    def _recall(self, file: File) -> dict[str, float]:
        fact = store.fact_of(self._db, DIFFERENCES, file.path)
        return dict(json.loads(fact[3])) if fact and fact[0] == file.stamp else {}

    def _keep(self, file: File, known: dict[str, float]) -> None:
        with self._db:
            store.forget(self._db, file.path, DIFFERENCES)
            store.add_fact(self._db, DIFFERENCES, file.path, (file.stamp, "", "", json.dumps(known)))
