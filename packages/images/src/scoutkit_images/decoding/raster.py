"""A picture made of pixels. Pillow reads every header; libvips decodes what it can stream."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import BinaryIO

from PIL import Image, ImageFile

from scoutkit_images.decoding import hdr, in_memory, shortcuts, streaming
from scoutkit_images.decoding.colour import finish
from scoutkit_images.decoding.sniffing import HEAD_BYTES, damaged, require_affordable, too_large
from scoutkit_images.decoding.source import PictureSource, Pixels, UnreadablePictureError
from scoutkit_images.geometry import Region, Size, as_stored, turned, whole
from scoutkit_images.workers import Workers

_ORIENTATION_TAG = 0x0112
_SEEK_SECONDS = 30
_ANIMATIONS = ("GIF", "PNG", "WEBP", "AVIF", "FLI")
_PAGED = ("TIFF", "HEIF", "DCX")
TURNS = {
    2: (Image.Transpose.FLIP_LEFT_RIGHT, "mirrored"),
    3: (Image.Transpose.ROTATE_180, "rotated 180°"),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, "flipped"),
    5: (Image.Transpose.TRANSPOSE, "mirrored and rotated"),
    6: (Image.Transpose.ROTATE_270, "rotated 90° clockwise"),
    7: (Image.Transpose.TRANSVERSE, "mirrored and rotated"),
    8: (Image.Transpose.ROTATE_90, "rotated 90° anticlockwise"),
}


@contextmanager
def decoding(format_name: str) -> Iterator[None]:
    """Decoders meet bad bytes with every kind of exception."""
    try:
        yield
    except UnreadablePictureError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large(f"it is a {format_name} with too many pixels to decode (a possible pixel bomb)") from error
    except Exception as error:
        raise damaged(format_name, error) from error


class Raster(PictureSource):
    exif: Image.Exif

    def __init__(
        self,
        image: ImageFile.ImageFile,
        name: str,
        file: BinaryIO,
        file_bytes: int,
        workers: Workers,
        exif: Image.Exif | None = None,
    ):
        """`exif` is that of a file in which `image` is embedded."""
        self.image = image
        self._outer_exif = exif
        self.format = "HEIC" if name == "HEIF" and "heic" in (image.get_format_mimetype() or "") else name
        self.lossless = name not in ("JPEG", "HEIF", "AVIF")
        self._name = name
        self._file = file
        self._file_bytes = file_bytes
        self._workers = workers
        self.frame = image.tell() + 1 if name in _PAGED else 1
        self.animated = name in _ANIMATIONS and getattr(image, "is_animated", False)
        self._measure()

    @cached_property
    def frame_count(self) -> int:
        # The further pictures of an MPO are previews and depth maps, and those of a PSD are layers.
        with decoding(self.format):
            return int(getattr(self.image, "n_frames", 1)) if self.animated or self._name in _PAGED else 1

    @property
    def frame_seconds(self) -> float:
        return float(self.image.info.get("duration") or 0) / 1000

    @property
    def code_points(self) -> hdr.CodePoints | None:
        return hdr.code_points(
            self.image, self._name, self._bytes(HEAD_BYTES) if self._name in ("AVIF", "PNG") else b""
        )

    def select(self, frame: int) -> None:
        if frame == self.frame:
            return
        deadline = time.monotonic() + _SEEK_SECONDS
        # An animation's frames are painted on one another, so each earlier one is decoded on the way.
        first = self.frame + 1 if self.animated and frame > self.frame else frame
        with decoding(self.format), self._workers.memory(self._whole_bytes()):
            for step in range(first, frame + 1):
                if time.monotonic() > deadline:
                    raise UnreadablePictureError(
                        f"frame {frame} lies too deep in it", f"Ask for a frame before {step}."
                    )
                self.image.seek(step - 1)
            self.frame = frame
            self._measure()

    def pixels(self, region: Region, size: Size) -> Pixels:
        require_affordable(self.size)
        with decoding(self.format):
            return self._finish(self._streamed(region, size) or self._loaded(region, size))

    def preview(self, size: Size) -> Pixels:
        require_affordable(self.size)
        if self._name == "JPEG" and self._outer_exif is None:
            stored = turned(size, self.orientation)
            with suppress(Exception), self._workers.memory(self._file_bytes):  # The full decode says what is wrong.
                if small := shortcuts.small_jpeg(self.image, self.exif, self._bytes, stored):
                    return self._finish(small)
        with decoding(self.format):
            region = whole(self.size)
            return self._finish(self._streamed(region, size) or self._loaded(region, size, draft=True))

    def _measure(self) -> None:
        self.exif = _exif_of(self.image) if self._outer_exif is None else self._outer_exif
        tag = self.exif.get(_ORIENTATION_TAG)
        self.orientation = int(tag) if isinstance(tag, int) and tag in TURNS else 1
        # Pillow reports a TIFF's size upright, and turns it while loading.
        self.size = turned(Size(*self.image.size), 1 if self._name == "TIFF" else self.orientation)
        self.profile = self.image.info.get("icc_profile")
        if min(self.size) < 1:
            raise ValueError("no pixels")
        if self.animated:
            require_affordable(self.size)

    def _bytes(self, count: int = 0) -> bytes:
        resume = self._file.tell()
        self._file.seek(0)
        data = self._file.read(count or self._file_bytes)
        self._file.seek(resume)
        return data

    def _whole_bytes(self) -> int:
        """Pillow keeps four bytes a pixel, and a codec's own planes or a previous frame lie beside them."""
        return self.size.width * self.size.height * 9 + self._file_bytes

    def _streamed(self, region: Region, size: Size) -> Image.Image | None:
        if self.animated or self._outer_exif is not None or not streaming.can_decode(self._name, self.image):
            return None
        buffered = any(self.image.info.get(key) for key in ("progressive", "interlace")) or self._name == "WEBP"
        with self._workers.memory(self._whole_bytes() if buffered else self._file_bytes + 40_000_000):
            stored = as_stored(region, self.size, self.orientation)
            try:
                return streaming.decode(self._file, self._name, self.frame, stored, turned(size, self.orientation))
            except streaming.DecodeError:
                if self._name == "TIFF":  # Pillow knows more of its compressions.
                    return None
                raise

    def _loaded(self, region: Region, size: Size, *, draft: bool = False) -> Image.Image:
        stored, target = as_stored(region, self.size, self.orientation), turned(size, self.orientation)
        if draft and self.image.draft(None, (target.width * 3 // 4 + 1, target.height * 3 // 4 + 1)):
            return in_memory.cut(self.image, whole(Size(*self.image.size)), target)
        with self._workers.memory(self._whole_bytes()):
            if self._name != "TIFF":
                return in_memory.cut(self.image, stored, target)
            upright = in_memory.cut(self.image, region, size)
            undo = {6: 8, 8: 6}.get(self.orientation, self.orientation)
            return upright.transpose(TURNS[undo][0]) if undo in TURNS else upright

    def _finish(self, stored: Image.Image) -> Pixels:
        return upright(finish(stored, self.profile, self.code_points), self.orientation)


def upright(pixels: Pixels, orientation: int) -> Pixels:
    if orientation in TURNS:
        turn, words = TURNS[orientation]
        pixels.image = pixels.image.transpose(turn)
        pixels.changes.insert(0, f"{words} to be upright")
    return pixels


def _exif_of(image: Image.Image) -> Image.Exif:
    try:
        # The base class reads what the header held; PNG's own method would decode every pixel in search of more.
        return Image.Image.getexif(image)
    except Exception:  # Broken metadata is no reason to withhold the picture.
        return Image.Exif()
