"""The progress bars of `--index`."""

import shutil

from tqdm import tqdm  # type: ignore[import-untyped]


class Bars:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._bars: dict[str, tqdm] = {}

    def show(self, label: str, done: int, total: int) -> None:
        if label not in self._bars:
            width, rows = (
                shutil.get_terminal_size()
            )  # Left to itself, tqdm draws nothing in a terminal of unknown size.
            unit = f" {self._unit}"
            self._bars[label] = tqdm(desc=label, total=total, initial=done, unit=unit, ncols=width - 1, nrows=rows)
        self._bars[label].update(done - self._bars[label].n)
        if done == total:
            self._bars[label].close()
