"""Bytes kept for a while under a key. A cache that fails is only a cache that misses."""

import asyncio
import hashlib
import logging
import os
import re
import struct
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from scoutkit.paths.private import make_folder, write_whole

FORMAT_VERSION = 1
MAX_CACHE_BYTES = 256_000_000
PRUNE_EVERY_S = 3600

_HEADER = struct.Struct(">dI")  # when the entry expires, and the checksum of its value
_OWN_FILE = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]+\.part)?")
_DISK_BLOCK = 4096

logger = logging.getLogger(__name__)


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, keep_s: float) -> None: ...

    async def aclose(self) -> None: ...


class DiskCache:
    """One file an entry, swapped in whole, so several processes can share the folder without locks.

    It is pruned hourly, and whenever a process has written a tenth of the limit: expired entries go, then the least
    recently used, until four fifths of the limit is left.
    """

    def __init__(self, folder: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._written = 0
        self._warned: set[str] = set()

    async def get(self, key: str) -> bytes | None:
        try:
            return await asyncio.to_thread(self._read, key)
        except FileNotFoundError:
            return None
        except OSError as error:
            self._warn(f"cannot be read ({error.strerror})")
            return None

    async def set(self, key: str, value: bytes, keep_s: float) -> None:
        if keep_s <= 0 or len(value) > self._max_bytes // 10:
            return
        try:
            await asyncio.to_thread(self._write, key, value, keep_s)
        except OSError as error:
            self._warn(f"cannot be written ({error.strerror})")

    async def aclose(self) -> None:
        """No file stays open between calls."""

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()

    def _read(self, key: str) -> bytes | None:
        if self._stored_version() != FORMAT_VERSION:
            return None
        path = self._path(key)
        raw = path.read_bytes()
        value = raw[_HEADER.size :]
        if len(raw) < _HEADER.size or _HEADER.unpack_from(raw)[1] != zlib.crc32(value):
            self._warn("holds a damaged entry")
            return None
        if _HEADER.unpack_from(raw)[0] <= time.time():
            return None
        with suppress(OSError):  # a read-only cache can still be read
            os.utime(path)
        return value

    def _write(self, key: str, value: bytes, keep_s: float) -> None:
        version = self._stored_version()
        if version > FORMAT_VERSION:
            return
        if version < FORMAT_VERSION:
            make_folder(self._folder)
            self._swap_in(self._folder / "FORMAT", str(FORMAT_VERSION).encode())
        self._swap_in(self._path(key), _HEADER.pack(time.time() + keep_s, zlib.crc32(value)) + value)
        self._written += max(len(value), _DISK_BLOCK)
        # The date of the FORMAT file tells every process when the folder was last pruned.
        stamp = self._folder / "FORMAT"
        if self._written > self._max_bytes // 10 or time.time() - stamp.stat().st_mtime > PRUNE_EVERY_S:
            self._written = 0
            stamp.touch()
            self._prune()

    def _stored_version(self) -> int:
        try:
            version = int((self._folder / "FORMAT").read_bytes())
        except (FileNotFoundError, ValueError):
            return 0
        if version > FORMAT_VERSION:
            self._warn("was written by a newer Scoutkit and is left untouched")
        return version

    def _swap_in(self, path: Path, content: bytes) -> None:
        # Pruning knows a draft by this name, should a killed process leave one.
        write_whole(path, content, self._path(path.name).with_suffix(f".{os.urandom(8).hex()}.part"))

    def _prune(self) -> None:
        now, kept = time.time(), []
        for path in self._folder.iterdir():
            with suppress(OSError):  # another process may be pruning too
                if not _OWN_FILE.fullmatch(path.name):
                    continue
                status = path.stat()
                if now - status.st_mtime > PRUNE_EVERY_S if path.suffix else _expiry(path) <= now:
                    path.unlink()
                elif not path.suffix:
                    kept.append((status.st_mtime, max(status.st_size, _DISK_BLOCK), path))
        excess = sum(size for _, size, _ in kept) - self._max_bytes * 4 // 5
        for _, size, path in sorted(kept):
            if excess <= 0:
                break
            excess -= size
            with suppress(OSError):
                path.unlink()

    def _warn(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            logger.warning("The cache in %s %s. Going on without it.", self._folder, problem)


def _expiry(path: Path) -> float:
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
    return float(_HEADER.unpack(header)[0]) if len(header) == _HEADER.size else 0
