"""Decodes with libvips, which shrinks rows as they arrive: twice Pillow's speed, in a fraction of its memory."""

import logging
import math
import os
from collections.abc import Callable
from typing import Any, BinaryIO

import pyvips  # type: ignore[import-untyped]
from PIL import Image

from scoutkit_images.geometry import Region, Size

DecodeError: type[Exception] = pyvips.Error

# libvips would otherwise keep its last hundred operations alive, with the files they read.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)

_PLAIN_TIFF_MODES = ("1", "L", "P", "RGB", "RGBA", "CMYK")
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def can_decode(format_name: str, header: Image.Image) -> bool:
    return format_name in ("JPEG", "PNG", "WEBP") or (format_name == "TIFF" and header.mode in _PLAIN_TIFF_MODES)


def decode(file: BinaryIO, format_name: str, page: int, region: Region, size: Size) -> Image.Image:
    """A region of the stored pixels at a size, with its colours as they are in the file."""
    descriptor = file.fileno()
    resume = os.lseek(descriptor, 0, os.SEEK_CUR)
    # libvips may map other formats' files, which crashes if one shrinks, and a Windows DLL has its own descriptors.
    direct = format_name in ("JPEG", "PNG") and os.name == "posix"
    # libvips only borrows the copy, so it has to outlive the decoding.
    copy = b"" if direct else _read_all(descriptor)

    def load() -> Any:
        os.lseek(descriptor, 0, os.SEEK_SET)
        source = pyvips.Source.new_from_descriptor(descriptor) if direct else pyvips.Source.new_from_memory(copy)
        return _load_region(source, format_name, page, region, size)

    try:
        return _shrink(load, size)
    finally:
        os.lseek(descriptor, resume, os.SEEK_SET)


def _read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        file.seek(0)
        return file.read()


def _shrink(load: Callable[[], Any], size: Size) -> Image.Image:
    """Each load can be read through once, and only until the next."""
    image = load()
    if not image.hasalpha() or (image.width, image.height) == size:
        return to_pillow(resize(image, size))
    # Most screenshots carry an alpha channel that is opaque throughout, and weighting by it doubles the cost.
    if image.format == "uchar" and bytes(image.crop(0, 0, 1, 1).write_to_memory())[-1] == 255:
        quick = to_pillow(resize(load(), size))
        if quick.getchannel("A").getextrema() == (255, 255):
            return quick
    image = load()
    weighted = resize(image.premultiply(), size)
    return to_pillow(weighted.unpremultiply().rint().cast(image.format))


def _load_region(source: Any, format_name: str, page: int, region: Region, size: Size) -> Any:
    options: dict[str, Any] = {"access": "sequential", "fail_on": "error"}
    step, spare = 1, min(region.width / size.width, region.height / size.height)
    if format_name == "JPEG":  # It can be decoded straight at a half, a quarter or an eighth.
        step = options["shrink"] = next((each for each in (8, 4, 2) if each <= spare), 1)
    elif format_name == "TIFF":
        options["page"] = page - 1
    elif format_name == "WEBP" and spare >= 4:  # Its decoder can shrink as it goes, and otherwise holds every pixel.
        step = 2 ** int(math.log2(spare / 2))
        options["scale"] = 1 / step
    # Naming the loader keeps libvips from guessing, and so from its less hardened ones.
    image = getattr(pyvips.Image, f"{format_name.lower()}load_source")(source, **options)
    if image.format not in ("uchar", "ushort") or image.bands > 4:
        raise DecodeError("unusual samples")
    left, top, right, bottom = (edge // step for edge in region.box)
    return image.crop(left, top, min(right, image.width) - left, min(bottom, image.height) - top)


def resize(image: Any, size: Size, kernel: str = "lanczos3") -> Any:
    if (image.width, image.height) == size:
        return image
    resized = image.resize(size.width / image.width, vscale=size.height / image.height, kernel=kernel)
    # libvips rounds the sides in its own way.
    return resized if (resized.width, resized.height) == size else resized.embed(0, 0, *size, extend="copy")


def to_pillow(image: Any) -> Image.Image:
    mode = "CMYK" if image.interpretation == "cmyk" else _MODES[image.bands]
    if image.format == "ushort":
        if mode == "L":
            return Image.frombytes("I;16", (image.width, image.height), image.write_to_memory())
        image = (image >> 8).cast("uchar")
    return Image.frombytes(mode, (image.width, image.height), image.write_to_memory())
