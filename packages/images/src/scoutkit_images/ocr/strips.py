"""Reads pixels of any height, strip by strip, whichever way up their text lies."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import pairwise

from PIL import Image

from scoutkit.concurrency import stop_if_cancelled
from scoutkit_images.decoding.raster import TURNS
from scoutkit_images.geometry import Size
from scoutkit_images.ocr.lines import in_rows
from scoutkit_images.ocr.panel import Panel, doubtful_share, is_credible
from scoutkit_images.results import TextLine
from scoutkit_images.tiles import spans

_STRIP_HEIGHT = 1100
_LEAST_SAMPLE_SIDE = 480
_LEAST_SAMPLE_LETTERS = 6


@dataclass(frozen=True)
class Reading:
    """Places are those in the picture once it is turned as the EXIF tag `orientation` would turn it."""

    rows: list[list[TextLine]]
    size: Size
    orientation: int
    reached: int
    """The row of pixels down to which it was read."""
    doubtful_share: float


def read_rows(image: Image.Image, panel: Panel, threads: int, orientation: int | None = None) -> Reading:
    upright = image.transpose(TURNS[orientation][0]) if orientation in TURNS else image
    lines: list[TextLine] = []
    reached = 0
    with closing(_read_strips(upright, panel, threads)) as strips:
        for start, bottom, found in strips:
            if found is None:
                # Begin again above any line that the boundary cuts, unless it has been read.
                reached = max([start + 1 if reached else 0, *(line.region.box[3] for line in lines)])
                break
            if not orientation and not lines and (better := _better_orientation(image, found, panel)):
                strips.close()
                return read_rows(image, panel, threads, better)
            lines += found
            reached = bottom
    rows = in_rows(filter(is_credible, lines))
    return Reading(rows, Size(*upright.size), orientation or 1, reached, doubtful_share(lines))


def _read_strips(
    image: Image.Image, panel: Panel, threads: int
) -> Generator[tuple[int, int, list[TextLine] | None], None, None]:
    """Each strip's first row, the last that it answers for, and its lines, or None if time ran out."""

    def read(strip: tuple[int, int, int, int]) -> tuple[int, int, list[TextLine] | None]:
        stop_if_cancelled()
        start, end, top, bottom = strip
        found = panel.read(image.crop((0, start, image.width, end)), top - start, bottom - start)
        placed = found and [replace(line, region=line.region._replace(y=line.region.y + start)) for line in found]
        return start, bottom, placed

    # Each strip gets the caller's context, through which it learns of a cancellation.
    context = copy_context()
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(
            lambda strip: context.copy().run(read, strip), _strips(image.height, max(_STRIP_HEIGHT, image.width // 3))
        )


def _strips(height: int, tallest: int) -> Iterator[tuple[int, int, int, int]]:
    """Start and end of each strip, then the rows it answers for. They overlap, so each line is whole in its strip."""
    pieces = [(start, start + length) for start, length in spans(height, tallest, tallest // 9)]
    borders = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(pieces)), height]
    for piece, owned in zip(pieces, pairwise(borders), strict=True):
        yield *piece, *owned


def _better_orientation(image: Image.Image, lines: list[TextLine], panel: Panel) -> int | None:
    """If the lines read badly or stand on end, a sample around the longest is tried each other way up."""
    if not lines or _well_read_share(lines) > 0.5:
        return None
    x, y, width, height = max(lines, key=lambda line: max(line.region.size)).region
    half = max(_LEAST_SAMPLE_SIDE, min(image.size) // 3) // 2
    x, y = x + width // 2, y + height // 2
    sample = image.crop((max(0, x - half), max(0, y - half), min(image.width, x + half), min(image.height, y + half)))
    on_end = sum(line.region.height for line in lines) > sum(line.region.width for line in lines)
    for orientation in (6, 8, 3) if on_end else (3, 6, 8):
        turned = sample.transpose(TURNS[orientation][0])
        found = panel.read(turned, 0, turned.height) or []
        if sum(len(line.text) for line in found) >= _LEAST_SAMPLE_LETTERS and _well_read_share(found) > 0.7:
            return orientation
    return None


def _well_read_share(lines: list[TextLine]) -> float:
    level = [line for line in lines if line.region.width >= line.region.height]
    length = sum(max(line.region.size) for line in lines)
    return (1 - doubtful_share(level)) * sum(line.region.width for line in level) / max(1, length)
