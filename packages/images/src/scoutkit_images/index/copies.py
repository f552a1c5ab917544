"""Finds the pictures that may be copies of one another, however resized, recompressed or turned.

The first of a set of copies to be met is kept as its original, and later ones are compared with that alone.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageFilter, ImageStat

from scoutkit_images.geometry import Size
from scoutkit_images.index.store import Database

_FINE = (64, 64)
_COARSE = (6, 6)
_SHADE_APART = 3
_SHAPE_APART = 0.03
_COARSE_APART = 4 * math.sqrt(3 * _COARSE[0] * _COARSE[1])
_LARGEST_DIFFERENCE = 40
_NOISE = 0.6
_SHARE_OF_DETAIL = 0.35


@dataclass(frozen=True)
class Fingerprint:
    shape: float
    """The logarithm of its longer side over its shorter."""
    coarse: Image.Image
    fine: Image.Image

    @property
    def shade(self) -> float:
        return ImageStat.Stat(self.fine).mean[0]


def fingerprint(image: Image.Image, size: Size) -> Fingerprint:
    small = image.convert("RGB").resize(_FINE, Image.Resampling.BILINEAR)
    return Fingerprint(math.log(max(size) / min(size)), small.resize(_COARSE, Image.Resampling.BOX), small.convert("L"))


def save(db: Database, mark: Fingerprint) -> int:
    if known := next(originals_of(db, mark), None):
        return known
    row = (mark.shade, mark.shape, mark.coarse.tobytes(), zlib.compress(mark.fine.tobytes()))
    return db.execute("INSERT INTO originals VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0


def originals_of(db: Database, mark: Fingerprint) -> Iterator[int]:
    """Those that it is a copy of, nearest first."""
    turns = [None, *Image.Transpose]
    coarse = [tuple(_turned(mark.coarse, turn).tobytes()) for turn in turns]
    rows = db.execute(
        "SELECT id, coarse FROM originals WHERE shade BETWEEN ?1 - ?2 AND ?1 + ?2 AND abs(shape - ?3) < ?4",
        (mark.shade, _SHADE_APART, mark.shape, _SHAPE_APART),
    )
    near = [
        (distance, number, at)
        for number, data in rows
        for theirs in [tuple(data)]
        for at, ours in enumerate(coarse)
        if (distance := math.dist(ours, theirs)) < _COARSE_APART
    ]
    for _, number, at in sorted(near)[:64]:
        for (data,) in db.execute("SELECT fine FROM originals WHERE id = ?", (number,)).fetchall():
            if _same(_turned(mark.fine, turns[at]), Image.frombytes("L", _FINE, zlib.decompress(data))):
                yield number


def _turned(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)


def _same(one: Image.Image, other: Image.Image) -> bool:
    """Pages of one site share their layout, so the difference is held against the fine detail, not the whole."""
    difference = ImageStat.Stat(ImageChops.difference(one, other))
    if difference.extrema[0][1] > _LARGEST_DIFFERENCE:
        return False
    detail = ImageStat.Stat(ImageChops.difference(one, one.filter(ImageFilter.BoxBlur(2)))).rms[0]
    return difference.stddev[0] <= _NOISE + _SHARE_OF_DETAIL * detail
