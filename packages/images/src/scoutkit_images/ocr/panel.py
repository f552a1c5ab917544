"""Asks one engine after another until a strip is read well."""

import time

from PIL import Image

from scoutkit.errors import ConfigError
from scoutkit_images.ocr.engine import Engine, EngineError
from scoutkit_images.ocr.ink import unexplained_share, without
from scoutkit_images.ocr.lines import best_of, lying_on, middle
from scoutkit_images.results import TextLine

_SURE = 0.85
_SETTLED = 0.88
_ILLEGIBLE = 0.65
_DOUBT_ALLOWED = 0.02
_DOUBT_OF_ANOTHER_SCRIPT = 0.25
_UNEXPLAINED_ALLOWED = 0.1
_WORD_LETTERS = 3


def is_credible(line: TextLine) -> bool:
    """The shorter a line, the more easily it is a speck of texture, so the surer the engine has to be."""
    letters = _letters(line)
    return bool(line.text) and line.confidence >= (0.5 if letters >= 8 else 0.7 if letters >= _WORD_LETTERS else _SURE)


def doubtful_share(lines: list[TextLine]) -> float:
    width = sum(line.region.width for line in lines)
    return sum(line.region.width for line in lines if line.confidence < _SURE) / width if width else 0


class Panel:
    """Unless it is `thorough`, it lets slight doubts stand, which is good enough for a search that forgives slips."""

    def __init__(self, engines: list[Engine], deadline: float, *, thorough: bool = True) -> None:
        self._thorough = thorough
        self._engines = engines
        self._deadline = deadline
        self.used: dict[str, None] = {}
        self.failures: dict[str, None] = {}

    def read(self, image: Image.Image, top: int, bottom: int) -> list[TextLine] | None:
        """The lines whose middles lie between two rows, or None if time ran out first."""
        lines: list[TextLine] = []
        readings: list[tuple[Engine, list[TextLine]]] = []
        detected: list[TextLine] | None = None
        for engine in self._engines:
            if readings and not self._could_help(engine, image, lines, detected is not None):
                continue
            # A later engine is shown only what is still in doubt.
            settled = _settled(lines)
            try:
                found = engine.read(without(image, settled), self._deadline - time.monotonic())
            except EngineError as error:
                self.failures[str(error)] = None
                continue
            except TimeoutError:
                if _mostly_doubtful(lines) or not lines:
                    return None
                break
            readings.append((engine, found))
            lines = best_of(lines, found)
            if engine.finds_all_text:
                detected = [*settled, *found]
            if detected is not None:  # Tesseract sees letters in foliage and gravel.
                lines = lying_on(lines, detected)
        if not readings:
            raise ConfigError(f"No OCR engine works: {'; '.join(self.failures)}. Install it again.")
        self._learn(readings, set(lines))
        return [line for line in lines if top <= middle(line) < bottom]

    def _learn(self, readings: list[tuple[Engine, list[TextLine]]], kept: set[TextLine]) -> None:
        """The next strip is probably like this one, so the engine that read most of it goes first."""
        shares = {engine.name: len(kept.intersection(found)) for engine, found in readings}
        self._engines = sorted(self._engines, key=lambda engine: -shares.get(engine.name, 0))
        self.used |= {name: None for name, share in shares.items() if share or not kept}

    def _could_help(self, engine: Engine, image: Image.Image, lines: list[TextLine], detected: bool) -> bool:
        """A detector is asked about any doubt. Another language is tried only where text looks like another script."""
        if not detected and unexplained_share(image, lines) > _UNEXPLAINED_ALLOWED * (1 if self._thorough else 3):
            return True
        if engine.finds_all_text and self._thorough:
            return doubtful_share(lines) > _DOUBT_ALLOWED
        illegible = sum(line.region.width for line in lines if line.confidence < _ILLEGIBLE and _is_long(line))
        allowed = 0 if self._thorough else _DOUBT_ALLOWED * sum(line.region.width for line in lines)
        return illegible > allowed or doubtful_share(lines) > _DOUBT_OF_ANOTHER_SCRIPT * (1 if self._thorough else 2)


def _settled(lines: list[TextLine]) -> list[TextLine]:
    """Among many misread specks a few look sure by chance, so there a lone sign or letter stays in doubt."""
    fewest = _WORD_LETTERS if _mostly_doubtful(lines) else 0
    return [line for line in lines if line.confidence >= _SETTLED and is_credible(line) and _letters(line) >= fewest]


def _mostly_doubtful(lines: list[TextLine]) -> bool:
    return doubtful_share(lines) > 0.5


def _letters(line: TextLine) -> int:
    return sum(map(str.isalnum, line.text))


def _is_long(line: TextLine) -> bool:
    return line.region.width > 4 * line.region.height
