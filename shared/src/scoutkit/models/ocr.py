"""What the reader needs of text recognition."""

from typing import Protocol


class Ocr(Protocol):
    async def recognise(self, picture: bytes) -> str:
        """The lines of text in a PNG, in reading order. Raises `ConfigError`, naming what to install, if it cannot."""
