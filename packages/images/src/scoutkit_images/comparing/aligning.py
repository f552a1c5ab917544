"""Lines two pictures up. A page scrolls, and an added paragraph pushes the rest down, so each row has its own shift."""

import math
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from PIL import Image, ImageChops

_CELLS = 12
_COMMON_ROW = 6
_LEAST_VOTES = 6
_MOST_SHIFTS = 12
_CELL_WIDTH = 8
_DIFFERENT = 14
# In rows that match nothing. Changing the shift has to explain about half a line of text.
_SWITCH_COST = 1.5
_OUTSIDE_COST = 0.15


class Band(NamedTuple):
    """Rows of one picture, which lie `shift` lower in the other."""

    top: int
    bottom: int
    shift: int


def sideways_shift(narrow: Image.Image, wide: Image.Image) -> int:
    """Where the narrower picture's columns begin in the wider."""
    ours, theirs = (_column_steps(each) for each in (narrow, wide))
    return min(range(wide.width - narrow.width + 1), key=lambda at: math.dist(ours, theirs[at : at + len(ours)]))


def likely_shifts(one: Image.Image, other: Image.Image) -> list[int]:
    """Rows that look alike vote. Each third of the width votes alone, since a sidebar may stay where it is."""
    votes: Counter[int] = Counter()
    for third in range(3):
        ours, theirs = (_rows_by_look(image, third) for image in (one, other))
        for look in ours.keys() & theirs.keys():
            if len(ours[look]) <= _COMMON_ROW >= len(theirs[look]):
                votes.update(below - above for above in ours[look] for below in theirs[look])
    voted = [shift for shift, count in votes.most_common(_MOST_SHIFTS) if count >= _LEAST_VOTES]
    shifts = list(dict.fromkeys([0, *voted, other.height - one.height]))
    # A wrong shift would pass changed rows off as scrolled out of sight, so each has to explain rows that 0 does not.
    grey, other_grey = _narrowed(one), _narrowed(other)
    # A row that is like the next but one of its own picture is blank, and would match at any shift.
    to_beat = list(map(min, _row_costs(grey, other_grey, 0), _row_costs(grey, grey, 2)))

    def explains(shift: int) -> bool:
        costs, rows = _row_costs(grey, other_grey, shift), range(max(0, -shift), min(one.height, other.height - shift))
        if len(rows) < min(one.height, other.height) / 8:  # A header can look like a footer.
            return False
        return sum(costs[row] < to_beat[row] * 0.7 for row in rows) >= 2 * _LEAST_VOTES

    return [0, *filter(explains, shifts[1:])]


def bands_of(one: Image.Image, other: Image.Image, shifts: list[int]) -> list[Band]:
    """The cheapest way down the rows, where a row costs its mismatch and a change of shift costs extra."""
    ours, theirs = (_narrowed(image) for image in (one, other))
    totals = [0.0] * len(shifts)
    switches: list[tuple[int, list[bool]]] = []
    for costs in zip(*(_row_costs(ours, theirs, shift) for shift in shifts), strict=True):
        limit = min(totals) + _SWITCH_COST
        switches.append((totals.index(min(totals)), [total > limit for total in totals]))
        totals = [min(total, limit) + cost for total, cost in zip(totals, costs, strict=True)]
    at, path = totals.index(min(totals)), []
    for best, switched in reversed(switches):
        path.append(shifts[at])
        at = best if switched[at] else at
    bands: list[Band] = []
    for shift, rows in groupby(reversed(path)):
        top = bands[-1].bottom if bands else 0
        bottom = top + len(list(rows))
        # Rows are out of sight only at the end of a band that is in sight. Any others have changed.
        if bands and (bottom + shift <= 0 or top + shift >= other.height or shift == bands[-1].shift):
            bands[-1] = bands[-1]._replace(bottom=bottom)
        else:
            bands.append(Band(top, bottom, shift))
    return bands


def _narrowed(image: Image.Image) -> Image.Image:
    return image.convert("L").reduce((_CELL_WIDTH, 1))


def _column_steps(image: Image.Image) -> list[float]:
    means = image.convert("L").resize((image.width, 1), Image.Resampling.BOX).tobytes()
    return [right - left for left, right in pairwise(means)]


def _rows_by_look(image: Image.Image, third: int) -> dict[bytes, list[int]]:
    box = (image.width * third / 3, 0, image.width * (third + 1) / 3, image.height)
    means = image.convert("L").resize((_CELLS, image.height), Image.Resampling.BOX, box)
    # Coarse levels, centred on white and black, come through JPEG's noise.
    data, rows = means.point(lambda level: (level + 8) // 17).tobytes(), defaultdict(list)
    for row in range(image.height):
        rows[data[row * means.width : (row + 1) * means.width]].append(row)
    return rows


def _row_costs(ours: Image.Image, theirs: Image.Image, shift: int) -> list[float]:
    """Up to 1 for a row that differs. The root keeps a short line from counting for nothing."""
    moved = theirs.crop((0, shift, ours.width, shift + ours.height))
    differs = ImageChops.difference(ours, moved).point(lambda level: 255 * (level > _DIFFERENT))
    shares = differs.resize((1, ours.height), Image.Resampling.BOX).tobytes()
    return [
        math.sqrt(share / 255) if 0 <= row + shift < theirs.height else _OUTSIDE_COST
        for row, share in enumerate(shares)
    ]
