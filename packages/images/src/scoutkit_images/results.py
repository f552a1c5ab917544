"""What `ImageReader` gives back. Sizes and regions are those of the upright picture."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from scoutkit_images.geometry import Region, Size


@dataclass(frozen=True, kw_only=True)
class Rendition:
    """An opaque 8-bit JPEG or PNG without metadata, within every model's limits."""

    data: bytes = field(repr=False)
    mime_type: str
    size: Size


@dataclass(frozen=True, kw_only=True)
class Picture:
    path: Path
    format: str
    size: Size
    """The true size of the original."""
    region: Region
    """The part of the original that `image` shows."""
    image: Rendition
    changes: tuple[str, ...]
    """Each way in which `image` differs from the file."""
    tiles: tuple[Region, ...]
    """The tiles of the asked area, from tile 1 on, if one was asked for or the area is too long to be legible."""
    frame_count: int
    frames_shown: tuple[int, ...]
    """Frame numbers, from 1. Several mean that `image` is an overview of an animation."""
    text: str
    """The words of an SVG."""
    lasting_frames: dict[int, float] = field(default_factory=dict, hash=False)
    """In an overview, the frames that stay much longer than the rest, with their seconds."""
    sudden_frames: tuple[int, ...] = ()
    """In an overview, the frames that differ much from the one before."""


@dataclass(frozen=True, kw_only=True)
class ImageInfo:
    path: Path
    format: str
    size: Size
    file_bytes: int
    modified: datetime
    frame_count: int
    animated: bool
    colour: str
    colour_profile: str = ""
    orientation: int = 1
    """The EXIF tag; `size` has it applied."""
    camera: str = ""
    lens: str = ""
    exposure: str = ""
    software: str = ""
    taken: datetime | None = None
    """By the camera's clock; it has a time zone only if the camera recorded one."""
    has_position: bool = False
    position: tuple[float, float] | None = None
    """Latitude and longitude, only when the setting `image_reveal_gps` is on."""


@dataclass(frozen=True, kw_only=True)
class ListedImage:
    """All but the name and path are filled only when details, thumbnails or a search asked for them."""

    name: str
    """Printable, relative to the listed folder, with forward slashes."""
    path: Path
    file_bytes: int | None = None
    modified: datetime | None = None
    size: Size | None = None
    problem: str = ""
    line: "TextLine | None" = None
    """Where it holds the `text` that was sought."""
    places: int = 0
    """How many of its lines hold that `text` exactly."""
    score: float | None = None
    """For `text`, 1 if it holds those very words, and less if near ones. For `shows`, the model's cosine."""
    group: int | None = None
    """Shared by `duplicates` of one another, from 1."""
    taken: datetime | None = None
    """By the camera's clock, with `details` or if that was searched or sorted by."""
    identical: bool = False
    """Whether all the files of its `group` have the same bytes."""


@dataclass(frozen=True, kw_only=True)
class Listing:
    folder: Path
    images: tuple[ListedImage, ...]
    total: int
    """Matches on all pages."""
    start: int
    """Matches before this page."""
    next_cursor: str
    """Empty on the last page."""
    subfolders: tuple[str, ...]
    problems: tuple[str, ...]
    """Folders and files that could not be examined."""
    sheet: Rendition | None = None
    """Thumbnails of `images`, numbered from `start + 1`."""
    unread: int = 0
    """Pictures that a search has not looked into yet. The work goes on while the reader is open."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TextLine:
    text: str
    region: Region
    confidence: float
    """From 0 to 1, on the engine's own scale."""
    frame: int = 1


@dataclass(frozen=True, kw_only=True)
class ImageText:
    path: Path
    size: Size
    lines: tuple[TextLine, ...]
    engine: str
    notes: tuple[str, ...]
    unread: Region | None
    """What is left when time or room ran out; ask for it as a region."""
    region: Region | None = None
    """The part that was asked for, unless it is the whole picture."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """One place where two pictures differ. A region is None if the other picture has nothing in that place."""

    region: Region | None
    other_region: Region | None
    edits: tuple[tuple[str, str], ...] = ()
    """Words of the first picture, each with what the other has instead. Either may be empty."""
    look: str = ""
    """How its colours or marks differ, such as "blue became green"."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    path: Path
    other_path: Path
    size: Size
    other_size: Size
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    """How the two were lined up, and what was not compared."""
    image: Rendition
    """Both side by side, with the changes marked and numbered from 1."""
