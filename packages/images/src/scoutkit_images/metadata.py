"""Facts from a picture's header. Cameras write all sorts of things there, so no tag's type is trusted."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from scoutkit.paths.forms import printable
from scoutkit_images.decoding.colour import profile_name
from scoutkit_images.decoding.raster import Raster
from scoutkit_images.decoding.source import PictureSource
from scoutkit_images.results import ImageInfo

_COLOURS = {"1": "black and white", "L": "grey", "I": "grey", "F": "grey", "P": "palette", "LAB": "Lab", "CMYK": "CMYK"}
_XMP_DATES = ("DateTimeOriginal", "DateCreated", "CreateDate")
_BITS = {"1": 1, "I": 32, "F": 32}


def describe(source: PictureSource, path: Path, status: os.stat_result, *, reveal_position: bool) -> ImageInfo:
    info = ImageInfo(
        path=path,
        format=source.format,
        size=source.size,
        file_bytes=status.st_size,
        modified=modified_time(status),
        frame_count=source.frame_count,
        animated=source.animated,
        colour=_colour(source.image) if isinstance(source, Raster) else source.colour or "vector drawing",
    )
    if source.exif is None:
        return info
    tags = {**source.exif, **_directory(source.exif, IFD.Exif)}
    points = source.code_points if isinstance(source, Raster) else None
    position = _exif_position(_directory(source.exif, IFD.GPSInfo)) or _xmp_position(_xmp(source))
    make, model = _text(tags.get(Base.Make)), _text(tags.get(Base.Model))
    return replace(
        info,
        colour_profile=points.name if points else profile_name(source.profile),
        orientation=source.orientation,
        camera=model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}".strip(),
        lens=_text(tags.get(Base.LensModel)),
        exposure=_exposure(tags),
        software=_text(tags.get(Base.Software)),
        taken=taken_time(source),
        has_position=position is not None,
        position=position if reveal_position else None,
    )


def taken_time(source: PictureSource) -> datetime | None:
    """From EXIF, or else from XMP, where scanners and editors put it."""
    if source.exif is None:
        return None
    xmp = _xmp(source)
    stamps = (re.search(rf":{name}(?:\s*=\s*[\"']|>)\s*([^\"'<]{{10,40}})", xmp) for name in _XMP_DATES)
    from_xmp = (_time(each[1].strip()) for each in stamps if each)
    return _exif_time({**source.exif, **_directory(source.exif, IFD.Exif)}) or next(filter(None, from_xmp), None)


def modified_time(status: os.stat_result) -> datetime:
    try:
        return datetime.fromtimestamp(status.st_mtime).astimezone()
    except (OSError, OverflowError, ValueError):  # Windows has no local time before 1970.
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(max(status.st_mtime, -6e10), 2e11))


def _colour(image: Image.Image) -> str:
    base = image.mode.partition(";")[0].removesuffix("A")
    # Pillow narrows deep colour to 8 bits; the depth in the file shows in how it plans to unpack it.
    deep = ";16B" in f"{image.mode} {getattr(image, 'tile', '')}" or image.mode.startswith("I;16")
    bits = image.info.get("bit_depth") or (16 if deep else _BITS.get(base, 8))
    depth = "" if base in ("1", "P") else f", {bits}-bit"
    return f"{_COLOURS.get(base, 'RGB')}{depth}{', with transparency' * image.has_transparency_data}"


def _directory(exif: Image.Exif, which: int) -> Mapping[int, Any]:
    try:
        return exif.get_ifd(which)
    except Exception:  # The rest of the header is still worth telling.
        return {}


def _text(value: object) -> str:
    if isinstance(value, str):  # Pillow reads tags as Latin-1, but cameras write UTF-8.
        value = value.encode("latin-1", "replace")
    if not isinstance(value, bytes):
        return ""
    return printable(value.partition(b"\0")[0].decode(errors="replace").strip())[:100]


def _number(value: Any) -> float:
    try:
        number = float(value[0] if isinstance(value, tuple) else value)
    except (TypeError, ValueError, IndexError, ZeroDivisionError):
        return 0
    return number if math.isfinite(number) else 0


def _exposure(tags: Mapping[int, Any]) -> str:
    seconds = _number(tags.get(Base.ExposureTime))
    parts = [f"1/{1 / seconds:.0f} s" if seconds < 0.5 else f"{seconds:g} s"] if seconds > 0 else []
    for tag, pattern in (
        (Base.FNumber, "f/{:.3g}"),
        (Base.ISOSpeedRatings, "ISO {:g}"),
        (Base.FocalLength, "{:.4g} mm"),
    ):
        if value := _number(tags.get(tag)):
            parts.append(pattern.format(value))
    return ", ".join(parts)


def _xmp(source: PictureSource) -> str:
    xmp = source.image.info.get("xmp") if isinstance(source, Raster) else None
    xmp = xmp or (source.exif and source.exif.get(Base.XMLPacket)) or ""
    return xmp.decode(errors="replace") if isinstance(xmp, bytes) else str(xmp)


def _exif_time(tags: Mapping[int, Any]) -> datetime | None:
    stamp = _text(tags.get(Base.DateTimeOriginal) or tags.get(Base.DateTimeDigitized))
    return _time(stamp + _text(tags.get(Base.OffsetTimeOriginal))) or _time(stamp)


def _time(stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(re.sub(r"^(\d{4})\D(\d\d)\D", r"\1-\2-", stamp))
    except ValueError:
        return None


def _exif_position(tags: Mapping[int, Any]) -> tuple[float, float] | None:
    latitude, longitude = (
        _degrees(tags.get(value), _text(tags.get(side)))
        for value, side in ((GPS.GPSLatitude, GPS.GPSLatitudeRef), (GPS.GPSLongitude, GPS.GPSLongitudeRef))
    )
    # Phones without a fix write zeros.
    return (latitude, longitude) if latitude or longitude else None


def _xmp_position(text: str) -> tuple[float, float] | None:
    found = [re.search(rf"GPS{name}(?:=[\"']|>)(-?[\d.,]+)([NSEW]?)", text) for name in ("Latitude", "Longitude")]
    degrees = [_degrees(tuple(each[1].split(",")), each[2]) for each in found if each]
    return (degrees[0], degrees[1]) if len(degrees) == 2 and any(degrees) else None


def _degrees(parts: object, side: str) -> float:
    numbers = parts[:3] if isinstance(parts, tuple) else (parts,)
    degrees = sum(_number(number) / 60.0**place for place, number in enumerate(numbers))
    return -degrees if side.upper() in ("S", "W") else degrees
