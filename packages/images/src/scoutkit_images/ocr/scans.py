"""OCR for the reader's scanned pages, by the engines that read pictures."""

import asyncio
import io
import os
import time

from PIL import Image

from scoutkit.concurrency import compute
from scoutkit.errors import UpstreamError
from scoutkit_images.ocr.panel import Panel
from scoutkit_images.ocr.rapid import Rapid
from scoutkit_images.ocr.recognising import engines_for
from scoutkit_images.ocr.strips import read_rows

_SECONDS_A_PAGE = 120


class ScanOcr:
    """An `Ocr`. Recognition takes seconds and every core, so pages take turns."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._rapid = Rapid()

    async def recognise(self, picture: bytes) -> str:
        async with self._turn:
            return await compute(_recognise, picture, self._rapid)


def _recognise(picture: bytes, rapid: Rapid) -> str:
    image = Image.open(io.BytesIO(picture), formats=["PNG"]).convert("RGB")
    panel = Panel(engines_for("auto", rapid), time.monotonic() + _SECONDS_A_PAGE)
    reading = read_rows(image, panel, min(4, os.cpu_count() or 1))
    if reading.reached < reading.size.height:
        raise UpstreamError(f"OCR took over {_SECONDS_A_PAGE} s for one page. Try again when the machine is less busy.")
    return "\n".join(" | ".join(line.text for line in row) for row in reading.rows)
