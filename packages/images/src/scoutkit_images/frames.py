"""Chooses the frames of an animation that a viewer would notice."""

import time
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from PIL import Image, ImageChops, ImageStat

from scoutkit_images.decoding.source import PictureSource
from scoutkit_images.geometry import Size, fit, whole

_SECONDS = 5
_GLANCE = Size(48, 48)
_MOST_OF_A_KIND = 4
_TIMES_THE_USUAL = 2
_LEAST_CHANGE = 2  # levels of grey, on average


@dataclass(frozen=True)
class Notable:
    """`lasting` has the seconds of the frames that stay long. `sudden` ones differ much from the one before."""

    lasting: dict[int, float]
    sudden: list[int]

    def with_others(self, frame_count: int, most: int) -> list[int]:
        """The first and last frame and the notable ones, and then each time the middle of the widest gap."""
        chosen = list(dict.fromkeys([1, frame_count, *self.lasting, *self.sudden]))[:most]
        while len(chosen) < min(most, frame_count):
            start, end = max(pairwise(sorted(chosen)), key=lambda gap: gap[1] - gap[0])
            chosen.append((start + end) // 2)
        return sorted(chosen)


def notable_frames(source: PictureSource) -> Notable:
    """Of as many frames as there is time for."""
    deadline, size = time.monotonic() + _SECONDS, fit(source.size, _GLANCE)
    seconds: dict[int, float] = {}
    changes: dict[int, float] = {}
    last: Image.Image | None = None
    for frame in range(1, source.frame_count + 1 if source.animated else 1):
        source.select(frame)
        glance = source.pixels(whole(source.size), size).image.convert("L")
        seconds[frame] = source.frame_seconds
        changes[frame] = ImageStat.Stat(ImageChops.difference(glance, last)).mean[0] if last else 0
        last = glance
        if time.monotonic() > deadline:
            break
    return Notable({frame: seconds[frame] for frame in _outstanding(seconds, 0)}, _outstanding(changes, _LEAST_CHANGE))


def _outstanding(values: dict[int, float], least: float) -> list[int]:
    least = max(least, _TIMES_THE_USUAL * median(values.values() or [0]))
    return sorted(sorted((at for at in values if values[at] > least), key=lambda at: -values[at])[:_MOST_OF_A_KIND])
