"""The kinds of fact that the index holds, and how each is read from a picture."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from scoutkit.models.interface import ImageTextModel
from scoutkit_images.decoding.colour import as_opaque_copy
from scoutkit_images.decoding.source import PictureSource, Pixels, UnreadablePictureError
from scoutkit_images.frames import notable_frames
from scoutkit_images.geometry import Region, Size, fit, scaled, whole
from scoutkit_images.index import copies, descriptions, words
from scoutkit_images.index.store import Database
from scoutkit_images.metadata import taken_time
from scoutkit_images.ocr.engine import Engine
from scoutkit_images.ocr.panel import Panel
from scoutkit_images.ocr.recognising import recognise
from scoutkit_images.results import TextLine

DIFFERENCES = "differences"
NAMES = ("taken", "copies", "shows", "text", DIFFERENCES)
MOST_FRAMES = 8  # whose text is read
_THUMBNAIL_SIDE = 448
_PHOTO_SHORTER_SIDE = 1500
_OCR_SECONDS = 600
_QUICK_PIXELS = 9_000_000  # a 4K screen


@dataclass(frozen=True)
class Kind:
    """`read` is slow and touches no database. `save` gives the fact's value."""

    name: str
    read: Callable[[PictureSource, Path], Any]
    save: Callable[[Database, Any], Any]
    makers: tuple[str, ...] = ()
    """The engines or model. A fact is made again when one of them had no part in it."""
    takes_long: Callable[[PictureSource], bool] = lambda _: False

    def accepts(self, makers: str) -> bool:
        return set(self.makers) <= set(makers.split("\n"))


def _taken(source: PictureSource, _: Path) -> str | None:
    """By the camera's clock, wherever it stood."""
    taken = taken_time(source)
    return taken.replace(tzinfo=None).isoformat() if taken else None


def _thumbnail(source: PictureSource) -> Pixels:
    size, side = source.size, _THUMBNAIL_SIDE
    if source.vector:
        return source.preview(scaled(size, side / max(size)))
    # A long page keeps enough of its shorter side.
    return source.preview(fit(size, scaled(size, max(side / max(size), side / 2 / min(size)))))


def _fingerprint(source: PictureSource, _: Path) -> copies.Fingerprint:
    return copies.fingerprint(as_opaque_copy(_thumbnail(source)), source.size)


TAKEN = Kind("taken", _taken, lambda _, taken: taken, ("EXIF", "XMP"))
COPIES = Kind("copies", _fingerprint, copies.save)


def shows(model: ImageTextModel) -> Kind:
    def read(source: PictureSource, _: Path) -> list[float]:
        square = _thumbnail(source).image.convert("RGB").resize(Size(model.side, model.side), Image.Resampling.BICUBIC)
        return model.picture_vector(square.tobytes())

    return Kind("shows", read, descriptions.save, (model.name,))


def _reading_scale(source: PictureSource) -> float:
    return 1 if source.lossless else _PHOTO_SHORTER_SIDE / min(source.size)


def _has_much_to_read(source: PictureSource) -> bool:
    pixels = source.size.width * source.size.height * min(1, _reading_scale(source)) ** 2
    return pixels * min(source.frame_count, MOST_FRAMES) > _QUICK_PIXELS


def text(engines: list[Engine], redact: Callable[[str], str]) -> Kind:
    def read(source: PictureSource, path: Path) -> list[TextLine]:
        lines: list[TextLine] = []
        for frame in notable_frames(source).with_others(source.frame_count, MOST_FRAMES):
            source.select(frame)
            seen = {line.text for line in lines}
            lines += [replace(line, frame=frame) for line in read_frame(source, path) if line.text not in seen]
        return lines

    def read_frame(source: PictureSource, path: Path) -> list[TextLine]:
        # Most photos hold no text, which a detector sees at once, and their pixels are finer than any writing.
        ordered = engines if source.lossless else sorted(engines, key=lambda engine: not engine.finds_all_text)
        panel = Panel(ordered, time.monotonic() + _OCR_SECONDS, thorough=False)
        lines: list[TextLine] = []
        rest: Region | None = whole(source.size)
        while rest:
            found = recognise(source, path, rest, panel, 1, _reading_scale(source))
            if found.unread == rest:
                raise UnreadablePictureError(f"its text takes over {_OCR_SECONDS} s to read", "Split it.")
            lines += [replace(line, text=redact(line.text)) for line in found.lines]
            rest = found.unread
        return lines

    return Kind("text", read, words.save, tuple(engine.name for engine in engines), _has_much_to_read)
