"""Looks inside the files of one page. A file that cannot be read is noted, never fatal."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PIL import Image

from scoutkit.errors import ScoutkitError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_images.decoding.source import UnreadablePictureError
from scoutkit_images.geometry import Size, fit, scaled
from scoutkit_images.metadata import modified_time, taken_time
from scoutkit_images.opening import Opener
from scoutkit_images.results import ListedImage

_LEAST_THUMBNAIL = 96


def examine(
    listed: ListedImage, roots: AllowedRoots, opener: Opener, cell: Size | None = None
) -> tuple[ListedImage, Image.Image | None]:
    """The entry with its details and, given a cell, a thumbnail that fits it."""
    path = Path(os.path.realpath(listed.path))
    if roots.contains(path):
        with suppress(OSError):
            status = path.lstat()
            listed = replace(listed, file_bytes=status.st_size, modified=modified_time(status))
    try:
        with opener.open(path) as (source, _):
            taken = taken_time(source)
            listed = replace(listed, size=source.size, taken=taken and taken.replace(tzinfo=None))
            if cell is None:
                return listed, None
            size = fit(scaled(source.size, max(cell)) if source.vector else source.size, cell)
            thumbnail = source.preview(size).image
    except ScoutkitError as error:
        cause = error.__cause__
        return replace(
            listed, problem=str(cause) if isinstance(cause, UnreadablePictureError) else "it cannot be opened"
        ), None
    factor = max(1, _LEAST_THUMBNAIL // max(size))
    return listed, thumbnail.resize(scaled(size, factor), Image.Resampling.NEAREST)
