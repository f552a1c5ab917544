"""The four image tools."""

import asyncio
import base64
from typing import TYPE_CHECKING, Annotated

from fastmcp import FastMCP
from fastmcp.tools import ToolResult
from mcp_types import ImageContent, TextContent
from pydantic import Field

import scoutkit_images
from scoutkit.config import Settings
from scoutkit.paths.forms import printable
from scoutkit_images.limits import DEFAULT_PAGE, DEFAULT_SIDE, MAX_PAGE, MAX_SHEET_CELLS, MAX_SIDE, MIN_SIDE
from scoutkit_images_server import wording
from scoutkit_serving.server import READS_FILES, new_server

if TYPE_CHECKING:
    from scoutkit_images import ImageReader, Rendition

FilePath = Annotated[str, Field(alias="filePath", description="Absolute path, or relative to an allowed folder.")]
Region = Annotated[str, Field(description="x,y,width,height in pixels of the upright original. Default: all of it.")]


class _LazyReader:
    """The decoders load at the first call, off the event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._reader: ImageReader | None = None
        self._loading = asyncio.Lock()

    async def get(self) -> "ImageReader":
        async with self._loading:
            if self._reader is None:
                self._reader = await asyncio.to_thread(lambda: scoutkit_images.ImageReader(self._settings))
            return self._reader

    async def aclose(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            await reader.aclose()


def build_server(settings: Settings) -> FastMCP:
    reader = _LazyReader(settings)
    folders = ", ".join(printable(str(root)) for root in settings.image_roots) or "none yet; set IMAGE_ROOTS"
    instructions = f"Finds, shows and reads local pictures. Allowed folders: {folders}."
    server = new_server("scoutkit-images", instructions, settings, on_close=reader.aclose)

    @server.tool(annotations=READS_FILES, output_schema=None)
    async def list_images(
        directory_path: Annotated[
            str,
            Field(
                alias="directoryPath", description="Absolute path, or relative to an allowed folder. '' names those."
            ),
        ],
        recursive: Annotated[bool, Field(description="Search subfolders too.")] = False,
        pattern: Annotated[str, Field(description="Part of the name, or a glob such as IMG_*.jpg; any case.")] = "",
        formats: Annotated[str, Field(description="Only these, such as png,jpg.")] = "",
        min_bytes: Annotated[str, Field(alias="minBytes", description="Smallest file, such as 50000 or 500kB.")] = "",
        max_bytes: Annotated[str, Field(alias="maxBytes", description="Largest file, such as 2MB.")] = "",
        after: Annotated[str, Field(description="Modified on or after: 2026-03-31, yesterday, 3 days ago.")] = "",
        before: Annotated[str, Field(description="Modified before this date or time.")] = "",
        sort: Annotated[
            str, Field(description="name, date (newest first) or size (largest first); add asc or desc to choose.")
        ] = "name",
        details: Annotated[bool, Field(description="Add bytes, pixels and date, and name the subfolders.")] = False,
        thumbnails: Annotated[
            bool, Field(description=f"Add a numbered contact sheet; a page then holds up to {MAX_SHEET_CELLS} files.")
        ] = False,
        limit: Annotated[int, Field(description=f"Files a page, up to {MAX_PAGE}.")] = DEFAULT_PAGE,
        cursor: Annotated[str, Field(description="From the previous page; keep the other arguments the same.")] = "",
    ) -> ToolResult:
        """List the pictures in a folder. To find one by what it shows, set thumbnails and see dozens at once."""
        listing = await (await reader.get()).list_folder(
            directory_path,
            recursive=recursive,
            pattern=pattern,
            formats=formats,
            min_bytes=min_bytes,
            max_bytes=max_bytes,
            after=after,
            before=before,
            sort=sort,
            details=details,
            thumbnails=thumbnails,
            limit=limit or DEFAULT_PAGE,
            cursor=cursor,
        )
        return _result(wording.listing(listing, details=details, thumbnails=thumbnails), listing.sheet)

    @server.tool(annotations=READS_FILES, output_schema=None)
    async def read_image(
        file_path: FilePath,
        max_size: Annotated[
            int, Field(alias="maxSize", description=f"Longest side to send, {MIN_SIDE} to {MAX_SIDE} px.")
        ] = DEFAULT_SIDE,
        region: Region = "",
        tile: Annotated[int, Field(description="One legible part of a large picture, from 1. 0: all of it.")] = 0,
        frame: Annotated[int, Field(description="A frame or page, from 1. 0: first page, or frame overview.")] = 0,
    ) -> ToolResult:
        """Look at a picture: JPEG, PNG, GIF, BMP, WebP, SVG, HEIC, AVIF, TIFF or ICO. A large one is shrunk;
        region or tile shows part of it in full detail."""
        picture = await (await reader.get()).read(
            file_path, max_size=max_size or DEFAULT_SIDE, region=region, tile=tile or None, frame=frame or None
        )
        return _result(wording.caption(picture, tile=tile, in_region=bool(region)), picture.image)

    @server.tool(annotations=READS_FILES, output_schema=None)
    async def image_info(file_path: FilePath) -> str:
        """Give a picture's format, size, frames, colour, camera and capture date, without sending the picture."""
        return wording.info(await (await reader.get()).info(file_path))

    @server.tool(annotations=READS_FILES, output_schema=None)
    async def read_image_text(
        file_path: FilePath,
        region: Region = "",
        language: Annotated[
            str, Field(description="auto, English, Spanish, Chinese, Russian, code, or Tesseract names like deu+fra.")
        ] = "auto",
    ) -> str:
        """Recognise the text in a picture (OCR), line by line with positions. Handles very tall screenshots."""
        return wording.text(await (await reader.get()).read_text(file_path, region=region, language=language))

    return server


def _result(text: str, image: "Rendition | None") -> ToolResult:
    blocks: list[TextContent | ImageContent] = [TextContent(text=text)]
    if image:
        blocks.append(ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.mime_type))
    return ToolResult(blocks)
