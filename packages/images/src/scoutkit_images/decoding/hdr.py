"""Wide-gamut and HDR colour that a file declares by code points (ITU-T H.273) in place of a profile."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import pyvips  # type: ignore[import-untyped]
from PIL import Image

_PQ, _HLG = 16, 18
# Linear light in each set of primaries, as linear sRGB.
_PRIMARIES = {
    9: ("BT.2020", [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]),
    12: ("Display P3", [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]),
}
# The brightness of white paper in HDR (ITU-R BT.2408), and the share of it above which highlights are pressed together.
_WHITE_NITS = 203
_KNEE = 0.6


class CodePoints(NamedTuple):
    primaries: int
    transfer: int

    @property
    def name(self) -> str:
        """Empty if the pixels can pass for sRGB."""
        gamut = _PRIMARIES.get(self.primaries, ("",))[0]
        curve = {_PQ: "PQ", _HLG: "HLG"}.get(self.transfer)
        return f"HDR ({curve}, {gamut or 'BT.709'})" if curve else gamut


def code_points(header: Image.Image, format_name: str, head: bytes) -> CodePoints | None:
    """A profile has the last word, unless the pixels are HDR, which no profile of Pillow's describes well."""
    if nclx := header.info.get("nclx_profile"):
        found = CodePoints(nclx["color_primaries"], nclx["transfer_characteristics"])
    elif format_name == "AVIF" and (box := re.search(rb"colrnclx\0(.)\0(.)", head, re.DOTALL)):
        found = CodePoints(box[1][0], box[2][0])
    elif format_name == "PNG" and (chunk := re.search(rb"\0\0\0\x04cICP(.)(.)", head.partition(b"IDAT")[0], re.DOTALL)):
        found = CodePoints(chunk[1][0], chunk[2][0])
    else:
        return None
    return found if found.transfer in (_PQ, _HLG) or (found.name and not header.info.get("icc_profile")) else None


def to_srgb(image: Image.Image, points: CodePoints) -> Image.Image:
    curves: dict[int, Callable[[float], float]] = {_PQ: _from_pq, _HLG: _from_hlg}
    curve = curves.get(points.transfer, _from_srgb)
    table = pyvips.Image.new_from_list([[curve(level / 255) for level in range(256)]]).cast("float")
    light = pyvips.Image.new_from_memory(image.convert("RGB").tobytes(), *image.size, 3, "uchar").maplut(table)
    if points.primaries in _PRIMARIES:
        light = light.recomb(_PRIMARIES[points.primaries][1])
    if points.transfer in curves:
        # All three channels are dimmed alike, so that a highlight keeps its hue.
        peak = light[0].maxpair(light[1]).maxpair(light[2])
        pressed = 1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)
        light = (peak > _KNEE).ifthenelse(light * pressed / peak, light)
    return Image.frombytes("RGB", image.size, light.cast("float").scRGB2sRGB().write_to_memory())


def _from_pq(signal: float) -> float:
    root = signal ** (1 / 78.84375)
    return (
        float((max(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)) * 1e4 / _WHITE_NITS
    )


def _from_hlg(signal: float) -> float:
    """As on a display of 1,000 nits."""
    scene = signal**2 / 3 if signal <= 0.5 else (math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return float(scene**1.2) * 1000 / _WHITE_NITS


def _from_srgb(signal: float) -> float:
    return signal / 12.92 if signal <= 0.04045 else float(((signal + 0.055) / 1.055) ** 2.4)
