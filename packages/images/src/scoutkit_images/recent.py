"""Remembers the latest results for as long as their files stay the same."""

import os
import time
from collections import OrderedDict
from collections.abc import Hashable

from scoutkit_images.results import Picture

_KEPT = 48  # at most 30 MB


def file_version(status: os.stat_result) -> Hashable | None:
    """None while the file is so new that another write could still get the same time stamp."""
    tick_ns = 20_000_000 if status.st_mtime_ns % 10_000_000 else 2_000_000_000  # FAT, exFAT and HFS+ are coarse
    if 0 <= time.time_ns() - status.st_mtime_ns < tick_ns:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class RecentPictures:
    def __init__(self) -> None:
        self._pictures: OrderedDict[Hashable, Picture] = OrderedDict()

    def get(self, key: Hashable) -> Picture | None:
        if key in self._pictures:
            self._pictures.move_to_end(key)
        return self._pictures.get(key)

    def put(self, key: Hashable, picture: Picture) -> None:
        self._pictures[key] = picture
        if len(self._pictures) > _KEPT:
            self._pictures.popitem(last=False)
