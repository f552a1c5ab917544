"""`read_image`: a picture, and a caption that stands alone because some clients drop images."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.paths.forms import printable
from scoutkit_images.limits import DEFAULT_SIDE, MAX_SIDE, MIN_SIDE
from scoutkit_tools.picture_arguments import FilePath, Region
from scoutkit_tools.tool import Call, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_images import Picture

_TILES_SPELLED_OUT = 24


async def read_image(
    call: Call,
    file_path: FilePath,
    max_size: Annotated[
        int, Field(alias="maxSize", description=f"Longest side to send, {MIN_SIDE} to {MAX_SIDE} px.")
    ] = DEFAULT_SIDE,
    region: Region = "",
    tile: Annotated[int, Field(description="One legible part of a large picture, from 1. 0: all of it.")] = 0,
    frame: Annotated[int, Field(description="A frame or page, from 1. 0: first page, or frame overview.")] = 0,
) -> Reply:
    """Look at a picture: JPEG, PNG, GIF, BMP, WebP, SVG, HEIC, AVIF, TIFF, ICO or RAW. A large one is
    shrunk; region or tile shows part of it in full detail."""
    picture = await (await call.services.images()).read(
        file_path, max_size=max_size or DEFAULT_SIDE, region=region, tile=tile or None, frame=frame or None
    )
    return Reply(caption(picture, tile=tile, in_region=bool(region)), [picture.image])


def caption(picture: "Picture", *, tile: int, in_region: bool) -> str:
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


def _frame_lines(picture: "Picture") -> list[str]:
    if picture.frame_count == 1:
        return []
    shown = ", ".join(map(str, picture.frames_shown))
    what = f"Frame {shown}" if len(picture.frames_shown) == 1 else f"Overview of frames {shown}"
    lines = [f"{what} of {picture.frame_count} frames. Ask for one with frame=1 to frame={picture.frame_count}."]
    if lasting := ", ".join(f"{frame} ({seconds:g} s)" for frame, seconds in picture.lasting_frames.items()):
        lines.append(f"Frames that stay long: {lasting}.")
    if sudden := ", ".join(map(str, picture.sudden_frames)):
        lines.append(f"Frames that differ much from the one before: {sudden}.")
    return lines


TOOL = Tool(read_image, "reads_files", view="pictures")
