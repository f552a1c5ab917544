"""An SVG as a source of pixels. resvg holds the GIL and aborts on huge sizes, hence the child process."""

import io
import tempfile
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin

from scoutkit.children import Limits
from scoutkit.cores.isolation import ChildError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.decoding.colour import finish
from scoutkit_images.decoding.source import PictureSource, Pixels, UnreadablePictureError
from scoutkit_images.geometry import Region, Size, whole
from scoutkit_images.limits import MAX_SOURCE_SIDE
from scoutkit_images.svg.child import Drawn, draw
from scoutkit_images.svg.document import MAX_SVG_BYTES, declared_size, root_attributes, svg_text
from scoutkit_images.workers import Workers

DRAW_SECONDS = 8
_PREVIEW_SECONDS = 3
_MAX_WORDS_CHARS = 4000
_MEMORY_BYTES = 1_000_000_000
_SIMPLIFY = "Simplify it, or export it as PNG first."


class Drawing(PictureSource):
    format = "SVG"
    vector = True

    def __init__(self, file: BinaryIO, path: Path, roots: AllowedRoots, workers: Workers) -> None:
        self._data = file.read(MAX_SVG_BYTES + 1)
        self._folder = path.parent
        self._roots = roots
        self._workers = workers
        width, height = declared_size(root_attributes(svg_text(self._data))) or self._run(None, DRAW_SECONDS)[1].size
        # A drawing's units are arbitrary; past this size it would only have more tiles than can be counted.
        shrink = min(1, MAX_SOURCE_SIDE / max(width, height))
        self.size = Size(max(1, round(width * shrink)), max(1, round(height * shrink)))

    def pixels(self, region: Region, size: Size) -> Pixels:
        return self._draw(region, size, DRAW_SECONDS)

    def preview(self, size: Size) -> Pixels:
        return self._draw(whole(self.size), size, _PREVIEW_SECONDS)

    def _draw(self, region: Region, size: Size, seconds: int) -> Pixels:
        drawn, image = self._run((self.size, region, size), seconds)
        self.self_contained = not drawn.names_files
        if image.size != size:
            raise UnreadablePictureError("it is an SVG whose style sheet overrides its size", _SIMPLIFY)
        pixels = finish(image.convert("RGBA"), None)
        text = drawn.text
        pixels.changes += drawn.changes
        pixels.text = text if len(text) <= _MAX_WORDS_CHARS else f"{text[:_MAX_WORDS_CHARS]} [more in the file]"
        return pixels

    def _run(self, view: tuple[Size, Region, Size] | None, seconds: int) -> tuple[Drawn, Image.Image]:
        with tempfile.TemporaryDirectory() as scratch, self._workers.memory(80_000_000):
            order = (self._data, view, self._folder, self._roots, Path(scratch))
            try:
                drawn = self._workers.isolation.run_from_thread(draw, *order, limits=Limits(seconds, _MEMORY_BYTES))
            except ChildError as error:
                cause = f"takes over {seconds} s" if error.failure == "time" else "needs too much memory or time"
                raise UnreadablePictureError(f"it is an SVG that {cause} to draw", _SIMPLIFY) from None
            except (ValueError, RecursionError):
                raise UnreadablePictureError("it is an SVG that cannot be drawn", "Export it as PNG first.") from None
        return drawn, PngImagePlugin.PngImageFile(io.BytesIO(drawn.png))
