"""Opens a checked file as the kind of picture that its content says it is."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageFile

from scoutkit.errors import InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import printable
from scoutkit_images.decoding import tiff_tags
from scoutkit_images.decoding.camera_raw import OWN_LAYOUTS, open_own_layout, open_raw
from scoutkit_images.decoding.deep_tiff import DeepTiff, is_deep
from scoutkit_images.decoding.raster import Raster, decoding
from scoutkit_images.decoding.sniffing import HEAD_BYTES, not_a_picture, too_large
from scoutkit_images.decoding.source import PictureSource, UnreadablePictureError
from scoutkit_images.formats import Formats
from scoutkit_images.limits import MAX_FILE_BYTES
from scoutkit_images.svg.document import looks_like_svg
from scoutkit_images.svg.drawing import Drawing
from scoutkit_images.workers import Workers

_PLUGINS = {"WEBP": "WebP", "AVIF": "Avif", "TIFF": "Tiff", "ICO": "Ico"}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs", b"mif1", b"msf1")


class Opener:
    def __init__(self, roots: AllowedRoots, formats: Formats, workers: Workers) -> None:
        self._roots = roots
        self._formats = formats
        self._workers = workers

    @contextmanager
    def open(self, path: Path) -> Iterator[tuple[PictureSource, os.stat_result]]:
        """Reads the header only. Whatever proves unreadable inside the block becomes an `InputError` too."""
        with self._roots.open(path) as file:
            try:
                status = os.fstat(file.fileno())
                if status.st_size > MAX_FILE_BYTES:
                    raise too_large(
                        f"it is {status.st_size / 1e6:,.0f} MB, over the limit of {MAX_FILE_BYTES // 10**6} MB"
                    )
                yield self._identify(file, path, status.st_size), status
            except UnreadablePictureError as error:
                raise InputError(f"Cannot read {printable(str(path))}: {error}. {error.advice}") from error
            except OSError as error:
                raise InputError(f"Cannot read {printable(str(path))}: {error.strerror}. Check the drive.") from error

    def _identify(self, file: BinaryIO, path: Path, file_bytes: int) -> PictureSource:
        head = file.read(HEAD_BYTES)
        file.seek(0)
        if looks_like_svg(head):
            return Drawing(file, path, self._roots, self._workers)
        if OWN_LAYOUTS.match(head):
            with decoding("camera RAW"):
                return open_own_layout(file, file_bytes, self._workers)
        if head.startswith(tiff_tags.SIGNATURES):
            with decoding("TIFF"):
                if raw := open_raw(file, head, file_bytes, self._workers):
                    return raw
                if is_deep(next(tiff_tags.pages(file))):
                    return DeepTiff(file, file_bytes, self._workers)
            file.seek(0)
        claimed = self._formats.by_extension.get(path.suffix[1:].lower())
        # The name's own format goes first, because some signatures are short enough to fit another's files.
        for name in sorted(self._formats.names, key=lambda each: each != claimed):
            if factory := _factory(name, head, trusted=name == claimed):
                with decoding(name):
                    return Raster(factory(file, ""), name, file, file_bytes, self._workers)
        raise not_a_picture(head, self._formats.names)


def _factory(name: str, head: bytes, *, trusted: bool) -> Callable[[BinaryIO, str], ImageFile.ImageFile] | None:
    """Pillow's reader for a format, if the file starts like one.

    `Image.open` is passed over: it refuses 200-megapixel photos unless a process-wide limit is changed.
    """
    if name in ("HEIF", "AVIF"):
        brands = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
        if name != ("AVIF" if b"avif" in brands or b"avis" in brands else "HEIF"):
            return None
        if name == "HEIF":
            return import_module("pillow_heif").HeifImageFile if brands[:4] in _HEIF_BRANDS else None
    Image.preinit()
    if name in _PLUGINS:
        import_module(f"PIL.{_PLUGINS[name]}ImagePlugin")
    if name not in Image.OPEN:
        return None
    factory, accepts = Image.OPEN[name]
    return factory if (accepts(head) is True if accepts else trusted) else None
