"""The library's front door."""

import asyncio
import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self

from scoutkit.concurrency import gather
from scoutkit.config import Settings
from scoutkit.errors import InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import printable
from scoutkit_images.encoding import encode
from scoutkit_images.formats import Formats
from scoutkit_images.limits import DEFAULT_PAGE, DEFAULT_SIDE, MAX_PAGE, MAX_SHEET_CELLS
from scoutkit_images.listing import query as queries
from scoutkit_images.listing.details import examine
from scoutkit_images.listing.paging import take_page
from scoutkit_images.listing.scanning import scan
from scoutkit_images.metadata import describe
from scoutkit_images.ocr.recognising import recognise
from scoutkit_images.opening import Opener
from scoutkit_images.recent import RecentPictures, file_version
from scoutkit_images.results import ImageInfo, ImageText, ListedImage, Listing, Picture
from scoutkit_images.sheets import draw_sheet, plan_grid
from scoutkit_images.viewing import View, render
from scoutkit_images.workers import Workers

PastedPath = str | os.PathLike[str]

_HOW_TO_ALLOW = "Folders are allowed by the server's arguments (scoutkit-images ~/Pictures) or by IMAGE_ROOTS."
_DETAILS_CHARS = 60


class ImageReader:
    """Lists and reads pictures under `settings.image_roots`. Failures are `scoutkit.errors.ScoutkitError`."""

    def __init__(self, settings: Settings) -> None:
        self._roots = AllowedRoots(settings.image_roots, _HOW_TO_ALLOW)
        self._formats = Formats(settings.image_extensions)
        self._reveal_position = settings.image_reveal_gps
        self._workers = Workers()
        self._opener = Opener(self._roots, self._formats, self._workers)
        self._recent = RecentPictures()
        # Recognition takes seconds and every core, so requests take turns.
        self._recognising = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._workers.aclose()

    @property
    def roots(self) -> tuple[Path, ...]:
        """The allowed folders, with links resolved."""
        return self._roots.folders

    async def read(
        self,
        path: PastedPath,
        *,
        max_size: int = DEFAULT_SIDE,
        region: str | Sequence[float] | None = None,
        tile: int | None = None,
        frame: int | None = None,
    ) -> Picture:
        """The picture as any model accepts it. Tiles and frames count from 1; tiles divide `region` if it is given."""
        view = View(max_size, region if region is None or isinstance(region, str) else tuple(region), tile, frame)
        real, version = await asyncio.to_thread(self._locate_version, path)
        if picture := self._recent.get((real, version, view)):
            return picture
        picture, version = await self._workers.run(self._render, real, view)
        if version:
            self._recent.put((real, version, view), picture)
        return picture

    async def info(self, path: PastedPath) -> ImageInfo:
        """Facts from the header; the pixels are not decoded."""
        return await asyncio.to_thread(self._describe, path)

    async def read_text(
        self, path: PastedPath, *, region: str | Sequence[float] | None = None, language: str = "auto"
    ) -> ImageText:
        """The lines of text in a picture, with their places."""
        real = await asyncio.to_thread(self._roots.locate, path)
        async with self._recognising:
            return await asyncio.to_thread(recognise, self._opener, self._workers, real, region, language)

    async def list_folder(
        self,
        folder: PastedPath,
        *,
        recursive: bool = False,
        pattern: str = "",
        formats: str | Sequence[str] = (),
        min_bytes: int | str | None = None,
        max_bytes: int | str | None = None,
        after: date | str | None = None,
        before: date | str | None = None,
        sort: str = "name",
        details: bool = False,
        thumbnails: bool = False,
        limit: int = DEFAULT_PAGE,
        cursor: str = "",
    ) -> Listing:
        """One page of a folder's pictures. For the next, repeat the call with the page's `next_cursor`."""
        if limit < 1:
            raise InputError(f"`limit` should be from 1 to {MAX_PAGE}; got {limit}.")
        query = queries.Query(
            recursive=recursive,
            suffixes=queries.parse_suffixes(formats, self._formats),
            matches=queries.parse_pattern(pattern),
            byte_range=queries.parse_byte_range(min_bytes, max_bytes),
            time_range=queries.parse_time_range(after, before),
            order=queries.parse_order(sort),
        )
        limit = min(limit, MAX_SHEET_CELLS if thumbnails else MAX_PAGE)
        listing = await asyncio.to_thread(self._list, folder, query, cursor, limit, details and not thumbnails)
        return await self._with_sheet(listing) if thumbnails and listing.images else listing

    def _locate_version(self, path: PastedPath) -> tuple[Path, Hashable | None]:
        real = self._roots.locate(path)
        with self._roots.open(real) as file:
            return real, file_version(os.fstat(file.fileno()))

    def _render(self, real: Path, view: View) -> tuple[Picture, Hashable | None]:
        with self._opener.open(real) as (source, status):
            version = file_version(status)
            return render(source, real, view), version if source.self_contained else None

    def _describe(self, path: PastedPath) -> ImageInfo:
        real = self._roots.locate(path)
        with self._opener.open(real) as (source, status):
            return describe(source, real, status, reveal_position=self._reveal_position)

    def _list(self, folder: PastedPath, query: queries.Query, cursor: str, limit: int, details: bool) -> Listing:
        real = self._roots.locate(folder, kind="Directory")
        found = scan(self._roots, real, query)
        page = take_page(found, query.order, cursor, limit, _DETAILS_CHARS if details else 1)
        images = [ListedImage(name=printable(name), path=real / name) for name in page.names]
        return Listing(
            folder=real,
            images=tuple(examine(image, self._roots, self._opener)[0] if details else image for image in images),
            total=len(found.names),
            start=page.start,
            next_cursor=page.next_cursor,
            subfolders=tuple(printable(name[:-1]) for name in sorted(found.subfolders)),
            problems=tuple(sorted(found.problems)),
        )

    async def _with_sheet(self, listing: Listing) -> Listing:
        grid = plan_grid(len(listing.images), DEFAULT_SIDE)
        examined = await gather(
            self._workers.run(examine, image, self._roots, self._opener, grid.cell) for image in listing.images
        )
        cells = [(number, thumbnail) for number, (_, thumbnail) in enumerate(examined, listing.start + 1)]
        sheet, _ = await self._workers.run(lambda: encode(draw_sheet(grid, cells)))
        return replace(listing, images=tuple(image for image, _ in examined), sheet=sheet)
