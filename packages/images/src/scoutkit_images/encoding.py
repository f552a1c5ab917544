"""The only place where bytes for a model are made, so every limit is enforced here."""

import io
import math
from collections.abc import Iterator

from PIL import Image

from scoutkit_images.geometry import Size, scaled
from scoutkit_images.limits import MAX_SENT_BYTES, MIN_SIDE
from scoutkit_images.results import Rendition

_QUALITY = 85
_LOWER_QUALITIES = (75, 60)
_SMALL_PIXELS = 400 * 400
_FLAT_ART_COLOURS = 16_384
_PADDING = "gray"


def encode(image: Image.Image, *, exact: bool = False, sharp_colour: bool = False) -> tuple[Rendition, list[str]]:
    """`exact` prefers PNG where that is small enough; `sharp_colour` keeps a JPEG's coloured text crisp."""
    changes: list[str] = []
    if max(image.size) < MIN_SIDE:
        factor = math.ceil(MIN_SIDE / max(image.size))
        image = image.resize(scaled(Size(*image.size), factor), Image.Resampling.NEAREST)
        changes.append(f"enlarged {factor} times")
    while True:
        padded = _padded(image)
        for kind, data, note in _attempts(padded, exact, sharp_colour):
            if len(data) <= MAX_SENT_BYTES:
                changes += [f"padded with grey from {Size(*image.size)}"] * (padded.size != image.size) + note
                return Rendition(data=data, mime_type=f"image/{kind}", size=Size(*padded.size)), changes
        factor_that_fits = 0.95 * math.sqrt(MAX_SENT_BYTES / len(data))
        image = image.resize(scaled(Size(*image.size), factor_that_fits), Image.Resampling.BICUBIC)
        changes = ["shrunk to fit the byte limit"]


def _padded(image: Image.Image) -> Image.Image:
    if min(image.size) >= MIN_SIDE:
        return image
    canvas = Image.new(image.mode, (max(image.width, MIN_SIDE), max(image.height, MIN_SIDE)), _PADDING)
    canvas.paste(image)
    return canvas


def _attempts(image: Image.Image, exact: bool, sharp_colour: bool) -> Iterator[tuple[str, bytes, list[str]]]:
    image.info = {}  # Pillow would copy comments and profiles from here.
    if exact and (image.width * image.height <= _SMALL_PIXELS or image.getcolors(_FLAT_ART_COLOURS)):
        yield "png", _saved(image, "PNG", compress_level=3), []
    if sharp_colour:
        yield "jpeg", _saved(image, "JPEG", quality=_QUALITY, subsampling="4:4:4"), []
    yield "jpeg", _saved(image, "JPEG", quality=_QUALITY), []
    for quality in _LOWER_QUALITIES:
        yield (
            "jpeg",
            _saved(image, "JPEG", quality=quality),
            [f"JPEG quality lowered to {quality} to fit the byte limit"],
        )


def _saved(image: Image.Image, format_name: str, **options: int | str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format_name, **options)
    return buffer.getvalue()
