"""RapidOCR, the `ocr` extra. It runs in a child process, so its gigabyte is given back after each picture."""

import json
import subprocess
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

from PIL import Image

from scoutkit_images.children import PYTHON_MODULE, start_child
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
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def read(self, image: Image.Image, seconds: float) -> list[TextLine]:
        deadline = time.monotonic() + seconds
        with self._turn:
            reply = self._ask(image, deadline)
        if not reply.endswith(b"\n"):
            if time.monotonic() >= deadline - 0.1:
                raise subprocess.TimeoutExpired(self.name, seconds)
            raise EngineError(f"{self.name} failed (on Linux its OpenCV may need libgl1 and libglib2.0-0)")
        return [_line(text, Region(*box), score) for text, box, score in json.loads(reply)]

    def close(self) -> None:
        if self._child:
            with suppress(OSError), self._child:
                self._child.kill()

    def _ask(self, image: Image.Image, deadline: float) -> bytes:
        # onnxruntime reports to Microsoft unless told not to before it loads.
        child = self._child = self._child or start_child(
            [*PYTHON_MODULE, f"{__package__}.rapid_child"], ORT_DISABLE_TELEMETRY="1"
        )
        assert child.stdin and child.stdout
        watchdog = threading.Timer(deadline - time.monotonic(), child.kill)
        watchdog.start()
        try:
            child.stdin.write(f"{image.width} {image.height}\n".encode() + image.convert("RGB").tobytes())
            child.stdin.flush()
            return child.stdout.readline()
        except OSError:
            return b""
        finally:
            watchdog.cancel()


def _line(text: str, region: Region, score: float) -> TextLine:
    """It skips letters that it does not know, such as Cyrillic, and stays sure of the rest. The gaps give it away."""
    expected = _LEAST_LETTERS_PER_SQUARE * (region.width / max(1, region.height) - 1)
    letters = len("".join(text.split()))
    return TextLine(text=text.strip(), region=region, confidence=score * min(1, letters / max(1, expected)))
