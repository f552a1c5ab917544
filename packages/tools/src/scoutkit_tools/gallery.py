"""Folders and pictures for a person to look at. The picture view and the console both ask here."""

import base64
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scoutkit.concurrency import gather
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.loose_json import Json
from scoutkit.paths.forms import printable
from scoutkit_tools.read_image import caption
from scoutkit_tools.services import Services

if TYPE_CHECKING:
    from scoutkit_images import ImageReader, ListedImage, Rendition

Query = Mapping[str, str]

_TEXTS = "pattern formats min_bytes max_bytes after before sort text shows similar_to taken_after taken_before"
_PAGE = 60
_THUMBNAIL_SIDE = 320
_THUMBNAILS_AT_ONCE = 12
_ANSWER_CHARS = 900_000


async def look(services: Services, query: Query) -> Json:
    """`want` says what the rest of the query is about."""
    if query.get("want") not in _WANTS:
        raise InputError(f"`want` should be one of {', '.join(_WANTS)}. To look at a picture, call read_image.")
    return await _WANTS[query["want"]](await services.images(), query)


async def _folder(reader: "ImageReader", query: Query) -> Json:
    """One page of a folder. With none named: the only allowed folder, or a list of them."""
    roots, path, cursor = reader.roots, query.get("folder", ""), query.get("cursor", "")
    if not path and len(roots) > 1:
        return {"trail": [], "folders": [_link(root, str(root)) for root in roots], "images": [], "total": 0}
    asked: dict[str, Any] = {name: query[name].strip() for name in _TEXTS.split() if query.get(name)}
    asked |= {name: bool(query.get(name)) for name in ("recursive", "duplicates")}
    # A file's copies have other names, so the name chooses among whole groups.
    pattern = asked.pop("pattern", "") if asked["duplicates"] else ""
    listing = await reader.list_folder(path or ".", **asked, cursor=cursor, limit=1000 if pattern else _PAGE)
    images, cursor = list(listing.images), listing.next_cursor
    if pattern:
        from scoutkit_images.listing.query import parse_pattern

        while cursor:
            listing = await reader.list_folder(path or ".", **asked, cursor=cursor, limit=1000)
            images, cursor = [*images, *listing.images], listing.next_cursor
        matches = parse_pattern(pattern) or bool
        groups = {image.group for image in images if matches(image.name)}
        images = [image for image in images if image.group in groups]
    way_up = (listing.folder, *listing.folder.parents)
    trail = [_link(each) for each in reversed(way_up) if any(map(each.is_relative_to, roots))]
    return {
        "trail": [{"name": "All folders", "path": ""}] * (len(roots) > 1) + trail,
        "folders": [] if query.get("cursor") else [_link(listing.folder / name) for name in listing.subfolders],
        "images": list(map(_tile, images)),
        "unread": listing.unread,
        "notes": [*listing.notes, *listing.problems],
        "total": len(images) if pattern else listing.total,
        "cursor": cursor,
    }


async def _thumbnails(reader: "ImageReader", query: Query) -> Json:
    """For the first of the `paths`, which stand one on a line, as many as fit. One that cannot be shown is ""."""

    async def thumbnail(path: str) -> str:
        try:
            return _address((await reader.read(path, max_size=_THUMBNAIL_SIDE, frame=1)).image)
        except ScoutkitError:
            return ""

    drawn = list(await gather(map(thumbnail, query.get("paths", "").split("\n")[:_THUMBNAILS_AT_ONCE])))
    while sum(map(len, drawn)) > _ANSWER_CHARS:
        drawn.pop()
    return {"thumbnails": drawn}


async def _picture(reader: "ImageReader", query: Query) -> Json:
    """What `read_image` gives, and the part of the original that it shows."""
    region, tile = query.get("region", ""), _number(query, "tile")
    # An animation's overview is a sheet of frames, on which a place means nothing.
    picture = await reader.read(query.get("file", ""), region=region, tile=tile, frame=_number(query, "frame") or 1)
    sent, area = picture.image, picture.region
    scale = max(sent.size) / max(area.size)
    return {
        "path": printable(str(picture.path)),
        "root": next((printable(str(root)) for root in reader.roots if picture.path.is_relative_to(root)), ""),
        "source": _address(sent),
        "size": list(picture.size),
        "area": list(area),
        # A thin picture is sent with padding below it or on its right.
        "filled": [
            min(1, max(1, round(side * scale)) / whole) for side, whole in zip(area.size, sent.size, strict=True)
        ],
        "frames": picture.frame_count,
        "tiles": len(picture.tiles),
        "caption": caption(picture, tile=tile or 0, in_region=bool(region)),
    }


async def _changes(reader: "ImageReader", query: Query) -> Json:
    found = await reader.compare(query.get("file", ""), query.get("other", ""))
    changes = [
        {"regions": [each.region, each.other_region], "edits": each.edits, "look": each.look} for each in found.changes
    ]
    return {"changes": changes, "notes": found.notes}


_WANTS: dict[str, Callable[["ImageReader", Query], Awaitable[Json]]] = {
    "folder": _folder,
    "thumbnails": _thumbnails,
    "picture": _picture,
    "changes": _changes,
}


def _address(image: "Rendition") -> str:
    return f"data:{image.mime_type};base64,{base64.b64encode(image.data).decode()}"


def _link(path: Path, name: str = "") -> Json:
    return {"name": printable(name or path.name or str(path)), "path": printable(str(path))}


def _tile(image: "ListedImage") -> Json:
    found = {"line": image.line.text if image.line else "", "group": image.group, "identical": image.identical}
    return _link(image.path) | {"within": image.name.rpartition("/")[0]} | found


def _number(query: Query, name: str) -> int | None:
    typed = query.get(name, "")
    if typed and not (typed.isdecimal() and len(typed) < 10):
        raise InputError(f"The {name} should be a number from 1 up.")
    return int(typed or 0) or None
