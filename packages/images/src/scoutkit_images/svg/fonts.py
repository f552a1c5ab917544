"""Names fonts that exist here, because resvg drops text without a word when its default is missing."""

import os
import sys
from pathlib import Path
from typing import Any

_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts", "~/.local/share/fonts")
# Those with the widths of Arial, Times and Courier come first: drawings were laid out with them.
_CHOICES = {
    "sans_serif_family": ("Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans", "FreeSans"),
    "serif_family": ("Liberation Serif", "Noto Serif", "DejaVu Serif", "FreeSerif"),
    "monospace_family": ("Liberation Mono", "DejaVu Sans Mono", "Noto Sans Mono", "FreeMono"),
}


def font_options(scratch: Path) -> dict[str, Any]:
    options: dict[str, Any] = _installed_families()
    if "sans_serif_family" not in options:  # A bare container has no fonts, but Pillow carries one.
        from PIL import ImageFont

        font: Any = ImageFont.load_default(16)
        (scratch / "font.ttf").write_bytes(font.font_bytes)
        options |= {"sans_serif_family": font.getname()[0], "font_files": [str(scratch / "font.ttf")]}
    others = ("font_family", "serif_family", "monospace_family", "cursive_family", "fantasy_family")
    return dict.fromkeys(others, options["sans_serif_family"]) | options


def _installed_families() -> dict[str, str]:
    if sys.platform in ("win32", "darwin"):
        return {"sans_serif_family": "Arial", "serif_family": "Times New Roman", "monospace_family": "Courier New"}
    files = {
        name.lower().rpartition(".")[0].removesuffix("-regular")
        for folder in _FOLDERS
        for _, _, names in os.walk(os.path.expanduser(folder))  # noqa: PTH111 - never raises
        for name in names
    }
    return {
        option: family
        for option, families in _CHOICES.items()
        for family in reversed(families)
        if family.replace(" ", "").lower() in files
    }
