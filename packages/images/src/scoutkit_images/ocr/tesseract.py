"""An installed Tesseract."""

import io
import re
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from PIL import Image, ImageOps

from scoutkit.children import run_child
from scoutkit_images.geometry import Region, Size, scaled
from scoutkit_images.ocr.engine import EngineError
from scoutkit_images.ocr.ink import as_ink_on_paper
from scoutkit_images.ocr.lines import bounds
from scoutkit_images.results import TextLine

# Desktop apps start servers with a short PATH.
_PLACES = (
    "tesseract",
    "/opt/homebrew/bin/tesseract",
    "/usr/local/bin/tesseract",
    r"C:\Program Files\Tesseract-OCR\tesseract.exe",
)
_MARGIN = 16
_ALWAYS_DOUBLED_PIXELS = 3_000_000
_SMALL_TEXT = 24
_LARGE_TEXT = 40
_HAN = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"


def find_tesseract() -> tuple[str, list[str]]:
    """The program and its languages; empty if there is none that works."""
    program = next(filter(None, map(shutil.which, _PLACES)), "")
    try:
        output = run_child([program, "--list-langs"], b"", 10).output if program else None
    except OSError:
        output = None
    names = [line.strip() for line in (output or b"").decode(errors="replace").splitlines()[1:]]
    return program, [name for name in names if name not in ("", "osd", "snum", "equ")]


@dataclass
class Tesseract:
    program: str
    languages: str
    enlarges: bool = True
    """Without it, reading takes half the time, and small text has more slips."""
    finds_all_text = False

    def __post_init__(self) -> None:
        self.name = f"Tesseract ({self.languages})"

    def read(self, image: Image.Image, seconds: float) -> list[TextLine]:
        deadline = time.monotonic() + seconds
        paper = as_ink_on_paper(image)
        # It was trained on scans, so screen text needs doubling.
        doubled = self.enlarges and image.width * image.height <= _ALWAYS_DOUBLED_PIXELS
        lines = self._run(paper, 2 if doubled else 1, deadline)
        height = statistics.median(line.region.height for line in lines) if lines else 0
        if not lines or height > _LARGE_TEXT:  # Strokes this thick are mistaken for ground.
            plain = self._run(image.convert("L"), 1, deadline)
            return max(lines, plain, key=lambda found: sum(line.confidence**4 * len(line.text) for line in found))
        return self._run(paper, 2, deadline) if self.enlarges and height < _SMALL_TEXT and not doubled else lines

    def _run(self, image: Image.Image, factor: int, deadline: float) -> list[TextLine]:
        enlarged = image.resize(scaled(Size(*image.size), factor), Image.Resampling.LANCZOS)
        buffer = io.BytesIO()
        ImageOps.expand(enlarged, _MARGIN, image.getpixel((0, 0)) or 0).save(buffer, "PPM")  # type: ignore[arg-type]
        command = [self.program, "stdin", "stdout", "-l", self.languages, "--psm", "6", "--dpi", "200"]
        # Its own threads only slow it down; strips run side by side instead.
        outcome = run_child(
            [*command, "-c", "tessedit_create_tsv=1"],
            buffer.getvalue(),
            deadline - time.monotonic(),
            OMP_THREAD_LIMIT="1",
        )
        if outcome.failure == "time":
            raise TimeoutError
        if outcome.failure:
            raise EngineError(f"{self.name} failed")
        rows = [row.split("\t") for row in outcome.output.decode(errors="replace").splitlines()[1:]]
        words = [row for row in rows if len(row) == 12 and row[11].strip()]
        return [
            _joined(run)
            for _, line in groupby(words, key=lambda row: row[2:5])
            for run in _split_at_gaps([_word(row, factor) for row in line])
        ]


def _word(row: list[str], factor: int) -> TextLine:
    x, y, width, height = map(int, row[6:10])
    region = Region(*(max(0, round(each / factor)) for each in (x - _MARGIN, y - _MARGIN, width, height)))
    return TextLine(text=row[11].strip(), region=region, confidence=float(row[10]) / 100)


def _split_at_gaps(words: list[TextLine]) -> Iterator[list[TextLine]]:
    """It runs a line on across columns."""
    widest = 2.5 * max(word.region.height for word in words)
    start = 0
    for index in range(1, len(words)):
        if words[index].region.x - max(word.region.box[2] for word in words[start:index]) > widest:
            yield words[start:index]
            start = index
    yield words[start:]


def _joined(words: list[TextLine]) -> TextLine:
    text = " ".join(word.text for word in words)
    return TextLine(
        text=re.sub(rf"(?<={_HAN}) (?={_HAN}|[,.;:?!])|(?<={_HAN}[,;:?!]) (?={_HAN})", "", text),
        region=bounds(word.region for word in words),
        confidence=statistics.fmean([word.confidence for word in words], [len(word.text) for word in words]),
    )
