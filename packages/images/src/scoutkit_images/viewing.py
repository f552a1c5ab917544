"""Decides what a read shows: the whole, a region, a tile, a frame, or an overview of frames."""

import time
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from scoutkit.errors import InputError
from scoutkit_images.decoding.source import PictureSource, Pixels
from scoutkit_images.encoding import encode
from scoutkit_images.frames import Notable, notable_frames
from scoutkit_images.geometry import Region, Size, choose_region, fit, scaled, whole
from scoutkit_images.limits import MAX_SIDE, MIN_SIDE
from scoutkit_images.results import Picture
from scoutkit_images.sheets import draw_sheet, plan_grid
from scoutkit_images.tiles import is_elongated, tiles_of

_OVERVIEW_FRAMES = 12
_OVERVIEW_SECONDS = 10
_LEAST_DRAWN_SIDE = 1024
_LEGIBLE_SCALE = 0.8


@dataclass(frozen=True)
class View:
    max_size: int
    region: str | tuple[float, ...] | None
    tile: int | None
    frame: int | None


def render(source: PictureSource, path: Path, view: View) -> Picture:
    if view.max_size < 1:
        raise InputError(f"`maxSize` should be from {MIN_SIDE} to {MAX_SIDE}; got {view.max_size}.")
    side = min(max(view.max_size, MIN_SIDE), MAX_SIDE)
    changes = [] if side == view.max_size else [f"maxSize brought to {side}"]
    tiles: list[Region] = []
    frame_count, notable = source.frame_count, Notable({}, [])
    if source.animated and view.frame is None and not view.region and view.tile is None:
        region, exact = whole(source.size), True
        notable = notable_frames(source)
        pixels, frames = _overview_of_frames(source, notable.with_others(frame_count, _OVERVIEW_FRAMES), side)
    else:
        if view.frame is not None:
            source.select(numbered("frame", view.frame, frame_count))
        region, trimmed = choose_region(view.region, source.size)
        if view.tile is not None:
            tiles = tiles_of(region)
            region = tiles[numbered("tile", view.tile, len(tiles)) - 1]
        size = _drawn_size(region.size, side) if source.vector else fit(region.size, Size(side, side))
        scale = max(size) / max(region.size)
        if view.tile is None and is_elongated(region.size) and scale < _LEGIBLE_SCALE:
            tiles = parts if len(parts := tiles_of(region)) > 1 else []
        pixels, frames = source.pixels(region, size), [source.frame]
        percent = f"{scale:.0%}" if scale > 1 else f"{scale * 100:.3g}%"
        changes += trimmed + ([f"{'drawn at' if source.vector else 'shrunk to'} {percent}"] * (scale != 1))
        exact = source.lossless and (scale == 1 or source.vector)
    image, encoded = encode(pixels.image, exact=exact, sharp_colour=source.lossless)
    return Picture(
        path=path,
        format=source.format,
        size=source.size,
        region=region,
        image=image,
        changes=(*pixels.changes, *changes, *encoded),
        tiles=tuple(tiles),
        frame_count=frame_count,
        frames_shown=tuple(frames),
        text=pixels.text,
        lasting_frames=notable.lasting,
        sudden_frames=tuple(notable.sudden),
    )


def numbered(argument: str, number: int, count: int) -> int:
    if not 1 <= number <= count:
        have = f"only one {argument}. Leave it out" if count == 1 else f"{count} {argument}s. Give 1 to {count}"
        raise InputError(f"There is no `{argument}` {number}: this picture has {have}.")
    return number


def _drawn_size(size: Size, side: int) -> Size:
    """A drawing has detail at any size, so a small one is drawn larger."""
    return scaled(size, min(side, max(*size, _LEAST_DRAWN_SIDE)) / max(size))


def _overview_of_frames(source: PictureSource, wanted: list[int], side: int) -> tuple[Pixels, list[int]]:
    grid = plan_grid(len(wanted), side, source.size)
    size = fit(source.size, grid.cell)
    deadline = time.monotonic() + _OVERVIEW_SECONDS
    cells: list[tuple[int, Image.Image | None]] = []
    changes = [f"each frame shown at {grid.cell}"] * (grid.cell != source.size)
    for frame in wanted:
        source.select(frame)
        pixels = source.pixels(whole(source.size), size)
        cells.append((frame, pixels.image.resize(grid.cell, Image.Resampling.NEAREST)))
        changes += pixels.changes
        if time.monotonic() > deadline and frame != wanted[-1]:
            changes.append("later frames left out for lack of time")
            break
    return Pixels(draw_sheet(grid, cells), list(dict.fromkeys(changes))), [frame for frame, _ in cells]
