"""What the rest of the package knows about an opened picture."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scoutkit_images.geometry import Region, Size, whole

if TYPE_CHECKING:  # The SVG child shares this module, and starts faster without Pillow.
    from PIL import Image


class UnreadablePictureError(Exception):
    """Its text finishes the sentence "Cannot read <file>: ...", and `advice` is the next move."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason)
        self.advice = advice

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """It may be raised in a child process."""
        return type(self), (str(self), self.advice)


@dataclass
class Pixels:
    """An upright, opaque picture in mode `L` or `RGB`, and what was done to make it so."""

    image: "Image.Image"
    changes: list[str] = field(default_factory=list)
    text: str = ""
    backdrop: int | None = None
    """The level of grey on which its transparent parts were put, if it has any."""
    layers: "tuple[Image.Image, Image.Image] | None" = None
    """Its colours and their opacity, if it has transparent parts."""


class PictureSource(ABC):
    format: str
    size: Size
    frame = 1
    animated = False
    lossless = True
    vector = False
    colour = ""
    orientation = 1
    exif: "Image.Exif | None" = None
    profile: bytes | None = None
    self_contained = True
    """False once the pixels have depended on another file."""

    @property
    def frame_count(self) -> int:
        return 1

    @property
    def frame_seconds(self) -> float:
        """How long the frame that was last decoded is shown."""
        return 0

    def select(self, frame: int) -> None:
        """Go to a frame or page, counted from 1. Pages may differ in size."""
        self.frame = frame

    @abstractmethod
    def pixels(self, region: Region, size: Size) -> Pixels:
        """Decode a region at a size."""

    def preview(self, size: Size) -> Pixels:
        """The whole picture, small, by the cheapest means."""
        return self.pixels(whole(self.size), size)
