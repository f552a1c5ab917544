import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.released.stored import HOMES, SITE, restore, world_at_fixed_addresses
from tests.released.surface import KINDS, surface
from tests.support.clients import call_json, call_text, connect
from tests.support.crashes import finish


@pytest.mark.parametrize("kind", KINDS)
async def test_nothing_that_was_released_has_gone(kind, tmp_path):
    released = (HOMES.parent / "surface" / f"{kind}.txt").read_text("utf-8").splitlines()
    assert released and sorted(set(released) - await surface(kind, tmp_path)) == []


async def test_a_finished_job_and_its_saved_report_open_whole(world, tmp_path):
    job_id = restore("finished", home := tmp_path / "home")
    saved = {file: file.read_bytes() for file in home.glob("reports/*/*")}
    async with connect("scoutkit-research", env=world.env("tavily", SCOUTKIT_HOME=home)) as client:
        [job] = (await call_json(client, "get_result"))["jobs"]
        assert (job["job_id"], job["subject"], job["status"]) == (job_id, "Lindholm ferry", "done")
        assert await call_text(client, "get_result", job_id=job_id) == (home / "result.md").read_text("utf-8")
        [content] = (await client.read_resource(f"scoutkit://reports/{job_id}")).contents
        assert "Marta Eklund" in content.text
        await call_text(client, "research", topic="Lindholm ferry", save=True)
    assert len(saved) == 4 and saved == {file: file.read_bytes() for file in saved}


@pytest.mark.parametrize("name", ["killed-while-gathering", "killed-after-writing"])
async def test_a_half_run_job_finishes(tmp_path, name):
    job_id = restore(name, home := tmp_path / "home")
    shutil.rmtree(home / "cache", ignore_errors=True)
    with world_at_fixed_addresses() as (_, env):
        async with connect("scoutkit-research", env=env | {"SCOUTKIT_HOME": home}) as client:
            report = await finish(client, {"job_id": job_id})
    assert [source["url"] for source in report["sources"]] == [f"http://{SITE}/page/{n}" for n in (1, 3, 2, 0)]
    assert report["checks"]["supported"] == 4 and not report.get("incomplete")


async def test_the_cache_still_answers(tmp_path):
    """A search is cached for its day, so the stored job, which began on that day, is run again without its steps."""
    job_id = restore("killed-while-gathering", home := tmp_path / "home")
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db, db:
        db.execute("DELETE FROM steps")
    with world_at_fixed_addresses() as (world, env):
        env |= {"SCOUTKIT_HOME": home, "SCOUTKIT_CACHE_TTL_S": 3e9}
        async with connect("scoutkit-research", env=env) as client:
            report = await finish(client, {"job_id": job_id})
    assert len(report["sources"]) == 4
    assert (world.tavily.requests, world.library.pages_served) == ([], [])
