"""Cuts and shrinks a picture that Pillow decodes whole."""

import math

from PIL import Image

from scoutkit_images.geometry import Region, Size

_BAND_PIXELS = 4_000_000


def cut(image: Image.Image, region: Region, size: Size) -> Image.Image:
    image.load()
    step = max(1, min(region.width // size.width, region.height // size.height) // 2)
    # Band by band, so that there is never a second copy at full size.
    rows = max(1, _BAND_PIXELS // region.width // step) * step
    left, top, right, bottom = region.box
    reduced = Image.new(
        _workable(image.crop((0, 0, 1, 1))).mode, (math.ceil(region.width / step), math.ceil(region.height / step))
    )
    for y in range(top, bottom, rows):
        band = _workable(image.crop((left, y, right, min(y + rows, bottom))))
        reduced.paste(band.reduce(step), (0, (y - top) // step))
    resized = reduced.resize(size, Image.Resampling.BICUBIC, box=(0, 0, region.width / step, region.height / step))
    return resized.convert("I;16") if image.mode.startswith("I;16") else resized


def _workable(image: Image.Image) -> Image.Image:
    """A mode that Pillow can resample; palettes and single bits would silently get nearest-neighbour."""
    if image.mode.startswith("I;16"):
        return image.convert("I")
    if image.mode in ("I", "F", "CMYK"):
        return image
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
