import shutil
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from tests.released.stored import HOMES, SITE, lay_out_files, point_indexes_at, restore, world_at_fixed_addresses
from tests.released.surface import KINDS, surface
from tests.support.clients import call_json, call_text, connect
from tests.support.crashes import finish


def stored_homes(ending):
    return sorted(home.name for home in HOMES.glob(f"*-{ending}"))


@pytest.mark.parametrize("kind", KINDS)
async def test_nothing_that_was_released_has_gone(kind, tmp_path):
    released = (HOMES.parent / "surface" / f"{kind}.txt").read_text("utf-8").splitlines()
    assert released and sorted(set(released) - await surface(kind, tmp_path)) == []


@pytest.mark.parametrize("name", stored_homes("finished"))
async def test_a_finished_job_and_its_saved_report_open_whole(world, tmp_path, name):
    job_id = restore(name, home := tmp_path / "home")
    saved = {file: file.read_bytes() for file in home.glob("reports/*/*")}
    async with connect("scoutkit-research", env=world.env("tavily", SCOUTKIT_HOME=home)) as client:
        [job] = (await call_json(client, "get_result"))["jobs"]
        assert (job["job_id"], job["subject"], job["status"]) == (job_id, "Lindholm ferry", "done")
        assert await call_text(client, "get_result", job_id=job_id) == (home / "result.md").read_text("utf-8")
        [content] = (await client.read_resource(f"scoutkit://reports/{job_id}")).contents
        assert "Marta Eklund" in content.text
        await call_text(client, "research", topic="Lindholm ferry", save=True)
    assert len(saved) == 4 and saved == {file: file.read_bytes() for file in saved}


@pytest.mark.parametrize("name", stored_homes("killed-*"))
async def test_a_half_run_job_finishes(tmp_path, name):
    job_id = restore(name, home := tmp_path / "home")
    shutil.rmtree(home / "cache", ignore_errors=True)
    with world_at_fixed_addresses() as (_, env):
        async with connect("scoutkit-research", env=env | {"SCOUTKIT_HOME": home}) as client:
            report = await finish(client, {"job_id": job_id})
    assert [source["url"] for source in report["sources"]] == [f"http://{SITE}/page/{n}" for n in (1, 3, 2, 0)]
    assert report["checks"]["matched"] == 4 and not report.get("incomplete")


@pytest.mark.parametrize("name", stored_homes("killed-while-gathering"))
async def test_the_cache_still_answers(tmp_path, name):
    """A search is cached for its day, so the stored job, which began on that day, is run again without its steps."""
    job_id = restore(name, home := tmp_path / "home")
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db, db:
        db.execute("DELETE FROM steps")
    with world_at_fixed_addresses() as (world, env):
        env |= {"SCOUTKIT_HOME": home, "SCOUTKIT_CACHE_TTL_S": 3e9}
        async with connect("scoutkit-research", env=env) as client:
            report = await finish(client, {"job_id": job_id})
    assert len(report["sources"]) == 4
    assert (world.tavily.requests, world.library.pages_served) == ([], [])


async def test_a_stored_report_is_exported_checked_against_and_followed_up(world, tmp_path):
    job_id = restore("4c51c35-finished", home := tmp_path / "home")
    async with connect("scoutkit-research", env=world.env("tavily", SCOUTKIT_HOME=home)) as client:
        await call_text(client, "get_result", job_id=job_id, export="markdown")
        claim = "The Lindholm ferry was founded in 1887 by Marta Eklund [1]."
        assert (await call_json(client, "check_citations", text=claim, job_id=job_id))["counts"]["matched"] == 1
        assert f"{SITE}/page/1" in await call_text(client, "research", topic="Who founded the ferry?", follow_up=job_id)
    [export] = home.glob("exports/*/*")
    assert "Marta Eklund" in export.read_text("utf-8")


async def test_the_picture_index_answers_without_being_built_again(tmp_path):
    """The index of documents is migrated, which tests/research/test_document_search.py tries."""
    restore("4c51c35-finished", home := tmp_path / "home")
    point_indexes_at(files := lay_out_files(tmp_path / "files"), home)
    env = {"SCOUTKIT_HOME": home}
    with patch("scoutkit_images.index.copies.fingerprint", side_effect=AssertionError):
        async with connect("scoutkit-images", files, env=env) as client:
            assert (await call_text(client, "list_images", directoryPath=".", duplicates=True)).count("\tgroup 1") == 2
