"""The text of each result. Some clients drop images, so every text stands alone and names its file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scoutkit.paths.forms import printable

if TYPE_CHECKING:
    from scoutkit_images import ImageInfo, ImageText, ListedImage, Listing, Picture

_TILES_SPELLED_OUT = 24
_SUBFOLDER_CHARS = 5000
_PROBLEM_CHARS = 1500


def caption(picture: Picture, *, tile: int, in_region: bool) -> str:
    sent = picture.image
    lines = [
        f"File: {printable(str(picture.path))}",
        f"Original: {picture.size} {picture.format}",
        f"Sent: {sent.size} {sent.mime_type.removeprefix('image/').upper()}",
    ]
    if picture.region.size != picture.size:
        lines.append(f"Region: {picture.region} (x,y,width,height)")
    if picture.changes:
        lines.append(f"Changes: {'; '.join(picture.changes)}")
    lines += _frame_lines(picture)
    same_region = " and the same region" * in_region
    if tile:
        onward = f" Next: tile={tile + 1}{same_region}." if tile < len(picture.tiles) else ""
        lines.append(f"Tile {tile} of {len(picture.tiles)}.{onward}")
    elif picture.tiles:
        places = [f"{number}: {region}" for number, region in enumerate(picture.tiles, 1)]
        lines.append(
            f"This overview is too small to read. It has {len(places)} tiles, which overlap a little: call read_image "
            f"with tile=1 to tile={len(places)}{same_region}."
        )
        if len(places) <= _TILES_SPELLED_OUT:
            lines.append(f"Tiles (x,y,width,height): {'; '.join(places)}")
    elif max(sent.size) < 0.8 * max(picture.region.size) and len(picture.frames_shown) == 1:
        lines.append("For full detail, ask for a region in the original's pixels.")
    if picture.text:
        lines.append(f"Text in the drawing:\n{picture.text}")
    return "\n".join(lines)


def listing(page: Listing, *, details: bool, thumbnails: bool) -> str:
    """A plain listing that fits one page is exactly image-reader-mcp's; anything more follows a blank line."""
    lines = [_entry(image, details) for image in page.images]
    if thumbnails:
        lines = [f"{number}. {line}" for number, line in enumerate(lines, page.start + 1)]
    notes = []
    if page.sheet:
        notes.append(f"The contact sheet shows these files of {printable(str(page.folder))}, each below its number.")
    if lines and len(lines) < page.total:
        onward = f' Next page: the same call with cursor="{page.next_cursor}"' if page.next_cursor else ""
        notes.append(f"Files {page.start + 1}-{page.start + len(lines)} of {page.total}.{onward}")
    if page.subfolders and (details or thumbnails or not page.total) and not page.start:
        notes += ["Subfolders:", *_as_many_as_fit([f"{name}/" for name in page.subfolders], _SUBFOLDER_CHARS)]
    if page.problems:
        notes += ["Could not be read:", *_as_many_as_fit(page.problems, _PROBLEM_CHARS)]
    nothing = "No more image files." if page.total else "No image files found in the specified directory."
    body = "\n".join(["Image files found:", *lines]) if lines else nothing
    return "\n".join([body, "", *notes]) if notes else body


def info(facts: ImageInfo) -> str:
    if facts.position:
        position = "{:.6f}, {:.6f} (latitude, longitude)".format(*facts.position)
    else:
        position = "recorded, but hidden; the operator can set IMAGE_REVEAL_GPS=1" * facts.has_position
    rows = {
        "File": printable(str(facts.path)),
        "Format": facts.format,
        "Size": str(facts.size),
        "File size": f"{_bytes(facts.file_bytes)} ({facts.file_bytes} bytes)",
        "Frames": f"{facts.frame_count}{' (animated)' * facts.animated}",
        "Colour": facts.colour,
        "Colour profile": facts.colour_profile,
        "Orientation": f"EXIF {facts.orientation}; the size above is upright" * (facts.orientation != 1),
        "Camera": facts.camera,
        "Lens": facts.lens,
        "Exposure": facts.exposure,
        "Software": facts.software,
        "Taken": facts.taken.isoformat(" ", "seconds") if facts.taken else "",
        "Modified": facts.modified.isoformat(" ", "seconds"),
        "GPS position": position,
    }
    return "\n".join(f"{label}: {value}" for label, value in rows.items() if value)


def text(read: ImageText) -> str:
    where = f"{printable(str(read.path))} ({read.size}) by {read.engine}"
    lines = [
        f"Text read from {where}. Each line: [x,y,width,height] text" if read.lines else f"No text found in {where}."
    ]
    lines += [f"[{line.region}] {line.text}" for line in read.lines]
    notes = [*read.notes, *([f'There is more. Next: region="{read.unread}"'] if read.unread else [])]
    return "\n".join([*lines, "", *notes] if notes else lines)


def _frame_lines(picture: Picture) -> list[str]:
    if picture.frame_count == 1:
        return []
    shown = ", ".join(map(str, picture.frames_shown))
    what = f"Frame {shown}" if len(picture.frames_shown) == 1 else f"Overview of frames {shown}"
    return [f"{what} of {picture.frame_count} frames. Ask for one with frame=1 to frame={picture.frame_count}."]


def _entry(image: ListedImage, details: bool) -> str:
    columns = [image.name]
    if details:
        columns += [
            "?" if image.file_bytes is None else _bytes(image.file_bytes),
            str(image.size or "?"),
            image.modified.strftime("%Y-%m-%d %H:%M") if image.modified else "?",
        ]
    if image.problem:
        columns.append(f"unreadable: {image.problem}")
    return "\t".join(columns)


def _as_many_as_fit(lines: Sequence[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return [*lines[:count], f"and {len(lines) - count} more"]
    return list(lines)


def _bytes(count: int) -> str:
    if count < 1000:
        return f"{count} B"
    return f"{count / 1e3:.1f} kB" if count < 999_950 else f"{count / 1e6:.1f} MB"
