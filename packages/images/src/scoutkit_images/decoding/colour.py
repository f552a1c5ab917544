"""Brings any pixels to opaque 8-bit sRGB, which is what a model assumes it is given."""

import io
import math
from typing import cast

from PIL import Image, ImageCms, ImageFilter

from scoutkit.paths.forms import printable
from scoutkit_images.decoding.source import Pixels

_BACKDROPS = {"white": 255, "dark grey": 32, "mid grey": 128}
_FAINT_CONTRAST = 24
_NEGLIGIBLE_SHARE = 0.01


def finish(image: Image.Image, profile: bytes | None) -> Pixels:
    changes: list[str] = []
    if image.mode in ("I;16", "I", "F"):
        image = _to_eight_bits(image, changes)
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    image = _to_srgb(image, profile, changes)
    if alpha and alpha.getextrema() != (255, 255):
        name = _choose_backdrop(image, alpha)
        backdrop = Image.new("L", image.size, _BACKDROPS[name]).convert(image.mode)
        image = Image.composite(image, backdrop, alpha)
        changes.append(f"transparent parts shown on {name}" if alpha.getbbox() else "it is wholly transparent")
    return Pixels(image, changes)


def profile_name(profile: bytes | None) -> str:
    try:
        name = ImageCms.getProfileDescription(io.BytesIO(profile)) if profile else ""
    except (ImageCms.PyCMSError, OSError):
        return ""
    return printable(name.strip())[:80]


def _to_eight_bits(image: Image.Image, changes: list[str]) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly everything white."""
    full = {"I;16": 65535, "F": 1}.get(image.mode, 0)
    values = image.convert("F")
    low, high = cast("tuple[float, float]", values.getextrema())
    if not math.isfinite(high - low):
        low, high = 0, 1
    # Instruments write 10 or 12 bits into 16, which at the full scale would look black.
    # Resampling overshoots at edges, so a shrunk 12-bit picture reaches into the 13th bit.
    if full and low >= 0 and high <= full and (high > full / 8 or high == low):
        low, high = 0, full
        changes.append("deep grey scaled to 8 bits")
    else:
        changes.append(f"grey levels {low:g} to {high:g} stretched from black to white")
    gain = 255 / ((high - low) or 1)
    return values.point(lambda value: value * gain + (0.5 - low * gain)).convert("L")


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
    hidden = {
        name: sum(shades[max(0, level - _FAINT_CONTRAST) : level + _FAINT_CONTRAST + 1]) / (sum(shades) or 1)
        for name, level in _BACKDROPS.items()
    }
    return min(hidden, key=lambda name: max(hidden[name], _NEGLIGIBLE_SHARE))
