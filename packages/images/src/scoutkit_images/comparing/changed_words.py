"""Names the words that changed in a place."""

import re
from difflib import SequenceMatcher

from PIL import Image

from scoutkit_images.geometry import Region
from scoutkit_images.ocr.lines import in_rows, middle
from scoutkit_images.ocr.panel import Panel, is_credible

_MARGIN = 28
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]\s*|[^\s{_HAN}]+\s*")


def words_at(image: Image.Image, region: Region | None, panel: Panel) -> str | None:
    """The whole lines that a region touches, or None if time ran out."""
    if region is None:
        return ""
    top, bottom = max(0, region.y - _MARGIN), min(image.height, region.box[3] + _MARGIN)
    lines = panel.read(image.crop((0, top, image.width, bottom)), 0, bottom - top)
    if lines is None:
        return None
    touched = [
        line
        for line in filter(is_credible, lines)
        if line.region.x < region.box[2] and region.x < line.region.box[2]
        if abs(middle(line) + top - region.y - region.height / 2) < region.height / 2 + line.region.height / 3
    ]
    return " ".join(line.text for row in in_rows(touched) for line in row)


def edits_between(old: str, new: str) -> tuple[tuple[str, str], ...]:
    ours, theirs = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, [each.strip() for each in ours], [each.strip() for each in theirs], autojunk=False)
    edits = [
        ("".join(ours[start:end]).strip(), "".join(theirs[other_start:other_end]).strip())
        for kind, start, end, other_start, other_end in matcher.get_opcodes()
        if kind != "equal"
    ]
    # OCR is unsteady about spaces.
    return tuple(edit for edit in edits if "".join(edit[0].split()) != "".join(edit[1].split()))
