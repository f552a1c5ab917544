"""Walks folders. Names are filtered first, and `stat` is called only when a filter or the order needs it."""

import math
import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

from scoutkit.errors import InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import printable
from scoutkit_images.listing.query import Filters

_WALK_SECONDS = 40


@dataclass
class Found:
    names: list[str] = field(default_factory=list)
    statuses: list[os.stat_result] = field(default_factory=list)
    """Beside each name, if they are to be kept."""
    links: set[str] = field(default_factory=set)
    subfolders: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def scan(roots: AllowedRoots, folder: Path, filters: Filters) -> Found:
    found = Found()
    deadline = time.monotonic() + _WALK_SECONDS
    try:
        found.subfolders = _scan_one(roots, folder, "", filters, found)
    except NotADirectoryError:
        raise InputError(f"{printable(str(folder))} is a file, not a folder. Read it, or list its folder.") from None
    except FileNotFoundError:
        raise InputError(f"Directory not found: {printable(str(folder))}. Check its path and its drive.") from None
    except OSError as error:
        raise InputError(f"Cannot list {printable(str(folder))}: {error.strerror}. Check its permissions.") from None
    waiting = list(found.subfolders) if filters.recursive else []
    while waiting:
        if time.monotonic() > deadline:
            raise InputError(f"{printable(str(folder))} takes over {_WALK_SECONDS} s to search. List a subfolder.")
        relative = waiting.pop()
        try:
            waiting += _scan_one(roots, folder / relative, relative, filters, found)
        except OSError as error:
            found.problems.append(f"{printable(relative)}: {error.strerror}")
    return found


def _scan_one(roots: AllowedRoots, folder: Path, prefix: str, filters: Filters, found: Found) -> list[str]:
    """Add one folder's matches, and give its subfolders. Links to folders are not followed, so no walk can loop."""
    subfolders = []
    suffixes, matches, keeps_status = filters.suffixes, filters.matches, filters.keeps_status
    (least, most), (after, before) = filters.byte_range, filters.time_range
    limited = any(map(math.isfinite, (least, most, after, before)))
    needs_status = keeps_status or limited
    with roots.scan(folder) as entries:
        for entry in entries:
            name = prefix + entry.name
            try:
                if entry.is_dir(follow_symlinks=False):
                    if not _is_junction(entry):
                        subfolders.append(f"{name}/")
                    continue
                if not name.lower().endswith(suffixes) or (matches and not matches(name)):
                    continue
                if not entry.is_file(follow_symlinks=False):
                    if not _is_link_to_allowed_file(roots, folder, entry):
                        continue
                    found.links.add(name)
                if needs_status:
                    status = entry.stat()
                    if limited and not (least <= status.st_size <= most and after <= status.st_mtime < before):
                        continue
                    if keeps_status:
                        found.statuses.append(status)
                found.names.append(name)
            except OSError as error:
                found.problems.append(f"{printable(name)}: {error.strerror}")
    return subfolders


def _is_link_to_allowed_file(roots: AllowedRoots, folder: Path, entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and roots.contains(Path(os.path.realpath(folder / entry.name))) and entry.is_file()


def _is_junction(entry: os.DirEntry[str]) -> bool:
    if os.name != "nt":
        return False
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == getattr(
        stat, "IO_REPARSE_TAG_MOUNT_POINT", None
    )
