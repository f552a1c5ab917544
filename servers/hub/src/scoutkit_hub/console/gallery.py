"""Folders and thumbnails. They do not go through the tools, so that browsing does not bury the recent calls."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import scoutkit_images
from scoutkit.config import Settings
from scoutkit.loose_json import Json
from scoutkit.paths.forms import printable

if TYPE_CHECKING:
    from scoutkit_images import ImageReader, Rendition

_PAGE = 60
_THUMBNAIL_SIDE = 320


class Gallery:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _reader(self) -> "ImageReader":
        return scoutkit_images.ImageReader(self._settings)

    async def aclose(self) -> None:
        if "_reader" in vars(self):
            await self._reader.aclose()

    async def folder(self, query: Mapping[str, str]) -> Json:
        """One page of the folder at `path`. With no path: the only allowed folder, or a list of them."""
        roots, path = self._reader.roots, query.get("path", "")
        if not path and len(roots) > 1:
            return {"trail": [], "folders": [_link(root, str(root)) for root in roots], "images": [], "total": 0}
        listing = await self._reader.list_folder(
            path or ".",
            pattern=query.get("pattern", ""),
            sort=query.get("sort") or "name",
            cursor=query.get("cursor", ""),
            limit=_PAGE,
        )
        way_up = (listing.folder, *listing.folder.parents)
        trail = [_link(each) for each in reversed(way_up) if any(map(each.is_relative_to, roots))]
        return {
            "trail": [{"name": "All folders", "path": ""}] * (len(roots) > 1) + trail,
            "folders": [_link(listing.folder / name) for name in listing.subfolders],
            "images": [_link(image.path) for image in listing.images],
            "total": listing.total,
            "cursor": listing.next_cursor,
        }

    async def thumbnail(self, path: str) -> "Rendition":
        return (await self._reader.read(path, max_size=_THUMBNAIL_SIDE, frame=1)).image


def _link(path: Path, name: str = "") -> Json:
    return {"name": printable(name or path.name or str(path)), "path": printable(str(path))}
