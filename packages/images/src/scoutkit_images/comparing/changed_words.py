"""Names the words that changed in a place."""

import re
from difflib import SequenceMatcher

from PIL import Image

from scoutkit_images.geometry import Region
from scoutkit_images.ocr.lines import in_rows, middle
from scoutkit_images.ocr.panel import Panel, is_credible
from scoutkit_images.results import TextLine

_MARGIN = 28
_HAN = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]\s*|[^\s{_HAN}]+\s*")


def words_at(places: list[tuple[Image.Image, Region | None]], panel: Panel) -> list[str] | None:
    """For each picture, the whole lines that the change touches, or None if time ran out."""
    read = [_lines_beside(image, region, panel) if region else [] for image, region in places]
    if None in read:
        return None
    # A line that grew is touched in one picture only. Without its other reading, all its words would seem new.
    spans = [region for _, region in places if region]
    spans += [line.region for lines in read for line in lines or [] if _touches(line, spans)]
    rows = [in_rows(line for line in lines or [] if _touches(line, spans)) for lines in read]
    return [" ".join(line.text for row in each for line in row) for each in rows]


def _lines_beside(image: Image.Image, region: Region, panel: Panel) -> list[TextLine] | None:
    top, bottom = max(0, region.y - _MARGIN), min(image.height, region.box[3] + _MARGIN)
    lines = panel.read(image.crop((0, top, image.width, bottom)), 0, bottom - top)
    return lines and [
        line
        for line in filter(is_credible, lines)
        if abs(middle(line) + top - region.y - region.height / 2) < region.height / 2 + line.region.height / 3
    ]


def _touches(line: TextLine, spans: list[Region]) -> bool:
    return any(line.region.x < span.box[2] and span.x < line.region.box[2] for span in spans)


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
