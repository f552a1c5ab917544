"""Geometry of recognised lines: their order, and which of two readings of one place to keep."""

from collections.abc import Iterable

from scoutkit_images.geometry import Region
from scoutkit_images.results import TextLine


def bounds(regions: Iterable[Region]) -> Region:
    lefts, tops, rights, bottoms = zip(*(region.box for region in regions), strict=True)
    return Region(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def middle(line: TextLine) -> float:
    return line.region.y + line.region.height / 2


def in_rows(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """Top to bottom, and left to right within a row."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=middle):
        if rows and middle(line) - middle(rows[-1][0]) < min(line.region.height, rows[-1][0].region.height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.region.x) for row in rows]


def best_of(old: list[TextLine], new: list[TextLine]) -> list[TextLine]:
    """Place by place, the reading that covers more with more confidence. Engines cut lines differently."""
    places: list[tuple[list[TextLine], list[TextLine]]] = [([line], []) for line in old]
    for line in new:
        joined: tuple[list[TextLine], list[TextLine]] = ([], [line])
        apart = []
        for place in places:
            if any(_overlap(line.region, other.region) for other in place[0]):
                joined = (joined[0] + place[0], joined[1] + place[1])
            else:
                apart.append(place)
        places = [*apart, joined]
    return [line for place in places for line in max(place, key=_worth)]


def lying_on(lines: list[TextLine], places: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if any(_overlap(line.region, place.region) for place in places)]


def _worth(lines: list[TextLine]) -> tuple[float, int]:
    return sum(line.region.width * line.confidence**4 for line in lines), len(lines)


def _overlap(one: Region, other: Region) -> bool:
    across = min(one.box[2], other.box[2]) - max(one.x, other.x)
    down = min(one.box[3], other.box[3]) - max(one.y, other.y)
    return across > 0 and down > min(one.height, other.height) / 2


def in_blocks(lines: Iterable[TextLine]) -> list[TextLine]:
    """Each line after the one just above it, so that a sentence runs on past a sidebar. They come in row order."""
    blocks: list[list[TextLine]] = []
    for line in lines:
        block = next((block for block in reversed(blocks) if _is_just_above(block[-1].region, line.region)), None)
        if block is None:
            blocks.append(block := [])
        block.append(line)
    return [line for block in blocks for line in block]


def _is_just_above(upper: Region, lower: Region) -> bool:
    return min(upper.box[2], lower.box[2]) > max(upper.x, lower.x) and lower.y - upper.box[3] < 1.5 * lower.height
