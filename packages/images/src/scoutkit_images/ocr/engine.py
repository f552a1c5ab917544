"""What an OCR engine looks like from outside."""

from typing import Protocol

from PIL import Image

from scoutkit_images.results import TextLine


class EngineError(Exception):
    """The engine crashed or would not start."""


class Engine(Protocol):
    name: str
    finds_all_text: bool
    """True if it detects text reliably, so that ink it leaves alone is not text."""

    def read(self, image: Image.Image, seconds: float) -> list[TextLine]:
        """Raises `EngineError`, or `TimeoutError` when the seconds run out."""
