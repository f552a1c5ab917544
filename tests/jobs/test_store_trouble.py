import asyncio
import json
import os
import signal
import socket
import sqlite3
import time
from contextlib import aclosing, closing, suppress
from unittest.mock import patch

import pytest

from scoutkit.redis_cache import RedisCache
from scoutkit_jobs.redis_store import RedisStore
from scoutkit_jobs.store import StoreError
from tests.jobs.test_stored_format import FORMAT_1
from tests.support.clients import call_error, call_json, call_text, connect, spawn
from tests.support.crashes import finish, hold_the_model
from tests.support.loopback import free_port
from tests.support.outside import needs_module
from tests.support.processes import Redis, run_command


def database(home):
    home.mkdir(exist_ok=True)
    return closing(sqlite3.connect(home / "jobs.sqlite3", isolation_level=None))


def damage(home):
    home.mkdir()
    (home / "jobs.sqlite3").write_bytes(b"not a database, " * 500)


def make_newer(home):
    with database(home) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 2")


@pytest.mark.parametrize(("spoil", "message"), [(damage, "is damaged"), (make_newer, "newer Scoutkit")])
async def test_a_store_that_cannot_be_used_is_left_alone_and_the_answer_still_comes(world, tmp_path, spoil, message):
    spoil(home := tmp_path / "home")
    before = (home / "jobs.sqlite3").read_bytes()
    world.openrouter.latency_s = 0.2
    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=home, SCOUTKIT_WAIT_S=0.5)
    async with connect("scoutkit-research", env=env) as client:
        state = await call_json(client, "research", topic="Lindholm ferry", format="json")
        assert message in state["warning"]
        assert (await call_json(client, "get_result"))["jobs"][0]["job_id"] == state["job_id"]
        while "job_id" in state:
            state = await call_json(client, "get_result", job_id=state["job_id"])
    assert state["checks"]["supported"] == 4 and message in state["warnings"][-1]
    assert (home / "jobs.sqlite3").read_bytes() == before


async def test_a_home_that_cannot_be_written_is_named(world, tmp_path):
    (tmp_path / "file").touch()
    async with connect(
        "scoutkit-search", env=world.env("deepseek", SCOUTKIT_HOME=tmp_path / "file" / "home")
    ) as client:
        answer = await call_json(client, "web_search", query="ferry")
    assert answer["sources"] and "SCOUTKIT_HOME" in answer["warnings"][0]


async def test_a_disk_that_fills_during_a_job_loses_nothing(world, tmp_path):
    resource = pytest.importorskip("resource")
    import psutil

    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=tmp_path, SCOUTKIT_CACHE_TTL_S=0)
    async with spawn("scoutkit-research", env=env) as client:
        [server] = [child for child in psutil.Process().children() if "scoutkit-research" in " ".join(child.cmdline())]
        plan = world.model.write

        def fill_the_disk(body):
            server.rlimit(resource.RLIMIT_FSIZE, (1, 1))
            return plan(body)

        world.model.write = fill_the_disk
        report = await call_text(client, "research", topic="Lindholm ferry")
    assert "4 supported" in report and "Free some space" in report


async def test_a_redis_that_is_away_does_not_stop_an_answer(world, monkeypatch):
    needs_module("docket", "redis")
    monkeypatch.setattr("scoutkit_jobs.redis_store._PATIENCE_S", 0)
    env = world.env("deepseek", SCOUTKIT_REDIS_URL=f"redis://127.0.0.1:{free_port()}")
    async with connect("scoutkit-search", env=env) as client:
        answer = await call_json(client, "web_search", query="ferry")
    assert answer["sources"] and "SCOUTKIT_REDIS_URL" in answer["warnings"][0]


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs SIGSTOP")
@pytest.mark.outside
async def test_a_redis_that_hangs_is_waited_for_once_and_used_again_when_it_is_back(
    settings_for, tmp_path, monkeypatch
):
    needs_module("docket", "redis")
    monkeypatch.setattr("scoutkit_jobs.redis_store._PATIENCE_S", 1)
    with Redis(tmp_path) as redis:
        async with aclosing(RedisStore(settings_for({"SCOUTKIT_REDIS_URL": redis.url}))) as store:
            redis._process.send_signal(signal.SIGSTOP)
            with patch.object(store._redis, "register_script", wraps=store._redis.register_script) as tries:
                for _ in range(10):
                    with pytest.raises(StoreError, match="no reply"):
                        await store.recent(1)
            assert tries.call_count == 1
            redis._process.send_signal(signal.SIGCONT)
            recent = None
            while recent is None:
                with suppress(StoreError):
                    recent = await store.recent(1)
                await asyncio.sleep(0.05)
            assert recent == []


async def test_a_cache_that_does_not_reply_is_a_miss(settings_for, caplog):
    needs_module("redis", "redis")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = settings_for({"SCOUTKIT_REDIS_URL": f"redis://127.0.0.1:{silent.getsockname()[1]}"})
        async with aclosing(RedisCache(settings)) as cache:
            assert [await cache.get("ferry") for _ in range(3)] == [None] * 3
    assert caplog.text.count("failed (no reply)") == 1


def test_a_worker_that_cannot_start_does_not_say_that_it_works(tmp_path):
    finished = run_command("scoutkit", "worker", folder=tmp_path)
    assert finished.returncode == 2 and "SCOUTKIT_REDIS_URL" in finished.stderr and "working" not in finished.stderr


async def test_old_jobs_are_pruned_and_saved_reports_are_not(world, tmp_path):
    env = world.env("tavily", SCOUTKIT_HOME=tmp_path)
    async with connect("scoutkit-research", env=env) as client:
        for topic in ("ferry fares", "ferry history"):
            await call_text(client, "research", topic=topic, save=True)
        young, old = [job["job_id"] for job in (await call_json(client, "get_result"))["jobs"]]
    with database(tmp_path) as db:
        db.executemany(
            "UPDATE jobs SET updated = ? WHERE id = ?",
            [(time.time() - days * 86_400, job) for days, job in ((29, young), (31, old))],
        )
    async with connect("scoutkit-research", env=env) as client:
        await call_text(client, "quick_search", query="ferry")
        assert "ferry history" in await call_text(client, "get_result", job_id=young)
        assert "kept for 30 days" in await call_error(client, "get_result", job_id=old)
    assert len(list(tmp_path.glob("reports/*/report.md"))) == 2


def move_the_file(home):
    (home / "jobs.sqlite3").rename(home.parent / "jobs.sqlite3")


def move_the_home(home):
    home.rename(home.parent / "old")


def put_another_in_its_place(home):
    with database(home.parent) as db:
        db.executescript(FORMAT_1)
    (home.parent / "jobs.sqlite3").replace(home / "jobs.sqlite3")


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be moved")
@pytest.mark.parametrize("change", [move_the_file, move_the_home, put_another_in_its_place])
async def test_a_store_that_is_moved_is_opened_anew_and_a_running_job_goes_along(world, tmp_path, change):
    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=(home := tmp_path / "home"), SCOUTKIT_CACHE_TTL_S=0)
    asked, go_on = hold_the_model(world)
    async with connect("scoutkit-research", env=env) as idle:
        await call_json(idle, "get_result")
        async with connect("scoutkit-research", env=env | {"SCOUTKIT_WAIT_S": 0}) as client:
            first = await call_json(client, "research", topic="Lindholm ferry", format="json")
            await asyncio.to_thread(asked.wait, 30)
            change(home)
            assert (await call_json(client, "research", topic="Lindholm ferry", format="json"))["job_id"] == first[
                "job_id"
            ]
            go_on.set()
            assert not (await finish(idle, first)).get("warnings")
        assert len(world.paid_calls) == 8
        await call_text(idle, "research", topic="ferry fares")
    async with connect("scoutkit-research", env=env) as client:
        subjects = [job["subject"] for job in (await call_json(client, "get_result"))["jobs"]]
    assert subjects == ["ferry fares", "Lindholm ferry", *["Tides"] * (change is put_another_in_its_place)]


async def test_a_locked_store_is_waited_for_once_and_is_said_to_be_locked(world, tmp_path, monkeypatch):
    statements, connect_to = [], sqlite3.connect

    def traced(*arguments, **options):
        (db := connect_to(*arguments, **options)).set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(sqlite3, "connect", traced)
    async with connect("scoutkit-research", env=world.env("tavily", SCOUTKIT_HOME=tmp_path)) as client:
        await call_text(client, "quick_search", query="ferry")
        with database(tmp_path) as db:
            db.execute("BEGIN EXCLUSIVE")
            answers = await asyncio.gather(*(call_text(client, "quick_search", query=f"ferry {n}") for n in range(6)))
            assert all("is locked by another program" in answer and "space" not in answer for answer in answers)
            assert {each for each in statements if "busy_timeout" in each} == {"PRAGMA busy_timeout = 0"}
        assert "Warning" not in await call_text(client, "quick_search", query="ferry fares")
    assert "PRAGMA busy_timeout = 1000" in statements
    with database(tmp_path) as db:
        assert db.execute("SELECT count(*) FROM jobs WHERE state = 'done' AND delivered").fetchone() == (8,)


async def test_a_damaged_page_of_one_long_row_leaves_the_list_whole(world, tmp_path):
    env = world.env("tavily", SCOUTKIT_HOME=tmp_path)
    async with connect("scoutkit-research", env=env) as client:
        for topic in ("ferry fares", "ferry history"):
            await call_text(client, "research", topic=topic)
    with database(tmp_path) as db:
        db.execute("UPDATE jobs SET work = ? WHERE rowid = 1", (json.dumps({"result": "~" * 50_000}),))
    raw = bytearray((tmp_path / "jobs.sqlite3").read_bytes())
    page = raw.index(b"~" * 4092) // 4096 * 4096
    raw[page : page + 4096] = b"\xff" * 4096
    (tmp_path / "jobs.sqlite3").write_bytes(raw)
    async with connect("scoutkit-research", env=env) as client:
        assert sorted(job["status"] for job in (await call_json(client, "get_result"))["jobs"]) == ["done", "failed"]
