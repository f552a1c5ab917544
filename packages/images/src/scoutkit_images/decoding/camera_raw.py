"""A camera's RAW file, shown by the largest preview that the camera put in it. The sensor's data is not developed."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from PIL import Image, ImageFile, JpegImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base

from scoutkit_images.decoding import tiff_tags
from scoutkit_images.decoding.raster import Raster
from scoutkit_images.decoding.source import PictureSource, Pixels, UnreadablePictureError
from scoutkit_images.decoding.tiff_tags import Tags, values
from scoutkit_images.geometry import Region, Size, fit, turned
from scoutkit_images.workers import Workers

_SENSOR_DATA = (32803, 34892)  # PhotometricInterpretation: a colour filter array, or linear raw.
_JPEG = (6, 7)
# Canon's sensor data has no size of its own, and is marked in the file's header.
_CANON = b"CR\2"
# CR3, RAF, ORF and RW2. Each keeps its previews in a place of its own, but all as plain JPEG files, near the start.
OWN_LAYOUTS = re.compile(rb"....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0", re.DOTALL)
_JPEG_START = re.compile(rb"\xff\xd8\xff[\xdb\xc4\xe0-\xef]")
_SEARCHED_BYTES, _HEADER_BYTES, _PREVIEW_BYTES = 16_000_000, 1_000_000, 30_000_000
_MOST_PREVIEWS = 16


def open_raw(file: BinaryIO, head: bytes, file_bytes: int, workers: Workers) -> "CameraRaw | None":
    """None for a TIFF that is no RAW file."""
    pages = list(islice(tiff_tags.pages(file), 4))
    directories = [*pages, *(each for tags in pages for each in tiff_tags.subdirectories(file, tags))]
    sensors = [tags for tags in directories if tags.get(Base.PhotometricInterpretation) in _SENSOR_DATA]
    if not sensors and head[8:11] != _CANON:
        return None
    previews = list(_previews(file, [tags for tags in directories if not any(tags is each for each in sensors)]))
    if not previews:
        raise _no_preview()
    preview = max(previews, key=lambda each: each.width)
    exif = Image.Exif()
    file.seek(0)
    exif.load_from_fp(file)
    sizes = [Size(int(tags[Base.ImageWidth]), int(tags[Base.ImageLength])) for tags in sensors]
    return CameraRaw(
        Raster(preview, preview.format or "", file, file_bytes, workers, exif), max(sizes, default=Size(*preview.size))
    )


def open_own_layout(file: BinaryIO, file_bytes: int, workers: Workers) -> "CameraRaw":
    """Its size is taken to be that of its preview."""
    data, widths = file.read(_SEARCHED_BYTES), {}
    for start in (each.start() for each in islice(_JPEG_START.finditer(data), _MOST_PREVIEWS)):
        with suppress(Exception):  # Sensor data may look like the start of one.
            widths[start] = JpegImagePlugin.JpegImageFile(io.BytesIO(data[start : start + _HEADER_BYTES])).width
    if not widths:
        raise _no_preview()
    file.seek(max(widths, key=widths.__getitem__))
    preview = JpegImagePlugin.JpegImageFile(io.BytesIO(file.read(_PREVIEW_BYTES)))
    exif = _own_exif(data[:_HEADER_BYTES]) or preview.getexif()
    return CameraRaw(Raster(preview, "JPEG", file, file_bytes, workers, exif), Size(*preview.size))


def _own_exif(head: bytes) -> Image.Exif:
    exif, more = Image.Exif(), Image.Exif()
    with suppress(Exception):  # Broken metadata is no reason to withhold the picture.
        if head[:2] in (b"II", b"MM"):  # a TIFF in all but its signature
            exif.load(head[:2] + (b"*\0" if head[:2] == b"II" else b"\0*") + head[4:])
        elif head[4:8] == b"ftyp":  # Canon keeps each directory in a box, as a TIFF of its own.
            exif.load(head[head.index(b"CMT1") + 4 :])
            more.load(head[head.index(b"CMT2") + 4 :])
            exif.update(more)
    return exif


def _no_preview() -> UnreadablePictureError:
    return UnreadablePictureError("it is a camera's RAW file without a preview", "Export it as PNG or JPEG first.")


def _previews(file: BinaryIO, directories: list[Tags]) -> Iterator[ImageFile.ImageFile]:
    places = [(Base.JpegIFOffset, Base.JpegIFByteCount), (Base.StripOffsets, Base.StripByteCounts)]
    for tags in directories:
        for start, length in places[: 1 + (tags.get(Base.Compression) in _JPEG)]:
            with suppress(Exception):  # One bad preview leaves the others.
                file.seek(values(tags, start)[0])
                preview = JpegImagePlugin.JpegImageFile(io.BytesIO(file.read(min(values(tags, length)[0], 50_000_000))))
                if preview.mode in ("L", "RGB"):
                    yield preview
    with suppress(Exception):
        file.seek(0)
        yield TiffImagePlugin.TiffImageFile(file)


class CameraRaw(PictureSource):
    """Sizes and regions are the sensor's, whatever the size of the preview."""

    lossless = False

    def __init__(self, preview: Raster, sensor: Size) -> None:
        self._shown = preview
        self.format = "DNG camera RAW" if Base.DNGVersion in preview.exif else "camera RAW"
        self.exif, self.orientation = preview.exif, preview.orientation
        self.size = turned(sensor, self.orientation)
        self.colour = f"sensor data, with a preview of {preview.size}"

    def pixels(self, region: Region, size: Size) -> Pixels:
        across, down = (small / large for small, large in zip(self._shown.size, self.size, strict=True))
        left, top = int(region.x * across), int(region.y * down)
        part = Region(left, top, max(1, int(region.width * across)), max(1, int(region.height * down)))
        pixels = self._shown.pixels(part, fit(part.size, size))
        enlarged = ", enlarged" * (pixels.image.width < size.width - 1)
        pixels.image = pixels.image.resize(size, Image.Resampling.BICUBIC)
        pixels.changes.insert(0, f"this is the camera's own {self._shown.size} preview{enlarged}, not the RAW data")
        return pixels
