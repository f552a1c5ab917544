"""The library's front door."""

import asyncio
import math
import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scoutkit.concurrency import compute, gather
from scoutkit.config import Settings
from scoutkit.errors import InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit.paths.forms import printable
from scoutkit_images.encoding import encode
from scoutkit_images.formats import Formats
from scoutkit_images.limits import DEFAULT_PAGE, DEFAULT_SIDE, MAX_LINE_CHARS, MAX_PAGE, MAX_SHEET_CELLS
from scoutkit_images.listing import query as queries
from scoutkit_images.listing.details import examine
from scoutkit_images.listing.paging import sorted_names, take_page
from scoutkit_images.listing.scanning import scan
from scoutkit_images.metadata import describe
from scoutkit_images.opening import Opener
from scoutkit_images.recent import RecentPictures, file_version
from scoutkit_images.results import Comparison, ImageInfo, ImageText, ListedImage, Listing, Picture
from scoutkit_images.sheets import draw_sheet, plan_grid
from scoutkit_images.viewing import View, render
from scoutkit_images.workers import Workers

if TYPE_CHECKING:
    from scoutkit_images.index.searching import PictureIndex

PastedPath = str | os.PathLike[str]

_HOW_TO_ALLOW = "Folders are allowed by the server's arguments (scoutkit-images ~/Pictures) or by IMAGE_ROOTS."
_DETAILS_CHARS = 85
_MATCH_CHARS = 80


class ImageReader:
    """Lists and reads pictures under `settings.image_roots`. Failures are `scoutkit.errors.ScoutkitError`."""

    def __init__(self, settings: Settings) -> None:
        self._roots = AllowedRoots(settings.image_roots, _HOW_TO_ALLOW)
        self._formats = Formats(settings.image_extensions)
        self._reveal_position = settings.image_reveal_gps
        self._workers = Workers()
        self._opener = Opener(self._roots, self._formats, self._workers)
        self._recent = RecentPictures()
        self._settings = settings
        # Recognition takes seconds and every core, so requests take turns.
        self._recognising = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        if index := vars(self).get("_index"):
            await asyncio.to_thread(index.close)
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
        self,
        path: PastedPath,
        *,
        region: str | Sequence[float] | None = None,
        language: str = "auto",
        frame: int | None = None,
        query: str = "",
    ) -> ImageText:
        """The lines of text in a picture, with their places. With a `query`, only those that hold it."""
        from scoutkit_images.text_reading import TextRequest, read_anew, recall

        real = await asyncio.to_thread(self._roots.locate, path)
        request = TextRequest(real, region, language, frame, query.strip())
        if stored := await compute(recall, request, self._opener, self._index):
            return stored
        async with self._recognising:
            return await compute(read_anew, request, self._opener, self._workers.count)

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
        text: str = "",
        shows: str = "",
        similar_to: PastedPath = "",
        duplicates: bool = False,
        taken_after: date | str | None = None,
        taken_before: date | str | None = None,
    ) -> Listing:
        """One page of a folder's pictures. For the next, repeat the call with the page's `next_cursor`.

        The last six arguments search inside the pictures. Those that cannot be read in time count as `unread`.
        The best match comes first, unless `sort` is other than its default.
        """
        if limit < 1:
            raise InputError(f"`limit` should be from 1 to {MAX_PAGE}; got {limit}.")
        taken = queries.parse_time_range(taken_after, taken_before, ("takenAfter", "takenBefore"))
        order, example = queries.parse_order(sort), os.fspath(similar_to).strip()
        sought = queries.Sought(text.strip(), shows.strip(), example, duplicates, taken, order.key == "taken")
        if sought.duplicates or (sought.ranks and sort.strip() in ("", "name")):
            order = queries.Order("match", descending=True)
        filters = queries.Filters(
            recursive=recursive,
            suffixes=queries.parse_suffixes(formats, self._formats),
            matches=queries.parse_pattern(pattern),
            byte_range=queries.parse_byte_range(min_bytes, max_bytes),
            time_range=queries.parse_time_range(after, before),
            keeps_status=bool(sought) or order.key != "name",
        )
        limit = min(limit, MAX_SHEET_CELLS if thumbnails else MAX_PAGE)
        index = self._index if sought else None
        listing = await compute(self._list, folder, filters, index, sought, order, cursor, limit, details)
        if thumbnails and listing.images:
            return await self._with_sheet(listing)
        return await asyncio.to_thread(self._with_details, listing) if details else listing

    async def fill_index(
        self, folder: PastedPath, on_progress: Callable[[str, int, int], None] = lambda *_: None
    ) -> tuple[str, ...]:
        """Read every picture under a folder for every search, and give notes on what could not be done.

        `on_progress` is called from another thread, with the kind of search, the pictures done and their total.
        """
        everything = (-math.inf, math.inf)
        filters = queries.Filters(True, queries.parse_suffixes((), self._formats), None, everything, everything, True)
        real = await asyncio.to_thread(self._roots.locate, folder, kind="Directory")
        return await compute(self._index.fill, real, await compute(scan, self._roots, real, filters), on_progress)

    async def compare(self, path: PastedPath, other_path: PastedPath) -> Comparison:
        """What differs between two pictures, once they are brought to one scale and lined up."""
        from scoutkit_images.comparing.comparison import compare

        paths = [await asyncio.to_thread(self._roots.locate, each) for each in (path, other_path)]
        async with self._recognising:
            return await compute(compare, self._opener, *paths)

    @cached_property
    def _index(self) -> "PictureIndex":
        """A plain read or listing never pays for loading it."""
        from scoutkit_images.index.searching import PictureIndex

        return PictureIndex(self._settings, self._roots, self._opener)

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

    def _list(
        self,
        folder: PastedPath,
        filters: queries.Filters,
        index: "PictureIndex | None",
        sought: queries.Sought,
        order: queries.Order,
        cursor: str,
        limit: int,
        details: bool,
    ) -> Listing:
        real = self._roots.locate(folder, kind="Directory")
        found = scan(self._roots, real, filters)
        search = index.search(real, found, sought) if index else None
        names, statuses = (list(search.files), search.files.values()) if search else (found.names, found.statuses)
        if search and order.key == "match":
            values = [search.ranks[name] for name in names]
        elif search and order.key == "taken":
            values = [search.taken_seconds(name, order.descending) for name in names]
        else:
            values = [status.st_size if order.key == "size" else status.st_mtime_ns for status in statuses]
        beside = 1 + _DETAILS_CHARS * details + _MATCH_CHARS * bool(search) + MAX_LINE_CHARS * bool(sought.text)
        page = take_page(names, values, order, cursor, limit, beside)
        images = tuple(ListedImage(name=printable(name), path=real / name) for name in page.names)
        return Listing(
            folder=real,
            images=search.explain(page.names, images) if search else images,
            total=len(names),
            start=page.start,
            next_cursor=page.next_cursor,
            subfolders=tuple(printable(name[:-1]) for name in sorted_names(found.subfolders)),
            problems=tuple(sorted({*found.problems, *(search.problems if search else ())})),
            unread=len(search.unread) if search else 0,
            notes=tuple(search.notes if search else ()),
        )

    def _with_details(self, listing: Listing) -> Listing:
        return replace(listing, images=tuple(examine(each, self._roots, self._opener)[0] for each in listing.images))

    async def _with_sheet(self, listing: Listing) -> Listing:
        grid = plan_grid(len(listing.images), DEFAULT_SIDE)
        examined = await gather(
            self._workers.run(examine, image, self._roots, self._opener, grid.cell) for image in listing.images
        )
        cells = [(number, thumbnail) for number, (_, thumbnail) in enumerate(examined, listing.start + 1)]
        sheet, _ = await self._workers.run(lambda: encode(draw_sheet(grid, cells)))
        return replace(listing, images=tuple(image for image, _ in examined), sheet=sheet)
