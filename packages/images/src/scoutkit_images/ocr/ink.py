"""Separates writing from its ground. Screens mix light panels, dark panels and coloured text; Tesseract wants paper."""

from collections.abc import Iterable
from typing import cast

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps, ImageStat

from scoutkit_images.results import TextLine

_GROUND_STEP = 4
_INK_LEVEL = 128


def as_ink_on_paper(image: Image.Image) -> Image.Image:
    """How far each pixel is from the usual colour around it, as dark on white."""
    small = image.resize(
        (max(1, image.width // _GROUND_STEP), max(1, image.height // _GROUND_STEP)), Image.Resampling.NEAREST
    )
    ground = small.filter(ImageFilter.MedianFilter(9)).resize(image.size, Image.Resampling.NEAREST)
    distance, *others = ImageChops.difference(image, ground).split()
    for other in others:
        distance = ImageChops.lighter(distance, other)
    strongest = max(48, cast("tuple[int, int]", distance.getextrema())[1])
    return ImageOps.invert(distance.point(lambda value: value * 255 // strongest))


def without(image: Image.Image, lines: Iterable[TextLine]) -> Image.Image:
    """A copy in which these lines are painted over with their own ground."""
    rest = image.copy()
    for line in lines:
        left, top, right, bottom = line.region.box
        box = (max(0, left - 1), max(0, top - 1), min(image.width, right + 1), min(image.height, bottom + 1))
        if box[0] < box[2] and box[1] < box[3]:
            rest.paste(tuple(ImageStat.Stat(image.crop(box)).median), box)
    return rest


def unexplained_share(image: Image.Image, lines: Iterable[TextLine]) -> float:
    """The share of the picture's fine detail that lies outside every line: text that was missed, or pictures."""
    edges = image.convert("L").filter(ImageFilter.FIND_EDGES)
    pen = ImageDraw.Draw(edges)
    pen.rectangle((0, 0, edges.width - 1, edges.height - 1), outline=0)
    before = sum(edges.histogram()[_INK_LEVEL:])
    for line in lines:
        left, top, right, bottom = line.region.box
        pen.rectangle((left - 3, top - 3, right + 3, bottom + 3), fill=0)
    return sum(edges.histogram()[_INK_LEVEL:]) / before if before else 0
