"""`scoutkit-research --index`."""

import sys
from contextlib import aclosing
from functools import partial

from scoutkit.config import Settings
from scoutkit.indexing.progress import Bars
from scoutkit.turns import Caller
from scoutkit_research.corpora.documents.folders import Folders
from scoutkit_tools.services import Services


async def fill_index(settings: Settings) -> None:
    async with aclosing(Services(settings)) as services:
        with services.cores.working_for(Caller(is_long=True)):
            notes = await Folders(services.parts).fill_index(partial(Bars("files").show, "Documents"))
    sys.stdout.writelines(f"{note}\n" for note in notes)
    sys.stdout.write(f"The index is {settings.scoutkit_home / 'documents.sqlite3'}. Delete that file to clear it.\n")
