"""Folders and pictures. They do not go through the tools, so that browsing does not bury the recent calls."""

import asyncio
import base64
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scoutkit.errors import InputError
from scoutkit.loose_json import Json
from scoutkit.paths.forms import printable
from scoutkit_tools.read_image import caption
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_images import ListedImage, Rendition

_SEARCHES = ("text", "shows", "similar", "duplicates")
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
        text, shows, similar_to, duplicates = (query.get(name, "").strip() for name in _SEARCHES)
        listing = await reader.list_folder(
            path or ".",
            recursive=bool(text or shows or similar_to or duplicates),
            text=text,
            shows=shows,
            similar_to=similar_to,
            duplicates=bool(duplicates),
            pattern=query.get("pattern", "").strip(),
            sort=query.get("sort") or "name",
            cursor=query.get("cursor", ""),
            limit=_PAGE,
        )
        way_up = (listing.folder, *listing.folder.parents)
        trail = [_link(each) for each in reversed(way_up) if any(map(each.is_relative_to, roots))]
        return {
            "trail": [{"name": "All folders", "path": ""}] * (len(roots) > 1) + trail,
            "folders": [_link(listing.folder / name) for name in listing.subfolders],
            "images": await asyncio.to_thread(lambda: list(map(_tile, listing.images))),
            "unread": listing.unread,
            "notes": [*listing.notes, *listing.problems],
            "total": listing.total,
            "cursor": listing.next_cursor,
        }

    async def picture(self, query: Mapping[str, str]) -> Json:
        """What `read_image` gives, and the part of the original that it shows."""
        reader, region, tile = await self._services.images(), query.get("region", ""), _number(query, "tile")
        # An animation's overview is a sheet of frames, on which a place means nothing.
        picture = await reader.read(query.get("path", ""), region=region, tile=tile, frame=_number(query, "frame") or 1)
        sent, area = picture.image, picture.region
        scale = max(sent.size) / max(area.size)
        return {
            "source": f"data:{sent.mime_type};base64,{base64.b64encode(sent.data).decode()}",
            "area": list(area),
            # A thin picture is sent with padding below it or on its right.
            "filled": [
                min(1, max(1, round(side * scale)) / whole) for side, whole in zip(area.size, sent.size, strict=True)
            ],
            "frames": picture.frame_count,
            "tiles": len(picture.tiles),
            "caption": caption(picture, tile=tile or 0, in_region=bool(region)),
        }

    async def thumbnail(self, path: str) -> "Rendition":
        reader = await self._services.images()
        return (await reader.read(path, max_size=_THUMBNAIL_SIDE, frame=1)).image


def _link(path: Path, name: str = "") -> Json:
    return {"name": printable(name or path.name or str(path)), "path": printable(str(path))}


def _tile(image: "ListedImage") -> Json:
    """`version` goes into the thumbnail's address, so that a changed file is drawn anew."""
    try:
        found = image.path.stat()
        version = f"{found.st_mtime_ns}-{found.st_ctime_ns}-{found.st_size}"
    except OSError:
        version = ""
    line = image.line.text if image.line else ""
    copies = {"group": image.group, "identical": image.identical}
    return _link(image.path) | {"name": image.name, "version": version, "line": line} | copies


def _number(query: Mapping[str, str], name: str) -> int | None:
    typed = query.get(name, "")
    if typed and not (typed.isdecimal() and len(typed) < 10):
        raise InputError(f"The {name} should be a number from 1 up.")
    return int(typed) if typed else None
