"""Seeded inputs with the file sizes of real ones."""

import struct

from PIL import Image, ImageChops

from tests.images.pictures import encoded, noise, scene


def photo(size, grain):
    """Broad colour, finer texture, and sensor grain."""
    texture = noise((size[0] // 24, size[1] // 24)).resize(size, Image.Resampling.BICUBIC)
    speckle = noise(size, "L").point(lambda value: value * grain // 256).convert("RGB")
    return ImageChops.add(Image.blend(scene(size), texture, 0.25), speckle)


def camera_exif(image):
    """EXIF that holds a 160 px preview, as cameras and phones write it."""
    preview = encoded(image.resize((160, 120)), "JPEG")
    entries = struct.pack("<HHHIIHHIII", 2, 0x201, 4, 1, 44, 0x202, 4, 1, len(preview), 0)
    return b"Exif\0\0II*\0" + struct.pack("<IHI", 8, 0, 14) + entries + preview
