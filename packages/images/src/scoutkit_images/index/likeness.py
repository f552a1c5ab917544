"""Compares two pictures point by point. A fingerprint cannot see one changed digit; this can."""

import math
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

from PIL import Image, ImageChops, ImageFilter, ImageStat

from scoutkit_images.decoding.colour import as_opaque_copy
from scoutkit_images.decoding.source import PictureSource
from scoutkit_images.geometry import scaled, whole

_MOST_PIXELS = 6_000_000
_DRAWING_SIDE = 1600
_GLANCE = (48, 48)
_TURNS = (None, *Image.Transpose)
_RESAMPLERS = (Image.Resampling.BILINEAR, Image.Resampling.LANCZOS, Image.Resampling.BOX)
# Grey levels by which a spot may differ, by whether the size or lossy compression stands between the two.
_ALLOWED = {"neither": 4, "size": 14, "compression": 26}
# Noise shows in many places, and a changed letter in few. So a spot must also stand out from this many points.
_MANY_POINTS = 200
_ALLOWED_WITHOUT_NOISE = 8
_SPOT = 1.0
_COLOUR_SPOT, _COLOUR_ALLOWED = 4, 30


@dataclass(frozen=True)
class Frame:
    image: Image.Image
    is_lossy: bool

    @classmethod
    def of(cls, source: PictureSource) -> "Frame":
        width, height = source.size
        scale = _DRAWING_SIDE / max(source.size) if source.vector else min(1, math.sqrt(_MOST_PIXELS / width / height))
        image = as_opaque_copy(source.pixels(whole(source.size), scaled(source.size, scale)))
        return cls(image.convert("RGB"), not source.lossless or source.format.upper() in ("WEBP", "GIF"))


def difference(one: Frame, other: Frame) -> float:
    """Their largest local difference, as a share of what resizing and compression explain. Up to 1 is a copy."""
    large, small = sorted((one.image, other.image), key=lambda image: -image.width * image.height)
    is_resized = sorted(large.size) != sorted(small.size)
    allowed = _ALLOWED["compression" if one.is_lossy or other.is_lossy else "size" if is_resized else "neither"]
    least = math.inf
    for turned in _likely_turns(small, large):
        if (least := min(least, _largest_difference(large, turned, allowed))) <= 1:
            break
    return least


def _likely_turns(small: Image.Image, large: Image.Image) -> list[Image.Image]:
    """A picture that is nearly symmetrical has several."""
    goal, glance = (each.resize(_GLANCE, Image.Resampling.BOX) for each in (large, small))
    distances = {
        turn: sum(ImageStat.Stat(ImageChops.difference(goal, glance if turn is None else glance.transpose(turn))).rms)
        for turn in _TURNS
    }
    near = sorted(
        (turn for turn in _TURNS if distances[turn] <= 1.5 * min(distances.values())), key=distances.__getitem__
    )
    return [small if turn is None else small.transpose(turn) for turn in near]


def _largest_difference(large: Image.Image, small: Image.Image, allowed: int) -> float:
    grey, own = large.convert("L"), small.convert("L")
    # Programs shrink differently, so a point may have any value between what the usual methods give.
    shrunk = [grey.resize(own.size, method) for method in _RESAMPLERS]
    darkest, lightest = (reduce(pick, shrunk) for pick in (ImageChops.darker, ImageChops.lighter))
    nearest = ImageChops.lighter(darkest, ImageChops.darker(lightest, own))
    colours = (each.resize(own.size, Image.Resampling.BILINEAR).convert("YCbCr").split()[1:] for each in (large, small))
    tints = [_differences(one, other, _COLOUR_SPOT)[0] / _COLOUR_ALLOWED for one, other in zip(*colours, strict=True)]
    largest, common = _differences(nearest, own, _SPOT)
    return max(largest / min(allowed, _ALLOWED_WITHOUT_NOISE + 2 * common), *tints)


def _differences(one: Image.Image, other: Image.Image, radius: float) -> tuple[int, int]:
    """The largest, and the largest that many points reach. Noise changes sign, so blurring mostly cancels it."""
    signed = ImageChops.subtract(one, other, scale=2, offset=128).filter(ImageFilter.GaussianBlur(radius))
    counts = sorted(
        ((2 * abs(level - 128), count) for level, count in enumerate(signed.histogram()) if count), reverse=True
    )
    totals = accumulate(count for _, count in counts)
    return counts[0][0], next(
        (size for (size, _), total in zip(counts, totals, strict=True) if total >= _MANY_POINTS), 0
    )
