"""Reads the text of an opened picture, for as long as its panel has time."""

from dataclasses import replace
from pathlib import Path

from scoutkit_images.decoding.raster import TURNS
from scoutkit_images.decoding.source import PictureSource
from scoutkit_images.geometry import Region, Size, as_stored, scaled
from scoutkit_images.limits import MAX_TEXT_CHARS
from scoutkit_images.ocr.engine import Engine
from scoutkit_images.ocr.languages import choose_engines
from scoutkit_images.ocr.lines import bounds
from scoutkit_images.ocr.panel import Panel
from scoutkit_images.ocr.rapid import Rapid, rapid_is_installed
from scoutkit_images.ocr.strips import read_rows
from scoutkit_images.ocr.tesseract import Tesseract, find_tesseract
from scoutkit_images.results import ImageText, TextLine
from scoutkit_images.tiles import is_elongated

_WIDEST = 4096
_WIDEST_BANNER = 8000
_PIXELS_A_CALL = 50_000_000
_POSITION_CHARS = 26


def engines_for(language: str, rapid: Rapid) -> list[Engine]:
    return choose_engines(language, *find_tesseract(), rapid if rapid_is_installed() else None)


def quick_engines(rapid: Rapid) -> list[Engine]:
    """For reading many pictures: a fast look in English comes first, and the others are asked where that fails."""
    engines = engines_for("auto", rapid)
    first = engines[0]
    if not isinstance(first, Tesseract) or "eng" not in first.languages.split("+"):
        return engines
    return [replace(first, languages="eng", enlarges=False), *(engines[1:] or engines)]


def recognise(
    source: PictureSource, path: Path, asked: Region, panel: Panel, threads: int, most_scale: float = 1
) -> ImageText:
    """If time ran out before anything was read, `unread` is all of `asked`."""
    scale = _working_scale(source, asked.size, most_scale)
    area = asked._replace(height=min(asked.height, int(_PIXELS_A_CALL / scale**2 / asked.width)))
    reading = read_rows(source.pixels(area, scaled(area.size, scale)).image, panel, threads)

    def in_original(region: Region) -> Region:
        x, y, width, height = (round(each / scale) for each in as_stored(region, reading.size, reading.orientation))
        return Region(area.x + x, area.y + y, width, height)

    notes = [f"Only frame {source.frame} of {source.frame_count} was read. Ask for another with `frame`."] * (
        source.frame_count > 1
    )
    if reading.orientation in TURNS:
        notes.append(f"The text was {TURNS[reading.orientation][1]} to be read. Positions are those in the picture.")
    if reading.doubtful_share > 0.3:
        notes.append(
            "Much was hard to read, and the worst is left out. Name the `language` (Russian needs Tesseract), "
            "or give a smaller `region`. Text at a slant has to be straightened first."
        )
    kept, stop = as_many_as_fit(reading.rows)
    stop = stop or reading.reached
    left = [asked._replace(y=area.box[3], height=asked.height - area.height)] * (area != asked)
    if stop < reading.size.height:
        left.append(in_original(Region(0, stop, reading.size.width, reading.size.height - stop)) if stop else asked)
    return ImageText(
        path=path,
        size=source.size,
        lines=tuple(replace(line, region=in_original(line.region)) for line in kept),
        engine=" and ".join(panel.used),
        notes=(*notes, *panel.failures),
        unread=bounds(left) if left else None,
        region=asked if asked.size != source.size else None,
    )


def _working_scale(source: PictureSource, size: Size, most: float) -> float:
    if source.vector:
        return min(2000 / size.width, 4000 / size.height)
    return min(1, most, (_WIDEST_BANNER if is_elongated(size) and size.width > size.height else _WIDEST) / size.width)


def as_many_as_fit(rows: list[list[TextLine]]) -> tuple[list[TextLine], int]:
    """Whole rows in reading order, and the top of the first row left out, or 0."""
    kept: list[TextLine] = []
    room = MAX_TEXT_CHARS
    for row in rows:
        room -= sum(len(line.text) + _POSITION_CHARS for line in row)
        if room < 0 and kept:
            return kept, min(line.region.y for line in row) - 2
        kept += row
    return kept, 0
