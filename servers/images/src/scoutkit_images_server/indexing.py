"""`scoutkit-images --index`."""

import shutil
import sys
from contextlib import aclosing
from functools import partial
from pathlib import Path

from tqdm import tqdm  # type: ignore[import-untyped]

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.paths.forms import printable
from scoutkit_tools.services import Services

_LABELS = {"taken": "Capture dates", "copies": "Copies", "shows": "What they show", "text": "Their words"}


async def fill_index(settings: Settings) -> None:
    if not settings.image_roots:
        raise ConfigError("No folder is allowed. Name the folders after the command, or in IMAGE_ROOTS.")
    async with aclosing(Services(settings)) as services:
        reader = await services.images()
        for root in reader.roots:
            sys.stdout.write(f"{printable(str(root))}\n")
            bars: dict[str, tqdm] = {}
            notes = await reader.fill_index(root, partial(_show, bars))
            sys.stdout.writelines(f"{note}\n" for note in notes)
    sys.stdout.write(f"The index is in {Path(settings.scoutkit_home, 'pictures')}. Delete that folder to clear it.\n")


def _show(bars: dict[str, tqdm], kind: str, done: int, total: int) -> None:
    if kind not in bars:
        width, rows = shutil.get_terminal_size()  # Left to itself, tqdm draws nothing in a terminal of unknown size.
        bars[kind] = tqdm(desc=_LABELS[kind], total=total, initial=done, unit=" pictures", ncols=width - 1, nrows=rows)
    bars[kind].update(done - bars[kind].n)
    if done == total:
        bars[kind].close()
