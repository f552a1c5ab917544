"""RapidOCR, the `ocr` extra. It runs in a child process, so its gigabyte is given back after each picture."""

import json
import threading
import time
from importlib.util import find_spec

from PIL import Image

from scoutkit.children import PYTHON_MODULE, Child
from scoutkit_images.geometry import Region
from scoutkit_images.ocr.engine import EngineError
from scoutkit_images.results import TextLine

# Letters of any script are at most about as wide as their line is high.
_LEAST_LETTERS_PER_SQUARE = 0.7


def rapid_is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


class Rapid:
    name = "RapidOCR"
    finds_all_text = True

    def __init__(self) -> None:
        self._child: Child | None = None
        self._turn = threading.Lock()

    def read(self, image: Image.Image, seconds: float) -> list[TextLine]:
        deadline = time.monotonic() + seconds
        with self._turn:
            # onnxruntime reports to Microsoft unless told not to before it loads.
            self._child = self._child or Child(
                [*PYTHON_MODULE, f"{__package__}.rapid_child"], ORT_DISABLE_TELEMETRY="1"
            )
            request = f"{image.width} {image.height}\n".encode() + image.convert("RGB").tobytes()
            reply = self._child.ask(request, deadline - time.monotonic())
        if reply.failure == "time":
            raise TimeoutError
        if reply.failure:
            raise EngineError(f"{self.name} failed (on Linux its OpenCV may need libgl1 and libglib2.0-0)")
        return [_line(text, Region(*box), score) for text, box, score in json.loads(reply.output)]

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


def _line(text: str, region: Region, score: float) -> TextLine:
    """It skips letters that it does not know, such as Cyrillic, and stays sure of the rest. The gaps give it away."""
    expected = _LEAST_LETTERS_PER_SQUARE * (max(region.size) / max(1, min(region.size)) - 1)
    letters = len("".join(text.split()))
    return TextLine(text=text.strip(), region=region, confidence=score * min(1, letters / max(1, expected)))
