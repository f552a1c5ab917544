"""Brings any pixels to opaque 8-bit sRGB, which is what a model assumes it is given."""

import io
from typing import cast

import pyvips  # type: ignore[import-untyped]
from PIL import Image, ImageCms, ImageFilter

from scoutkit.paths.forms import printable
from scoutkit_images.decoding import hdr, levels, streaming
from scoutkit_images.decoding.source import Pixels

_BACKDROPS = {"white": 255, "dark grey": 32, "mid grey": 128}
# The levels that melt into each. The eye tells dark shades apart worst.
_HIDDEN_LEVELS = {"white": slice(231, 256), "dark grey": slice(0, 81), "mid grey": slice(104, 153)}
_NEGLIGIBLE_SHARE = 0.01
_NEARLY_WHITE = 224


def finish(image: Image.Image, profile: bytes | None, points: hdr.CodePoints | None = None) -> Pixels:
    changes: list[str] = []
    if image.mode in ("I;16", "I", "F"):
        image = _to_eight_bits(image, changes)
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if points:
        image = hdr.to_srgb(image, points)
        changes.append(f"colours converted from {points.name} to sRGB")
    else:
        image = _to_srgb(image, profile, changes)
    if not alpha or alpha.getextrema() == (255, 255):
        return Pixels(image, changes)
    name = _choose_backdrop(image, alpha)
    changes.append(f"transparent parts shown on {name}" if alpha.getbbox() else "it is wholly transparent")
    backdrop = _BACKDROPS[name]
    return Pixels(_flattened(image, alpha, backdrop), changes, backdrop=backdrop, layers=(image, alpha))


def on_backdrop(pixels: Pixels, level: int) -> Image.Image:
    return _flattened(*pixels.layers, level) if pixels.layers and level != pixels.backdrop else pixels.image


def as_opaque_copy(pixels: Pixels) -> Image.Image:
    """A copy without transparency has white in its place. Only art that would vanish on white keeps its backdrop."""
    white = on_backdrop(pixels, _BACKDROPS["white"])
    return white if white is pixels.image or any(white.convert("L").histogram()[:_NEARLY_WHITE]) else pixels.image


def on_one_backdrop(one: Pixels, other: Pixels) -> tuple[Image.Image, Image.Image]:
    """Otherwise two pictures would differ wherever they are transparent."""
    if one.backdrop is None or other.backdrop is None:
        return as_opaque_copy(one), as_opaque_copy(other)
    level = one.backdrop if one.backdrop == other.backdrop else _BACKDROPS["mid grey"]
    return on_backdrop(one, level), on_backdrop(other, level)


def _flattened(image: Image.Image, alpha: Image.Image, level: int) -> Image.Image:
    return Image.composite(image, Image.new("L", image.size, level).convert(image.mode), alpha)


def profile_name(profile: bytes | None) -> str:
    try:
        name = ImageCms.getProfileDescription(io.BytesIO(profile)) if profile else ""
    except (ImageCms.PyCMSError, OSError):
        return ""
    return printable(name.strip())[:80]


def _to_eight_bits(image: Image.Image, changes: list[str]) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly everything white."""
    samples = pyvips.Image.new_from_memory(image.convert("F").tobytes(), *image.size, 1, "float")
    sample_format = {"I;16": "ushort", "F": "float"}.get(image.mode, "int")
    return streaming.to_pillow(levels.to_eight_bits(samples, sample_format, changes))


def _to_srgb(image: Image.Image, profile: bytes | None, changes: list[str]) -> Image.Image:
    name = profile_name(profile)
    if profile and not name.lower().startswith("srgb"):
        try:
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
        except (ImageCms.PyCMSError, OSError):
            changes.append("unusable colour profile ignored")
        else:
            changes.append(f"{'CMYK ' * (image.mode == 'CMYK')}colours converted from {name or 'its profile'} to sRGB")
            return converted or image
    if image.mode == "CMYK":
        changes.append("CMYK converted to RGB")
        return image.convert("RGB")
    return image


def _choose_backdrop(image: Image.Image, alpha: Image.Image) -> str:
    """The shade into which the least of the art's outline melts; white unless that would hide something."""
    near_clear = alpha.filter(ImageFilter.BoxBlur(1)).point(lambda value: 255 * (value < 250))
    strongest = cast("tuple[int, int]", alpha.getextrema())[1]
    visible = alpha.point(lambda value: 255 * (value > strongest // 4))
    shades = image.convert("L").histogram(Image.composite(visible, near_clear, near_clear))
    hidden = {name: sum(shades[span]) / (sum(shades) or 1) for name, span in _HIDDEN_LEVELS.items()}
    return min(hidden, key=lambda name: max(hidden[name], _NEGLIGIBLE_SHARE))
