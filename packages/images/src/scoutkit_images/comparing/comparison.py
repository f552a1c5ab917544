"""Compares two files: one scale, then the rows lined up, then the differences and their words."""

import math
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from scoutkit.concurrency import stop_if_cancelled
from scoutkit.errors import ConfigError
from scoutkit_images.comparing.aligning import Band, bands_of, likely_shifts, sideways_shift
from scoutkit_images.comparing.changed_looks import look_between, tick_between
from scoutkit_images.comparing.changed_words import edits_between, words_at
from scoutkit_images.comparing.differences import Difference, differences
from scoutkit_images.comparing.marking import Marks, side_by_side
from scoutkit_images.decoding.colour import on_one_backdrop
from scoutkit_images.encoding import encode
from scoutkit_images.geometry import Region, Size, scaled, whole
from scoutkit_images.ocr.lines import bounds
from scoutkit_images.ocr.panel import Panel
from scoutkit_images.ocr.rapid import Rapid
from scoutkit_images.ocr.recognising import engines_for
from scoutkit_images.opening import Opener
from scoutkit_images.results import Change, Comparison

_SECONDS = 40
_MOST_PIXELS = 30_000_000
_MOST_ROWS = 40_000
_WIDEST = 3000
_MOST_CHANGES = 30
_TALLEST_LINES = 400
_SHIFTS_SPELLED_OUT = 6
_NAMES = ("first", "second")


@dataclass(frozen=True)
class Side:
    """Working pixels, which begin `left` columns into the picture at `scale`."""

    image: Image.Image
    scale: float
    original: Size
    left: int = 0

    def in_original(self, region: Region) -> Region:
        x, y, width, height = (round(each / self.scale) for each in region._replace(x=region.x + self.left))
        return Region(x, y, min(width, self.original.width - x), min(height, self.original.height - y))


@dataclass(frozen=True)
class Attempt:
    sides: tuple[Side, Side]
    bands: tuple[list[Band], list[Band]]
    marks: Marks
    notes: list[str]

    @property
    def unexplained_share(self) -> float:
        image = self.sides[0].image
        changed = sum(math.prod(region.size) for region, _, _ in self.marks if region)
        return (changed / image.width + sum(each.height for each in _outside(self, 0))) / image.height


def compare(opener: Opener, path: Path, other_path: Path) -> Comparison:
    deadline = time.monotonic() + _SECONDS
    sizes, notes = [], []
    for name, each in zip(_NAMES, (path, other_path), strict=True):
        with opener.open(each) as (source, _):
            sizes.append(source.size)
            notes += [f"Of the {name}, only frame {source.frame} was compared."] * (source.frame_count > 1)
    attempts = (_attempt(opener, (path, other_path), sizes, scales) for scales in _scales_to_try(*sizes))
    best = min(attempts, key=lambda attempt: attempt.unexplained_share)
    notes += [*best.notes, *_movements(best)]
    marks = best.marks
    if len(marks) > _MOST_CHANGES:
        notes.append(f"These are the {_MOST_CHANGES} largest of {len(marks)} changes.")
        largest = sorted(marks, key=lambda mark: -math.prod((mark[0] or mark[1] or whole(sizes[0])).size))
        marks = [mark for mark in marks if mark in largest[:_MOST_CHANGES]]
    one, other = best.sides
    edits = _edits(one.image, other.image, marks, deadline, notes)
    sheet, in_part = side_by_side(one.image, other.image, marks)
    return Comparison(
        path=path,
        other_path=other_path,
        size=sizes[0],
        other_size=sizes[1],
        changes=tuple(
            Change(
                region=ours and one.in_original(ours),
                other_region=theirs and other.in_original(theirs),
                edits=said,
                look="" if said else look_between(one.image, ours, other.image, theirs),
            )
            for (ours, theirs, _), said in zip(marks, edits, strict=True)
        ),
        notes=(*notes, *["The picture shows only the rows around the changes."] * in_part),
        image=encode(sheet, sharp_colour=True)[0],
    )


def _scales_to_try(size: Size, other: Size) -> list[tuple[float, float]]:
    """One width for both. If their shapes differ too, one may be a crop or a narrower window, at the same scale."""
    width = min(size.width, other.width)
    tries = [(width / size.width, width / other.width)]
    if size.width != other.width and abs(size.height * tries[0][0] - other.height * tries[0][1]) > 2:
        tries.append((1, 1))

    def affordable(scales: tuple[float, float]) -> tuple[float, float]:
        sizes = [scaled(each, scale) for each, scale in zip((size, other), scales, strict=True)]
        limits = [(math.sqrt(_MOST_PIXELS / math.prod(s)), _WIDEST / s.width, _MOST_ROWS / s.height) for s in sizes]
        shrink = min(1, *limits[0], *limits[1])
        return scales[0] * shrink, scales[1] * shrink

    return list(map(affordable, tries))


def _attempt(opener: Opener, paths: tuple[Path, Path], sizes: list[Size], scales: tuple[float, float]) -> Attempt:
    targets = [scaled(size, scale) for size, scale in zip(sizes, scales, strict=True)]
    if scales[0] != scales[1] and abs(targets[0].height - targets[1].height) <= 2:
        targets = [min(targets)] * 2
    decoded, notes = [], []
    for name, path, target, scale in zip(_NAMES, paths, targets, scales, strict=True):
        stop_if_cancelled()
        with opener.open(path) as (source, _):
            decoded.append(source.pixels(whole(source.size), target))
        notes += [f"The {name} was compared at {scale * 100:.3g}% of its size."] * (scale != 1)
    images, lefts = [image.convert("RGB") for image in on_one_backdrop(*decoded)], [0, 0]
    decoded.clear()
    if images[0].width != images[1].width:
        wide = int(images[1].width > images[0].width)
        left = lefts[wide] = sideways_shift(images[1 - wide], images[wide])
        images[wide] = images[wide].crop((left, 0, left + images[1 - wide].width, images[wide].height))
        start, end = (round(each / scales[wide]) for each in (left, left + images[wide].width))
        notes.append(f"The {_NAMES[wide]} is wider. Only its columns {start} to {end} were compared.")
    one, other = images
    shifts = likely_shifts(one, other)
    bands = bands_of(one, other, shifts), bands_of(other, one, [-shift for shift in shifts])
    stop_if_cancelled()
    ours = differences(one, other, bands[0])
    # With nothing moved, both ways round give the same places.
    theirs = ours if shifts == [0] else differences(other, one, bands[1])
    sides = Side(one, scales[0], sizes[0], lefts[0]), Side(other, scales[1], sizes[1], lefts[1])
    return Attempt(sides, bands, _paired(ours, theirs), notes)


def _paired(ours: list[Difference], theirs: list[Difference]) -> Marks:
    """Differences that face each other are one change. One that faces nothing was added or taken away."""
    marks: list[tuple[Region | None, Region | None, int]] = []
    left = dict.fromkeys(theirs)
    for each in ours:
        x, top, right, bottom = each.region._replace(y=each.region.y + each.shift).box
        facing = [
            t
            for t in left
            if t.region.y < bottom and top < t.region.box[3] and t.region.x < right and x < t.region.box[2]
        ]
        for paired in facing:
            del left[paired]
        marks.append((each.region, bounds(t.region for t in facing) if facing else None, each.shift))
    marks += [(None, each.region, -each.shift) for each in left]
    return sorted(marks, key=lambda mark: mark[0].y if mark[0] else mark[1].y - mark[2] if mark[1] else 0)


def _outside(attempt: Attempt, side: int) -> list[Region]:
    """The rows of one side that lie beyond the other's top or bottom."""
    width, height = attempt.sides[side].image.width, attempt.sides[1 - side].image.height
    spans = [
        span
        for top, bottom, shift in attempt.bands[side]
        for span in ((top, min(bottom, -shift)), (max(top, height - shift), bottom))
    ]
    return [Region(0, top, width, bottom - top) for top, bottom in spans if top < bottom]


def _movements(attempt: Attempt) -> list[str]:
    first, notes = attempt.sides[0], []
    for top, bottom, shift in attempt.bands[0]:
        top, bottom = max(top, -shift), min(bottom, attempt.sides[1].image.height - shift)
        if shift and top < bottom:
            _, y, _, height = first.in_original(Region(0, top, 1, bottom - top))
            distance = round(abs(shift) / first.scale)
            way = "lower" if shift > 0 else "higher"
            notes.append(f"Rows {y} to {y + height} of the first lie {distance} px {way} in the second.")
    if len(notes) > _SHIFTS_SPELLED_OUT:
        notes[_SHIFTS_SPELLED_OUT:] = [f"{len(notes) - _SHIFTS_SPELLED_OUT} more parts have moved."]
    for side, name in enumerate(_NAMES):
        if regions := [str(attempt.sides[side].in_original(each)) for each in _outside(attempt, side)]:
            notes.append(f"Only the {name} reaches as far as region {' and '.join(regions[:_SHIFTS_SPELLED_OUT])}.")
    return notes


def _edits(
    one: Image.Image, other: Image.Image, marks: Marks, deadline: float, notes: list[str]
) -> list[tuple[tuple[str, str], ...]]:
    edits: list[tuple[tuple[str, str], ...]] = []
    try:
        with closing(Rapid()) as rapid:
            engines = engines_for("auto", rapid) if marks else []
            for_lines = Panel(engines, deadline)
            # A tall change may be a photo, in which a detector sees at once that there is no text.
            for_areas = Panel(sorted(engines, key=lambda engine: not engine.finds_all_text), deadline, thorough=False)
            for ours, theirs, _ in marks:
                stop_if_cancelled()
                panel = for_areas if ours and theirs and ours.height > _TALLEST_LINES else for_lines
                # OCR takes a tick box for a letter.
                is_box = tick_between(one, ours, other, theirs)
                words = ["", ""] if is_box else words_at([(one, ours), (other, theirs)], panel)
                if words is None:
                    notes.append(f"There was no time to read the words of change {len(edits) + 1} or later ones.")
                    break
                edits.append(edits_between(*words))
    except ConfigError as error:
        notes.append(f"The words that changed were not read. {error}")
    return edits + [()] * (len(marks) - len(edits))
