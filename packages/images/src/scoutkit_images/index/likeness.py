"""Compares two pictures point by point. A fingerprint cannot see one changed digit; this can."""

import math
from dataclasses import dataclass
from functools import reduce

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
_ALLOWED = {"neither": 4, "size": 14, "compression": 22}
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
    tints = [_spot(*pair, _COLOUR_SPOT) / _COLOUR_ALLOWED for pair in zip(*colours, strict=True)]
    return max(_spot(nearest, own, _SPOT) / allowed, *tints)


def _spot(one: Image.Image, other: Image.Image, radius: float) -> int:
    """The noise of compression changes sign from point to point, so blurring cancels it and keeps a real change."""
    signed = ImageChops.subtract(one, other, scale=2, offset=128).filter(ImageFilter.GaussianBlur(radius))
    low, high = ImageStat.Stat(signed).extrema[0]
    return int(2 * max(128 - low, high - 128))
