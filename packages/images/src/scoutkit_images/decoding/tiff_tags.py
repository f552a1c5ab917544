"""The directories of a TIFF, read without asking whether Pillow could decode its pixels."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from PIL.TiffImagePlugin import ImageFileDirectory_v2

Tags = Mapping[int, Any]
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SUBDIRECTORIES = 330
_MOST_SUBDIRECTORIES = 16


def pages(file: BinaryIO) -> Iterator[Tags]:
    seen, offset = set(), _empty(file).next
    while offset and offset not in seen:
        seen.add(offset)
        tags = _at(file, offset)
        yield tags
        offset = tags.next


def subdirectories(file: BinaryIO, tags: Tags) -> list[Tags]:
    return [_at(file, offset) for offset in values(tags, _SUBDIRECTORIES)[:_MOST_SUBDIRECTORIES]]


def values(tags: Tags, tag: int) -> tuple[Any, ...]:
    value = tags.get(tag, ())
    return value if isinstance(value, tuple) else (value,)


def _empty(file: BinaryIO) -> ImageFileDirectory_v2:
    file.seek(0)
    head = file.read(16)
    return ImageFileDirectory_v2(head if b"+" in head[2:4] else head[:8])


def _at(file: BinaryIO, offset: int) -> ImageFileDirectory_v2:
    tags = _empty(file)
    file.seek(offset)
    tags.load(file)
    return tags
