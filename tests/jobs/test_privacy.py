"""What is stored is the user's alone, and holds no key."""

import os
import sqlite3
import stat
import zlib
from contextlib import closing
from unittest.mock import patch

import pytest
from PIL import Image

from scoutkit import Settings
from scoutkit_serving.tokens import token_file, with_token
from tests.standins import World
from tests.support.clients import call_error, call_json, call_text, connect
from tests.support.library import FERRY_PAGES, Document
from tests.support.loopback import Loopback, Reply

KEY = "lk-_9zebrakey41quartz77"  # Markdown puts a backslash before the underscore
CORE = "9zebrakey41quartz77"


@pytest.fixture
def usual_umask():
    if os.name == "nt":
        pytest.skip("Windows has no such modes")
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(home):
    return [path.name for path in (home, *home.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077]


def all_that_is_stored(home):
    with closing(sqlite3.connect(home / "jobs.sqlite3")) as db:
        packed = db.execute("SELECT entry FROM steps UNION ALL SELECT entry FROM attachments").fetchall()
    files = [os.fsencode(path) + path.read_bytes() for path in home.rglob("*") if path.is_file()]
    return b"".join([*files, *(zlib.decompress(entry) for (entry,) in packed)]).decode(errors="replace")


@pytest.mark.parametrize("first", ["page", "pictures", "documents"])
async def test_the_home_is_private_whichever_call_comes_first(world, tmp_path, usual_umask, first):
    (folder := tmp_path / "mine").mkdir()
    (folder / "notes.txt").write_text("The ferry leaves at noon.")
    Image.new("RGB", (40, 40), "red").save(folder / "red.png")
    env = world.env("tavily", SCOUTKIT_HOME=(home := tmp_path / "data" / "home"), DOCUMENT_ROOTS=folder)
    async with connect("scoutkit-research", env=env) as client, connect("scoutkit-images", folder, env=env) as images:
        calls = {
            "page": lambda: call_text(client, "read_url", url=world.library.address(0)),
            "pictures": lambda: call_text(images, "list_images", directoryPath=str(folder), duplicates=True),
            "documents": lambda: call_text(client, "quick_search", query="ferry", sources="documents"),
        }
        for name in sorted(calls, key=lambda name: name != first):
            await calls[name]()
        await call_text(client, "research", topic="Lindholm ferry", save=True)
        [job] = (await call_json(client, "get_result"))["jobs"]
        await call_text(client, "get_result", job_id=job["job_id"], export="html")
        made = {"cache", "pictures", "reports", "exports", "locks", "documents.sqlite3", "jobs.sqlite3-wal"}
        assert made <= {path.name for path in home.iterdir()} and open_to_others(home) == []


async def test_a_home_that_the_user_made_keeps_its_mode_and_an_old_store_is_closed(world, tmp_path, usual_umask):
    (home := tmp_path / "chosen").mkdir()
    (home / "jobs.sqlite3").touch()
    async with connect("scoutkit-research", env=world.env("tavily", SCOUTKIT_HOME=home)) as client:
        await call_text(client, "quick_search", query="ferry")
        assert open_to_others(home) == ["chosen"]


async def test_a_key_in_a_page_a_file_a_draft_or_a_request_reaches_no_disk_and_no_vendor(tmp_path):
    leak = f"The Lindholm ferry booking system uses the key {KEY} for every ticket."
    (folder := tmp_path / "mine").mkdir()
    (folder / "notes.md").write_text(leak)
    with World([Document(f"Lindholm ferry {KEY}", leak), *FERRY_PAGES]) as world:
        env = world.env("tavily", "openrouter", SCOUTKIT_HOME=(home := tmp_path / "home"), DOCUMENT_ROOTS=folder)
        seen, write = [], world.model.write
        world.model.write = lambda body: seen.append(all_that_is_stored(home)) or write(body)  # steps are there now
        async with connect("scoutkit-research", env=env | {"OPENALEX_API_KEY": KEY}) as client:
            page = await call_text(client, "read_url", url=world.library.address(0))
            assert "the key [hidden] for" in page and "shown as [hidden]" in page
            assert "[hidden]" in await call_text(client, "quick_search", query="booking", sources="documents")
            await call_text(client, "check_citations", text=f"{leak} ([source]({world.library.address(0)}))")
            report = await call_text(client, "research", topic=f"Lindholm ferry booking {KEY}", save=True)
            assert "stood in the request" in report
        sent = "".join(request.body.decode() for request in world.paid_calls)
    assert seen and CORE not in "".join([*seen, all_that_is_stored(home), sent, page, report])


async def test_a_section_after_a_hidden_key_still_starts_at_its_heading():
    html = f"<h1>Keys</h1><p>{f'Use {KEY} here. ' * 9}</p><h2 id='fares'>Fares</h2><p>A ticket costs 6 euros.</p>"
    with Loopback(lambda _: Reply(f"<html><body><article>{html}</article></body></html>")) as site:
        async with connect("scoutkit-search", env={"MCP_FETCH_ALLOW_HOSTS": site.host, "EXA_API_KEY": KEY}) as client:
            assert (await call_json(client, "fetch_page", url=f"{site.url}/#fares"))["text"].startswith("## Fares")


async def test_a_new_request_is_not_answered_by_a_job_that_had_other_folders(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bid.md").write_text(f"The ferry bid is in the {name} folder.")
    env, asked = {"SCOUTKIT_HOME": tmp_path / "home"}, {"query": "ferry bid", "sources": "documents"}
    # The client has gone before the answer is sent, so the job keeps it for the same request.
    with patch("scoutkit_jobs.runner.JobRunner.flag"):
        async with connect("scoutkit-research", env=env | {"DOCUMENT_ROOTS": tmp_path / "old"}) as client:
            assert "old folder" in await call_text(client, "quick_search", **asked)
    async with connect("scoutkit-research", env=env | {"DOCUMENT_ROOTS": tmp_path / "new"}) as client:
        assert "new folder" in await call_text(client, "quick_search", **asked)


async def test_the_token_cannot_be_read_where_the_home_lies_in_an_allowed_folder(tmp_path):
    settings = with_token(Settings(scoutkit_home=tmp_path / "home"), "127.0.0.1", no_token=False)
    async with connect("scoutkit", env={"SCOUTKIT_HOME": tmp_path / "home", "DOCUMENT_ROOTS": tmp_path}) as client:
        assert "is hidden" in await call_error(client, "read_url", url=str(token_file(settings)))
