"""Records what the installed Scoutkit offers and stores, in tests/released. Run it with a release's own Python."""

import asyncio
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.released.stored import HOMES, world_at_fixed_addresses
from tests.released.surface import KINDS, surface
from tests.support.clients import call_text, spawn
from tests.support.crashes import kill_at_model_call

TOPIC = "Lindholm ferry"
# The scripted model is asked for four turns, then to write, then to judge.
KILLED_AT = {"killed-while-gathering": 3, "killed-after-writing": 6}
CENTURY_S = 3_155_760_000


def keep(home: Path, name: str, *folders: str) -> None:
    (target := HOMES / name).mkdir(parents=True)
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        (target / "jobs.sql").write_text("\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"]), "utf-8")
    for folder in folders:
        shutil.copytree(home / folder, target / folder)
    for file in target.rglob("*.*"):
        file.write_bytes(file.read_bytes().replace(bytes(home), b"/scoutkit"))


async def main(scratch: Path) -> None:
    (HOMES.parent / "surface").mkdir(exist_ok=True)
    for kind in KINDS:
        lines = sorted(await surface(kind, scratch))
        (HOMES.parent / "surface" / f"{kind}.txt").write_text("\n".join(lines) + "\n", "utf-8")

    with world_at_fixed_addresses() as (world, env):
        async with spawn("scoutkit-research", env=env | {"SCOUTKIT_HOME": scratch / "finished"}) as client:
            report = await call_text(client, "research", topic=TOPIC, save=True)
    keep(scratch / "finished", "finished", "reports")
    (HOMES / "finished" / "result.md").write_text(report.replace(str(scratch / "finished"), "/scoutkit"), "utf-8")

    for name, number in KILLED_AT.items():
        with world_at_fixed_addresses() as (world, env):
            env |= {"SCOUTKIT_HOME": scratch / name, "SCOUTKIT_CACHE_TTL_S": CENTURY_S}
            await kill_at_model_call(world, env, TOPIC, number)
            queries = sorted(body["query"] for body in world.tavily.bodies())
            settled = {"searches": queries, "pages": sorted(world.library.pages_served), "model_calls": number - 1}
        keep(scratch / name, name, *(["cache"] if number == 3 else []))
        (HOMES / name / "settled.json").write_text(json.dumps(settled) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder).resolve()))
