"""A TIFF of measurements: deep or signed samples, several bands, or gaps in its data. Pillow opens only some."""

import math
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO

import pyvips  # type: ignore[import-untyped]
from PIL import Image
from PIL.ExifTags import Base

from scoutkit_images.decoding import levels, streaming, tiff_tags
from scoutkit_images.decoding.colour import finish
from scoutkit_images.decoding.raster import TURNS, decoding, upright
from scoutkit_images.decoding.sniffing import require_affordable
from scoutkit_images.decoding.source import PictureSource, Pixels
from scoutkit_images.decoding.tiff_tags import Tags, values
from scoutkit_images.geometry import Region, Size, as_stored, turned
from scoutkit_images.workers import Workers

_NO_DATA = 42113  # GDAL's tag.
_GREY, _RGB = 1, 2
_ALPHA = (1, 2)
_MOST_PAGES = 100_000


def is_deep(tags: Tags) -> bool:
    kind, bands = tags.get(Base.PhotometricInterpretation), tags.get(Base.SamplesPerPixel, 1)
    bits = max(values(tags, Base.BitsPerSample), default=1)
    if kind not in (_GREY, _RGB) or bits not in (8, 16, 32, 64):
        return False
    return bits > 8 or _NO_DATA in tags or (kind == _GREY and bands - _has_alpha(tags) > 1) or bands > 4


def _has_alpha(tags: Tags) -> bool:
    return any(each in _ALPHA for each in values(tags, Base.ExtraSamples)[-1:])


class DeepTiff(PictureSource):
    format = "TIFF"

    def __init__(self, file: BinaryIO, file_bytes: int, workers: Workers) -> None:
        self._file = file
        self._file_bytes = file_bytes
        self._workers = workers
        self.exif = Image.Exif()
        with suppress(Exception):  # Broken metadata is no reason to withhold the picture.
            file.seek(0)
            self.exif.load_from_fp(file)
        self.select(1)

    @cached_property
    def frame_count(self) -> int:
        with decoding(self.format):
            return sum(1 for _ in islice(tiff_tags.pages(self._file), _MOST_PAGES))

    def select(self, frame: int) -> None:
        with decoding(self.format):
            self._tags = tags = next(islice(tiff_tags.pages(self._file), frame - 1, None))
            self.frame = frame
            self.orientation = tags[Base.Orientation] if tags.get(Base.Orientation) in TURNS else 1
            self.size = turned(Size(int(tags[Base.ImageWidth]), int(tags[Base.ImageLength])), self.orientation)
            if min(self.size) < 1:
                raise ValueError("no pixels")
            self.profile = tags.get(Base.InterColorProfile)
            self._bands = int(tags.get(Base.SamplesPerPixel, 1)) - _has_alpha(tags)
            self._is_rgb = tags.get(Base.PhotometricInterpretation) == _RGB
            kind = "RGB" if self._is_rgb else "grey" if self._bands == 1 else f"{self._bands} bands"
            bits = max(values(tags, Base.BitsPerSample), default=1)
            self.colour = f"{kind}, {bits}-bit{', with transparency' * _has_alpha(tags)}"

    def pixels(self, region: Region, size: Size) -> Pixels:
        require_affordable(self.size)
        shown, changes = 3 if self._bands >= 3 else 1, []
        if self._bands > (3 if self._is_rgb else 1):
            what = "bands 1 to 3" if shown == 3 else "band 1"
            changes.append(f"{what} of {self._bands} shown{' as red, green and blue' * (shown == 3)}")
        stored, target = as_stored(region, self.size, self.orientation), turned(size, self.orientation)
        with decoding(self.format), self._workers.memory(self._file_bytes + 40 * math.prod(size)):
            self._file.seek(0)
            data = self._file.read()
            image = pyvips.Image.tiffload_buffer(data, page=self.frame - 1, access="sequential", fail_on="error")
            small = self._shrunk(image.crop(*stored), shown, target).copy_memory()
            eight = levels.to_eight_bits(small[:shown], image.format, changes)
            if small.bands > shown:
                eight = eight.bandjoin(
                    (small[shown] * (255 / levels.FULL_SCALE.get(image.format, 1)) + 0.5).cast("uchar")
                )
            pixels = finish(streaming.to_pillow(eight), self.profile)
        pixels.changes[:0] = changes
        return upright(pixels, self.orientation)

    def _shrunk(self, image: Any, shown: int, size: Size) -> Any:
        """Gaps take no part in the averages, and stay gaps where they make up most of a pixel."""
        try:
            no_data = float(str(self._tags.get(_NO_DATA)).strip("\0 "))
        except ValueError:
            no_data = None
        samples = image[:shown].bandjoin(image[image.bands - 1]) if _has_alpha(self._tags) else image[:shown]
        if no_data is None and image.format not in ("float", "double"):
            return streaming.resize(samples, size, "linear")
        real = levels.has_data(samples.cast("float") if image.format != "double" else samples, no_data)
        both = streaming.resize(real.ifthenelse(samples, 0).bandjoin(real / 255).cast("float"), size, "linear")
        sums, shares = both[: samples.bands], both[samples.bands :]
        return (shares > 0.5).ifthenelse(sums / shares, levels.GAP)
