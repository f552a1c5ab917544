"""Saves a report under `SCOUTKIT_HOME/reports`, where nothing ever prunes it."""

import asyncio
import json
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path

from scoutkit.config import Settings
from scoutkit.loose_json import Json
from scoutkit.paths.private import FOLDER_MODE, make_folder, write_whole
from scoutkit.paths.trouble import write_trouble
from scoutkit.run import Run
from scoutkit_research.reports.report import FORMAT_VERSION, Report

_MAX_SLUG_CHARS = 50


async def save_report(report: Report, settings: Settings, run: Run) -> None:
    """Sets `report.saved_to`. If saving fails the report gets a warning, so that it is still returned."""
    parent = settings.scoutkit_home.absolute() / "reports"
    name = f"{run.started:%Y-%m-%dT%H-%M-%S}-{slug(settings.redact(report.topic))}"

    async def reserve(_: Run) -> Json:
        return {"name": await asyncio.to_thread(_new_folder, parent, name)}

    try:
        report.saved_to = parent / (await run.recorded_step("folder", reserve))["name"]
        await asyncio.to_thread(_write_files, report, report.saved_to, settings)
    except OSError as error:
        report.saved_to = None
        report.warnings.append(f"The report could not be saved: {parent} {write_trouble(error)}")


def slug(topic: str) -> str:
    """Letters and digits of any script, joined by hyphens."""
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in unicodedata.normalize("NFKC", topic))
    return re.sub(r"\s+", "-", kept.strip().lower())[:_MAX_SLUG_CHARS].rstrip("-") or "report"


def _new_folder(parent: Path, name: str) -> str:
    make_folder(parent)
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    while True:
        try:
            (folder := parent / next(names)).mkdir(FOLDER_MODE)
        except FileExistsError:
            continue
        return folder.name


def _write_files(report: Report, folder: Path, settings: Settings) -> None:
    whole = {"version": FORMAT_VERSION, **report.to_json(), "claims": [check.to_json() for check in report.claims]}
    files = {
        "report.md": report.to_markdown(),
        "report.json": json.dumps(whole, indent=2, ensure_ascii=False),
        "notes.json": json.dumps(whole["notes"], indent=2, ensure_ascii=False),
        "report.html": report.to_html(),
    }
    make_folder(folder)
    try:
        for name, text in files.items():
            # A script's topic has passed no job runner, which would have taken a key out.
            write_whole(folder / name, f"{settings.redact(text)}\n".encode(errors="replace"))
    except OSError:
        with suppress(OSError):
            for name in files:
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()
        raise
