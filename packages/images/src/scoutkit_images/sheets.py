"""Numbered contact sheets, of a folder's pictures or an animation's frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from scoutkit_images.geometry import Size

_GROUND = (58, 58, 62)
_LARGEST_CELL = 512


@dataclass(frozen=True)
class Grid:
    columns: int
    rows: int
    cell: Size
    label_height: int
    gap: int


def plan_grid(count: int, side: int, shape: Size = Size(_LARGEST_CELL, _LARGEST_CELL)) -> Grid:  # noqa: B008 - immutable
    """The grid within `side` that shows pictures of this shape largest, but no larger than the shape."""
    label, gap = min(26, side // 16), min(6, side // 100)

    def scale(columns: int) -> float:
        rows = math.ceil(count / columns)
        across = ((side - gap) // columns - gap) / shape.width
        return min(across, ((side - gap) // rows - gap - label) / shape.height, max(1, 64 / max(shape)))

    columns = max(range(1, count + 1), key=lambda each: (scale(each), -abs(each - math.sqrt(count) - 0.4)))
    cell = Size(*(max(1, int(length * scale(columns))) for length in shape))
    return Grid(columns, math.ceil(count / columns), cell, label, gap)


def draw_sheet(grid: Grid, cells: Sequence[tuple[int, Image.Image | None]]) -> Image.Image:
    """Each number sits above its picture, so it hides nothing. A missing picture leaves a marked gap."""
    across = grid.cell.width + grid.gap
    rows = [cells[start : start + grid.columns] for start in range(0, len(cells), grid.columns)]
    heights = [max(image.height if image else min(64, grid.cell.height) for _, image in row) for row in rows]
    height = sum(heights) + len(rows) * (grid.label_height + grid.gap) + grid.gap
    sheet = Image.new("RGB", (grid.columns * across + grid.gap, height), _GROUND)
    pen = ImageDraw.Draw(sheet)
    font = ImageFont.load_default(max(1, grid.label_height - 4))
    y = grid.gap
    for row, row_height in zip(rows, heights, strict=True):
        for column, (number, image) in enumerate(row):
            x = grid.gap + column * across
            pen.text((x + 2, y), str(number), "yellow", font, stroke_width=0.4)
            if image:
                sheet.paste(image, (x, y + grid.label_height))
            else:
                pen.text((x + 2, y + grid.label_height), "unreadable", "salmon", font)
        y += grid.label_height + row_height + grid.gap
    return sheet
