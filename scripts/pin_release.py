"""Records what a release documents and stores, in tests/released. Run it here with that release's own Python:

RELEASE/.venv/bin/python -m scripts.pin_release RELEASE
"""

import asyncio
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.released.stored import HOMES, MADE_IN, lay_out_files, world_at_fixed_addresses
from tests.released.surface import KINDS, surface
from tests.support.clients import call_text, spawn
from tests.support.crashes import kill_at_model_call

TOPIC = "Lindholm ferry"
CENTURY_S = 3_155_760_000
# The scripted model is asked for four turns, then to write, then to judge.
WHILE_GATHERING = 3


def manual_of(release: Path) -> str:
    """The code in the pages for users. Those for contributors promise nothing."""
    pages = [page for page in release.glob("docs/*.md") if not page.name.startswith(("architecture", "adding-"))]
    text = "\n".join(page.read_text("utf-8") for page in [release / "README.md", *pages])
    examples = [file.read_text("utf-8") for file in release.glob("examples/*.py")]
    return "\n".join([*re.findall(r"(?s)```.*?```|`[^`]+`", text), *examples])


def is_documented(kind: str, line: str, manual: str, words: set[str]) -> bool:
    """Tools, settings and flags are all in the generated pages or in `--help`."""
    if kind == "result-keys":
        return line.startswith("a saved report") or set(re.findall(r"\w+", line)) <= words
    if kind != "names":
        return True
    path, fact = line.split(" ", 1)
    _, name, *members = path.split(".")
    if not {member for member in members if not member.startswith("__")} <= words:
        return False
    if fact == "exists" or fact.startswith("is a "):
        return True
    is_called = f"{[name, *members][-1]}(" in manual or (bool(members) and not members[-1].startswith("__"))
    return is_called and (not fact.startswith("takes ") or fact.split()[1] in words)


def keep(home: Path, name: str, *stored: str) -> None:
    (target := HOMES / name).mkdir(parents=True)
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        (target / "jobs.sql").write_text("\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"]), "utf-8")
    for each in stored:
        (target / each).parent.mkdir(exist_ok=True)
        (shutil.copytree if (home / each).is_dir() else shutil.copy)(home / each, target / each)


async def pin_surface(release: Path) -> None:
    manual = manual_of(release)
    words = set(re.findall(r"\w+", manual))
    for kind in KINDS:
        lines = sorted(line for line in await surface(kind, MADE_IN) if is_documented(kind, line, manual, words))
        (HOMES.parent / "surface" / f"{kind}.txt").write_text("\n".join(lines) + "\n", "utf-8")


async def pin_homes(commit: str) -> None:
    home, files = MADE_IN / "finished", lay_out_files(MADE_IN / "files")
    with world_at_fixed_addresses() as (_, env):
        env |= {"SCOUTKIT_HOME": home, "DOCUMENT_ROOTS": files}
        async with spawn("scoutkit-research", env=env) as client:
            report = await call_text(client, "research", topic=TOPIC, save=True)
            await call_text(client, "quick_search", query="ferry", sources="documents")
        async with spawn("scoutkit-images", files, env=env) as client:
            await call_text(client, "list_images", directoryPath=".", duplicates=True)
    keep(home, f"{commit}-finished", "reports", "documents.sqlite3", "pictures/index-1.sqlite3")
    (HOMES / f"{commit}-finished" / "result.md").write_text(report, "utf-8")

    with world_at_fixed_addresses() as (world, env):
        env |= {"SCOUTKIT_HOME": MADE_IN / "killed", "SCOUTKIT_CACHE_TTL_S": CENTURY_S}
        await kill_at_model_call(world, env, TOPIC, WHILE_GATHERING)
    keep(MADE_IN / "killed", f"{commit}-killed-while-gathering", "cache")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    MADE_IN.mkdir()
    try:
        asyncio.run(pin_surface(folder))
        asyncio.run(pin_homes(subprocess.check_output(["git", "-C", folder, "rev-parse", "HEAD"], text=True)[:7]))
    finally:
        shutil.rmtree(MADE_IN)
