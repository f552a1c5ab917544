"""`scoutkit-images --index`."""

import sys
from contextlib import aclosing
from functools import partial
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.errors import ConfigError
from scoutkit.indexing.progress import Bars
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
            notes = await reader.fill_index(root, partial(_show, Bars("pictures")))
            sys.stdout.writelines(f"{note}\n" for note in notes)
    sys.stdout.write(f"The index is in {Path(settings.scoutkit_home, 'pictures')}. Delete that folder to clear it.\n")


def _show(bars: Bars, kind: str, done: int, total: int) -> None:
    bars.show(_LABELS[kind], done, total)
