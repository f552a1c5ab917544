"""Folders and thumbnails. They do not go through the tools, so that browsing does not bury the recent calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scoutkit.loose_json import Json
from scoutkit.paths.forms import printable
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_images import Rendition

_PAGE = 60
_THUMBNAIL_SIDE = 320


class Gallery:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def folder(self, query: Mapping[str, str]) -> Json:
        """One page of the folder at `path`. With no path: the only allowed folder, or a list of them."""
        reader = await self._services.images()
        roots, path = reader.roots, query.get("path", "")
        if not path and len(roots) > 1:
            return {"trail": [], "folders": [_link(root, str(root)) for root in roots], "images": [], "total": 0}
        listing = await reader.list_folder(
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
        reader = await self._services.images()
        return (await reader.read(path, max_size=_THUMBNAIL_SIDE, frame=1)).image


def _link(path: Path, name: str = "") -> Json:
    return {"name": printable(name or path.name or str(path)), "path": printable(str(path))}
