"""Reads a picture of any height, strip by strip, for as long as a client will wait."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PIL import Image

from scoutkit.errors import InputError
from scoutkit_images.decoding.source import Source
from scoutkit_images.geometry import Region, Size, choose_region, scaled
from scoutkit_images.limits import MAX_TEXT_CHARS
from scoutkit_images.ocr.languages import choose_engines
from scoutkit_images.ocr.layout import in_rows
from scoutkit_images.ocr.panel import Panel, doubtful_share, is_credible
from scoutkit_images.ocr.rapid import Rapid, rapid_is_installed
from scoutkit_images.ocr.tesseract import find_tesseract
from scoutkit_images.opening import Opener
from scoutkit_images.results import ImageText, TextLine
from scoutkit_images.tiles import is_elongated, spans
from scoutkit_images.workers import Workers

_SECONDS = 45  # Several clients give up at 60.
_WIDEST = 4096
_WIDEST_BANNER = 8000
_PIXELS_A_CALL = 50_000_000
_STRIP_HEIGHT = 1100
_POSITION_CHARS = 26


def recognise(
    opener: Opener, workers: Workers, path: Path, region: str | Sequence[float] | None, language: str
) -> ImageText:
    deadline = time.monotonic() + _SECONDS
    with opener.open(path) as (source, _), closing(Rapid()) as rapid:
        asked, notes = choose_region(region, source.size)
        panel = panel_for(language, rapid, deadline)
        scale = _working_scale(source, asked.size)
        area = asked._replace(height=min(asked.height, int(_PIXELS_A_CALL / scale**2 / asked.width)))
        if source.frame_count > 1:
            notes.append(f"Only frame {source.frame} of {source.frame_count} was read.")
        image = source.pixels(area, scaled(area.size, scale)).image
        lines, reached = read_strips(image, panel, workers.count)
    if not reached:
        raise InputError(f"Reading this much text takes over {_SECONDS} s. Give a smaller `region`.")
    if doubtful_share(lines) > 0.3:
        notes.append(
            "Much was hard to read, and the worst is left out. Name the `language` (Russian needs Tesseract), "
            "or give a smaller `region`."
        )
    placed = [_in_original(line, area, scale) for line in lines if is_credible(line)]
    kept, stop = _as_many_as_fit(placed)
    stop = stop or area.y + (area.height if reached == image.height else int(reached / scale))
    return ImageText(
        path=path,
        size=source.size,
        lines=tuple(kept),
        engine=" and ".join(panel.used),
        notes=(*notes, *panel.failures),
        unread=asked._replace(y=stop, height=asked.box[3] - stop) if stop < asked.box[3] else None,
    )


def panel_for(language: str, rapid: Rapid, deadline: float) -> Panel:
    return Panel(choose_engines(language, *find_tesseract(), rapid if rapid_is_installed() else None), deadline)


def _working_scale(source: Source, size: Size) -> float:
    if source.vector:
        return min(2000 / size.width, 4000 / size.height)
    return min(1, (_WIDEST_BANNER if is_elongated(size) and size.width > size.height else _WIDEST) / size.width)


def read_strips(image: Image.Image, panel: Panel, threads: int) -> tuple[list[TextLine], int]:
    """The lines found, and the row down to which the picture was read."""

    def read(strip: tuple[int, int, int, int]) -> list[TextLine] | None:
        start, end, top, bottom = strip
        return panel.read(image.crop((0, start, image.width, end)), top - start, bottom - start)

    strips = list(_strips(image.height, max(_STRIP_HEIGHT, image.width // 3)))
    lines: list[TextLine] = []
    reached = 0
    with ThreadPoolExecutor(threads) as pool:
        for (start, _, _, bottom), found in zip(strips, pool.map(read, strips), strict=True):
            if found is None:
                # Begin again above any line that the boundary cuts, unless it has been read.
                reached = max([start + 1 if reached else 0, *(line.region.box[3] for line in lines)])
                break
            lines += [replace(line, region=line.region._replace(y=line.region.y + start)) for line in found]
            reached = bottom
        pool.shutdown(cancel_futures=True)
    return lines, reached


def _strips(height: int, tallest: int) -> Iterator[tuple[int, int, int, int]]:
    """Start and end of each strip, then the rows it answers for. They overlap, so each line is whole in its strip."""
    pieces = [(start, start + length) for start, length in spans(height, tallest, tallest // 9)]
    borders = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(pieces)), height]
    for piece, owned in zip(pieces, pairwise(borders), strict=True):
        yield *piece, *owned


def _in_original(line: TextLine, area: Region, scale: float) -> TextLine:
    x, y, width, height = (round(each / scale) for each in line.region)
    return replace(line, region=Region(area.x + x, area.y + y, width, height))


def _as_many_as_fit(lines: list[TextLine]) -> tuple[list[TextLine], int]:
    """Whole rows in reading order, and the top of the first row left out, or 0."""
    kept: list[TextLine] = []
    room = MAX_TEXT_CHARS
    for row in in_rows(lines):
        room -= sum(len(line.text) + _POSITION_CHARS for line in row)
        if room < 0 and kept:
            return kept, min(line.region.y for line in row) - 2
        kept += row
    return kept, 0
