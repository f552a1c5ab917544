"""One behaviour, on both stores."""

import asyncio
import gc
import sqlite3
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, aclosing, closing, suppress
from datetime import datetime, timedelta

import pytest

from scoutkit import InputError, ScoutkitError, UpstreamError
from scoutkit.run import Run, digest
from scoutkit_jobs import JobRunner
from scoutkit_jobs.request import setup_of
from scoutkit_jobs.store import StoreError
from tests.support.outside import needs_module
from tests.support.processes import Redis


class Workshop:
    """Makes runners on one store, as separate processes would have. A job pays for two steps with a gate between."""

    def __init__(self, settings_for, env, stack):
        self.paid = Counter()
        self.gate = asyncio.Event()
        self.at_gate = 0
        self._settings_for, self._env, self._stack = settings_for, env, stack
        self.has_workers = bool(env)

    async def runner(self, *, worker=False, **env):
        runner = JobRunner(self._settings_for(self._env | env), self._perform)
        await self._stack.enter_async_context(aclosing(runner))
        if worker and self.has_workers:
            self._stack.push_async_callback(self._stop, asyncio.create_task(runner.work(2)))
        return runner

    async def _stop(self, working):
        self.gate.set()
        working.cancel()
        with suppress(asyncio.CancelledError):
            await working

    async def _perform(self, job, run):
        async def pay(step):
            self.paid[job.arguments["topic"]] += 1
            step.spend.searches += 1
            return {"receipt": self.paid[job.arguments["topic"]]}

        first = await run.recorded_step("step", pay)
        run.show_findings("so far")
        run.progress("halfway")
        self.at_gate += 1
        try:
            await self.gate.wait()
        finally:
            self.at_gate -= 1
        if job.arguments["topic"] == "doomed":
            raise UpstreamError("It went wrong.")
        return {
            "receipts": [first["receipt"], (await run.recorded_step("step", pay))["receipt"]],
            "searches": run.spend.searches,
        }


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.outside)])
async def shop(request, settings_for, tmp_path):
    with ExitStack() as programs:
        env = {}
        if request.param == "redis":
            needs_module("docket", "redis")
            env = {"SCOUTKIT_REDIS_URL": programs.enter_context(Redis(tmp_path)).url}
        async with AsyncExitStack() as stack:
            yield Workshop(settings_for, env, stack)


async def wait(runner, job, until=lambda: False):
    deadline = time.monotonic() + 30

    async def ignore(*_):
        pass

    return await runner.wait(job.id, lambda: not until() and time.monotonic() < deadline, ignore)


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.02)


async def test_another_process_follows_a_job_and_gets_its_result(shop):
    here, there = await shop.runner(worker=True), await shop.runner()
    job = await here.submit("research", {"topic": "tides"})
    told = []

    async def tell(number, message):
        told.append((number, message))

    running = await there.wait(job.id, lambda: not told, tell)
    assert (running.state, running.findings, told) == ("running", "so far", [(1, "halfway")])
    shop.gate.set()
    assert (await wait(there, job)).result == {"receipts": [1, 2], "searches": 2}
    assert [each.id for each in await there.recent(5)] == [job.id]


async def test_the_same_request_joins_until_its_result_is_handed_over(shop):
    here, there = await shop.runner(worker=True), await shop.runner()
    jobs = await asyncio.gather(*(runner.submit("research", {"topic": "tides"}) for runner in (here, there) * 3))
    shop.gate.set()
    done = await wait(there, jobs[0])
    assert {job.id for job in jobs} == {(await here.submit("research", {"topic": "tides"})).id}
    assert shop.paid == {"tides": 2}
    await there.flag(done, "delivered")
    assert (await here.submit("research", {"topic": "tides"})).id != done.id


async def test_a_stopped_process_leaves_a_job_that_goes_on_without_paying_again(shop):
    first = await shop.runner()
    job = await first.submit("search", {"topic": "tides"}, "quick")
    await eventually(lambda: shop.at_gate)
    await first.aclose()
    shop.gate.set()
    with pytest.raises(ScoutkitError, match="began with other providers"):
        await wait(await shop.runner(MIMO_API_KEY="sk-other"), job)
    assert (await wait(await shop.runner(), job)).result == {"receipts": [1, 2], "searches": 2}


async def test_cancelling_from_another_process_stops_the_work(shop):
    here, there = await shop.runner(worker=True), await shop.runner()
    job = await here.submit("research", {"topic": "tides"})
    await eventually(lambda: shop.at_gate)
    assert (await there.cancel(job.id)).state == "cancelled"
    await eventually(lambda: not shop.at_gate)
    assert ((await wait(here, job)).state, shop.paid) == ("cancelled", {"tides": 1})


async def test_a_failure_is_kept_and_asking_again_tries_again(shop):
    runner = await shop.runner(worker=True)
    shop.gate.set()
    failed = await wait(runner, await runner.submit("research", {"topic": "doomed"}))
    assert (failed.state, failed.error) == ("failed", {"message": "It went wrong.", "kind": "upstream"})
    assert (await runner.submit("research", {"topic": "doomed"})).id != failed.id


async def test_a_full_queue_refuses_long_jobs_but_not_quick_ones(shop):
    runner = await shop.runner(worker=True, SCOUTKIT_MAX_QUEUE=3, SCOUTKIT_MAX_JOBS=2)
    jobs = [await runner.submit("research", {"topic": topic}) for topic in "abc"]
    with pytest.raises(ScoutkitError, match=r"queue is full.*SCOUTKIT_MAX_QUEUE"):
        await runner.submit("research", {"topic": "d"})
    await eventually(lambda: shop.at_gate == 2)
    await runner.submit("search", {"topic": "quick"}, "quick")
    await eventually(lambda: shop.at_gate == 3)
    assert set(shop.paid) == {"a", "b", "quick"}
    await runner.cancel(jobs[2].id)
    await runner.submit("research", {"topic": "d"})
    assert len(await runner.recent(10)) == 4


@pytest.mark.parametrize("job_id", ["0123456789abcdef", "../../etc", "x" * 500])
async def test_an_unknown_job_is_said_so(shop, job_id):
    with pytest.raises(InputError, match="There is no job"):
        await (await shop.runner()).get(job_id)


async def test_a_queue_without_workers_says_so(shop):
    runner = await shop.runner()
    job = await wait(runner, await runner.submit("research", {"topic": "tides"}), until=lambda: True)
    assert ("scoutkit worker" in job.warning) == shop.has_workers


async def test_a_job_whose_last_worker_died_says_so_and_a_quick_one_does_not(shop):
    runner, draining = await shop.runner(), await shop.runner()
    job = await runner.submit("research", {"topic": "tides"})
    job.state = "running"
    await draining._store.save_and_renew(job, changed=True)
    assert not (await wait(runner, job, until=lambda: True)).warning
    await draining._store.release(job.id)
    assert ("scoutkit worker" in (await wait(runner, job, until=lambda: True)).warning) == shop.has_workers
    quick = await runner.submit("search", {"topic": "tides"}, "quick")
    assert not (await wait(runner, quick, until=lambda: True)).warning


async def test_a_claim_that_fails_after_its_caller_left_logs_no_traceback(shop, monkeypatch, caplog):
    claiming = []

    async def claim(_):
        claiming.append(asyncio.current_task())
        asking.cancel()
        await asyncio.sleep(0.05)
        raise StoreError("Gone.")

    runner = await shop.runner()
    monkeypatch.setattr(runner._store, "claim", claim)
    asking = asyncio.create_task(runner.submit("search", {"topic": "tides"}, "quick"))
    with suppress(asyncio.CancelledError):
        await asking
    await asyncio.wait(claiming)
    claiming.clear()
    await asyncio.sleep(0)
    gc.collect()
    assert "never retrieved" not in caplog.text


async def test_outlines_page_through_every_job_and_a_deleted_one_is_gone(shop, monkeypatch):
    monkeypatch.setattr("scoutkit_jobs.listing._OUTLINES_AT_ONCE", 2)
    runner = await shop.runner(worker=True)
    shop.gate.set()
    jobs = [await wait(runner, await runner.submit("research", {"topic": topic})) for topic in "abcde"]
    await runner.delete(jobs[1].id)
    found = [(job.arguments["topic"], job.state, job.result) async for job in runner.outlines()]
    assert found == [(topic, "done", None) for topic in "edca"]
    with pytest.raises(InputError, match="There is no job"):
        await runner.get(jobs[1].id)


async def test_starting_anew_joins_a_running_twin_but_not_a_finished_one(shop):
    runner = await shop.runner(worker=True)
    job = await runner.submit("research", {"topic": "tides"})
    assert (await runner.submit("research", {"topic": "tides"}, anew=True)).id == job.id
    shop.gate.set()
    await wait(runner, job)
    assert (await runner.submit("research", {"topic": "tides"}, anew=True)).id != job.id


async def test_an_interrupted_job_is_known_and_resumes_only_with_its_own_settings(shop):
    first = await shop.runner()
    job = await first.submit("search", {"topic": "tides"}, "quick")
    await first.flag(job, "listed")
    await eventually(lambda: shop.at_gate)
    same, other = await shop.runner(), await shop.runner(MIMO_API_KEY="sk-other")
    assert not await same.is_interrupted(await same.get(job.id))
    await first.aclose()
    await other.resume_interrupted()
    assert await same.is_interrupted(await same.get(job.id))
    await same.resume_interrupted()
    await eventually(lambda: shop.at_gate)
    before = time.time()
    await same.cancel(job.id)
    assert [(each.state, each.updated >= before) async for each in other.outlines()] == [("cancelled", True)]


@pytest.mark.parametrize("is_shown", [False, True])
async def test_an_abandoned_job_pauses_wherever_it_runs_unless_its_id_was_shown(shop, monkeypatch, is_shown):
    monkeypatch.setattr("scoutkit_jobs.pausing.GRACE_S", 0)
    if shop.has_workers:
        monkeypatch.setattr("scoutkit_jobs.workers._RESEND_AFTER_S", 0)
    here, there = await shop.runner(worker=True), await shop.runner()
    job = await here.submit("research", {"topic": "tides"})
    await eventually(lambda: shop.at_gate)
    if is_shown:
        await here.flag(job, "listed")
    there.abandon(job.id)
    await eventually(lambda: not there._pauses._timers if is_shown else not shop.at_gate)
    await there.aclose()
    assert ["Paused" in each.warning for each in await here.recent(5)] == [not is_shown]
    shop.gate.set()
    assert (await wait(here, job)).result == {"receipts": [1, 2], "searches": 2}


async def test_a_damaged_record_costs_only_its_own_job(shop, tmp_path):
    runner = await shop.runner(worker=True)
    shop.gate.set()
    jobs = [await wait(runner, await runner.submit("research", {"topic": topic})) for topic in "abcde\ud800"]
    damage = [("work", b'{"resu'), ("request", b"[]"), ("work", b'{"progress": 3}'), ("request", b"\xff\xfe")]
    for job, (name, value) in zip(jobs, damage, strict=False):
        if shop.has_workers:
            await runner._store._redis.hset(f"scoutkit:1:job:{job.id}", name, value)
        else:
            with closing(sqlite3.connect(tmp_path / "home" / "jobs.sqlite3")) as db, db:
                db.execute(f"UPDATE jobs SET {name} = CAST(? AS TEXT) WHERE id = ?", (value, job.id))
    states = {job.id: job.state for job in await runner.recent(10)}
    assert [states[job.id] for job in jobs] == ["failed"] * 4 + ["done"] * 2
    assert len([job async for job in runner.outlines()]) == 6
    for job in jobs[:4]:
        assert f"job {job.id} is damaged" in (await runner.get(job.id)).error["message"]
        again = await wait(runner, await runner.submit("research", job.arguments))
        assert (again.state, again.warning) == ("done", "")


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"DEEPSEEK_MODEL": "deepseek-other"}, False),
        ({"MIMO_MODEL": "mimo-other"}, False),
        ({"LLM_FAST_MODEL": "small"}, False),
        ({"DEEPSEEK_MODEL": "deepseek-chat", "DEEPSEEK_API_KEY": "sk-renewed"}, True),
    ],
)
def test_another_model_is_another_set_up_and_the_defaults_are_the_released_one(settings_for, change, is_same):
    env = {"DEEPSEEK_API_KEY": "sk-one", "MIMO_API_KEY": "sk-two"}
    released = digest([["deepseek_api_key", "mimo_api_key"], "auto", ""])
    assert setup_of(settings_for(env)) == released
    assert (setup_of(settings_for(env | change)) == released) == is_same


def test_a_clock_that_was_set_back_gives_no_negative_duration():
    assert 0 <= Run(started=datetime.now().astimezone() + timedelta(hours=1)).elapsed_s < 3600
    assert Run(started=datetime.now().astimezone() - timedelta(hours=1)).elapsed_s >= 3600
