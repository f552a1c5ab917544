"""RapidOCR, the `ocr` extra. It runs in a child process, so that its gigabyte can be given back."""

import os
import threading
import time
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from PIL import Image

from scoutkit.children import Limits
from scoutkit.cores.isolation import ChildError, Isolation
from scoutkit_images.geometry import Region
from scoutkit_images.ocr.engine import EngineError
from scoutkit_images.results import TextLine

# Letters of any script are at most about as wide as their line is high.
_LEAST_LETTERS_PER_SQUARE = 0.7
_MEMORY_BYTES = 8_000_000_000
_IDLE_S = 10
_OPTIONS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # Pictures arrive upright, and it turns some lines over by mistake.
    "Global.max_side_len": 8192,
    "Global.text_score": 0.0,  # The caller wants to know about what could not be read.
    "Det.limit_side_len": 64,
    "EngineConfig.onnxruntime.intra_op_num_threads": max(1, (os.cpu_count() or 1) // 2),  # More only spin.
    "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
}


def rapid_is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


class Rapid:
    name = "RapidOCR"
    finds_all_text = True

    def __init__(self) -> None:
        self._isolation = Isolation(_IDLE_S)
        self._turn = threading.Lock()

    def read(self, image: Image.Image, seconds: float) -> list[TextLine]:
        deadline = time.monotonic() + seconds
        with self._turn:
            limits = Limits(deadline - time.monotonic(), _MEMORY_BYTES)
            try:
                return self._isolation.run_from_thread(_recognise, image.convert("RGB"), limits=limits)
            except (ChildError, EngineError) as error:
                if isinstance(error, ChildError) and error.failure == "time":
                    raise TimeoutError from None
                raise EngineError(
                    f"{self.name} failed (on Linux its OpenCV may need libgl1 and libglib2.0-0)"
                ) from None

    def close(self) -> None:
        self._isolation.close()


@cache
def _engine() -> Any:
    return import_module("rapidocr").RapidOCR(params=_OPTIONS)


def _recognise(image: Image.Image) -> list[TextLine]:
    """This runs in the child. The engine is only ever given pixels: given a string, it would fetch it."""
    try:
        found = _engine()(image)
    except Exception as error:
        raise EngineError(str(error)) from None
    lines = []
    if getattr(found, "txts", None):
        for text, corners, score in zip(found.txts, found.boxes, found.scores, strict=True):
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            lines.append(_line(text, Region(int(left), int(top), int(right - left), int(bottom - top)), float(score)))
    return lines


def _line(text: str, region: Region, score: float) -> TextLine:
    """It skips letters that it does not know, such as Cyrillic, and stays sure of the rest. The gaps give it away."""
    expected = _LEAST_LETTERS_PER_SQUARE * (max(region.size) / max(1, min(region.size)) - 1)
    letters = len("".join(text.split()))
    return TextLine(text=text.strip(), region=region, confidence=score * min(1, letters / max(1, expected)))
