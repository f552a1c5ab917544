"""Thumbnails of JPEGs without decoding all of their data."""

import io
import re
from collections.abc import Callable

from PIL import ExifTags, Image, JpegImagePlugin

from scoutkit_images.geometry import Size

# A camera's 160 px preview still serves a cell of 250 px.
_MOST_ENLARGED = 1.6
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_SCAN = b"\xff\xda"
_END = b"\xff\xd9"


def small_jpeg(header: Image.Image, exif: Image.Exif, read: Callable[[], bytes], size: Size) -> Image.Image | None:
    """The stored pixels at `size`, or None where there is no shortcut."""
    small = _camera_preview(header, exif, size)
    if small is None and header.info.get("progressive") and header.width >= size.width * 8:
        small = _open(_first_scans(read(), len(header.getbands())))
        small.draft(None, size)
    return small.resize(size, Image.Resampling.BICUBIC) if small else None


def _camera_preview(header: Image.Image, exif: Image.Exif, size: Size) -> Image.Image | None:
    tags = exif.get_ifd(ExifTags.IFD.IFD1)
    start, length = tags.get(ExifTags.Base.JpegIFOffset), tags.get(ExifTags.Base.JpegIFByteCount)
    # An editor that crops or resizes may leave the old preview, and then leaves the old recorded size too.
    recorded = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ExifImageWidth, header.width)
    if not start or not length or recorded != header.width or header.width < size.width * 4:
        return None
    preview = _open(header.info["exif"].removeprefix(b"Exif\0\0")[start : start + length])
    same_shape = abs(preview.width * header.height / header.width - preview.height) <= 1.5
    return preview if same_shape and size.width / _MOST_ENLARGED <= preview.width <= 1024 else None


def _first_scans(data: bytes, channels: int) -> bytes:
    """A progressive JPEG up to where each channel has its block averages, which is all that an eighth shows."""
    position, seen = 2, 0
    while marker := _MARKER.search(data, position):
        if seen >= channels:
            return data[: marker.start()] + _END
        length = int.from_bytes(data[marker.end() : marker.end() + 2])
        position = marker.end() + length
        first_coefficient, refines = data[position - 3], data[position - 1] >> 4
        if marker[0] == _START_OF_SCAN and first_coefficient == 0 and not refines:
            seen += data[marker.end() + 2]
    return data


def _open(data: bytes) -> Image.Image:
    return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
