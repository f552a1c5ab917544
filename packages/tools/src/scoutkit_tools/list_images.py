"""`list_images`: the pictures in a folder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from scoutkit.paths.forms import printable
from scoutkit_images.limits import DEFAULT_PAGE, MAX_LINE_CHARS, MAX_PAGE, MAX_SHEET_CELLS
from scoutkit_tools.picture_text import file_size
from scoutkit_tools.tool import Call, Reply, Tool

if TYPE_CHECKING:
    from scoutkit_images import ListedImage, Listing

_SUBFOLDER_CHARS = 5000
_PROBLEM_CHARS = 1500
_KINDS_OF_GROUP = {
    True: "Identical byte for byte",
    False: "Similar only, as after resizing, recompressing or turning; keep the largest",
}


async def list_images(
    call: Call,
    directory_path: Annotated[
        str,
        Field(alias="directoryPath", description="Absolute path, or relative to an allowed folder. '' names those."),
    ],
    recursive: Annotated[bool, Field(description="Search subfolders too.")] = False,
    pattern: Annotated[str, Field(description="Part of the name, or a glob such as IMG_*.jpg; any case.")] = "",
    formats: Annotated[str, Field(description="Only these, such as png,jpg.")] = "",
    min_bytes: Annotated[str, Field(alias="minBytes", description="Smallest file, such as 50000 or 500kB.")] = "",
    max_bytes: Annotated[str, Field(alias="maxBytes", description="Largest file, such as 2MB.")] = "",
    after: Annotated[str, Field(description="Modified on or after: 2026-03-31, yesterday, 3 days ago.")] = "",
    before: Annotated[str, Field(description="Modified before this date or time.")] = "",
    sort: Annotated[
        str, Field(description="name, date or taken (newest first), or size (largest first); add asc or desc.")
    ] = "name",
    details: Annotated[bool, Field(description="Add bytes, pixels and date, and name the subfolders.")] = False,
    thumbnails: Annotated[
        bool, Field(description=f"Add a numbered contact sheet; a page then holds up to {MAX_SHEET_CELLS} files.")
    ] = False,
    limit: Annotated[int, Field(description=f"Files a page, up to {MAX_PAGE}.")] = DEFAULT_PAGE,
    cursor: Annotated[str, Field(description="From the previous page; keep the other arguments the same.")] = "",
    text: Annotated[str, Field(description="Words written in the picture, in any script; best match first.")] = "",
    shows: Annotated[str, Field(description="What it shows, in English: a red boat on a lake; best first.")] = "",
    similar_to: Annotated[
        str, Field(alias="similarTo", description="A picture's path: lists its resized, recompressed or turned copies.")
    ] = "",
    duplicates: Annotated[bool, Field(description="Only pictures that are copies of one another, in groups.")] = False,
    taken_after: Annotated[str, Field(alias="takenAfter", description="Photographed on or after this date.")] = "",
    taken_before: Annotated[str, Field(alias="takenBefore", description="Photographed before this date.")] = "",
) -> Reply:
    """List the pictures in a folder, or find one by its words (text), by what it shows or by example.
    The arguments combine. Set thumbnails to see dozens at once."""
    listing = await (await call.services.images()).list_folder(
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
        text=text,
        shows=shows,
        similar_to=similar_to,
        duplicates=duplicates,
        taken_after=taken_after,
        taken_before=taken_before,
    )
    searched = any((text, shows, similar_to, duplicates, taken_after, taken_before))
    said = _listing(listing, details=details, thumbnails=thumbnails, searched=searched, recursive=recursive)
    return Reply(said, [listing.sheet] if listing.sheet else [])


def _listing(page: "Listing", *, details: bool, thumbnails: bool, searched: bool, recursive: bool) -> str:
    """A plain listing that fits one page is exactly image-reader-mcp's; anything more follows a blank line."""
    lines = [_entry(image, details) for image in page.images]
    if thumbnails:
        lines = [f"{number}. {line}" for number, line in enumerate(lines, page.start + 1)]
    notes = _search_notes(page)
    if page.sheet:
        notes.append(f"The contact sheet shows these files of {printable(str(page.folder))}, each below its number.")
    if lines and len(lines) < page.total:
        onward = f' Next page: the same call with cursor="{page.next_cursor}"' if page.next_cursor else ""
        notes.append(f"Files {page.start + 1}-{page.start + len(lines)} of {page.total}.{onward}")
    if page.subfolders and searched and not page.start:
        notes += ["Its subfolders were not searched. Set `recursive` for that."] * (not recursive)
    elif page.subfolders and (details or thumbnails or not page.total) and not page.start:
        notes += ["Subfolders:", *_as_many_as_fit([f"{name}/" for name in page.subfolders], _SUBFOLDER_CHARS)]
    if page.problems:
        notes += ["Could not be read:", *_as_many_as_fit(page.problems, _PROBLEM_CHARS)]
    nothing = "No more image files." if page.total else "No image files found in the specified directory."
    if searched and not page.total:
        nothing = "No picture matches so far." if page.unread else "No picture matches."
    body = "\n".join(["Image files found:", *lines]) if lines else nothing
    return "\n".join([body, "", *notes]) if notes else body


def _search_notes(page: "Listing") -> list[str]:
    notes = list(page.notes)
    if page.unread:
        notes.append(
            f"Not searched yet: {page.unread} of the pictures. They are being read now; repeat the call for "
            "more. `scoutkit-images --index` reads them all ahead of time."
        )
    if any(image.line for image in page.images):
        notes.append("To see a line, call read_image with its region.")
    if any(image.places > 1 for image in page.images):
        notes.append("read_image_text with a `query` gives each place.")
    for is_identical, meaning in _KINDS_OF_GROUP.items():
        if numbers := dict.fromkeys(
            each.group for each in page.images if each.group and each.identical == is_identical
        ):
            notes.append(f"{meaning}: group {', '.join(map(str, numbers))}.")
    return notes


def _entry(image: "ListedImage", details: bool) -> str:
    columns = [image.name]
    if details:
        columns += [
            "?" if image.file_bytes is None else file_size(image.file_bytes),
            str(image.size or "?"),
            image.modified.strftime("%Y-%m-%d %H:%M") if image.modified else "?",
        ]
    if image.group:
        columns.append(f"group {image.group}")
    if image.taken:
        columns.append(f"taken {image.taken:%Y-%m-%d %H:%M}")
    if line := image.line:
        words = line.text if len(line.text) <= MAX_LINE_CHARS else f"{line.text[:MAX_LINE_CHARS]}…"
        columns += [f"region={line.region}", *[f"frame={line.frame}"] * (line.frame > 1)]
        columns += [f"one of {image.places} places"] * (image.places > 1)
        columns.append(f"{'reads' if image.score == 1 else 'near match'}: {words}")
    elif image.score is not None:
        columns.append(f"fit {image.score:.3f}")
    if image.problem:
        columns.append(f"unreadable: {image.problem}")
    return "\t".join(columns)


def _as_many_as_fit(lines: Sequence[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return [*lines[:count], f"and {len(lines) - count} more"]
    return list(lines)


TOOL = Tool(list_images, "reads_files", view="pictures")
