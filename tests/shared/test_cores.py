import asyncio
import os
import sys
import time
from contextlib import aclosing

import psutil
import pytest

from scoutkit.children import run_child
from scoutkit.concurrency import compute
from scoutkit.cores.pool import Cores, offload
from scoutkit.errors import InputError, ScoutkitError
from scoutkit.limits import checked_text
from scoutkit.turns import Caller, Turns, caller
from tests.standins import World
from tests.support.clients import call_json, connect
from tests.support.library import FERRY_PAGES, Document

BULK = {"bulk": "x" * 100_000}
OWN_ID = "__import__('os').getpid()"


@pytest.fixture
async def cores():
    async with aclosing(Cores()) as cores:
        yield cores


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_only_the_heavy_work_of_a_long_job_leaves_the_process(cores):
    with cores.working_for(Caller()):
        assert await offload(eval, OWN_ID, dict(BULK)) == os.getpid()
    with cores.working_for(Caller(is_long=True)):
        assert await offload(eval, OWN_ID, {}) == os.getpid()
        assert await offload(eval, OWN_ID, dict(BULK)) != os.getpid()
    with cores.working_for(Caller(computed_s=2)):
        assert await offload(eval, OWN_ID, dict(BULK)) != os.getpid()


async def test_a_cancellation_ends_the_child_and_later_work_gets_a_new_one(cores, tmp_path):
    with cores.working_for(Caller(is_long=True)):
        first = await offload(eval, OWN_ID, dict(BULK))
        begun = tmp_path / "begun"
        spinning = asyncio.create_task(offload(exec, "path.touch()\nwhile True: pass", BULK | {"path": begun}))
        await until(begun.exists)
        spinning.cancel()
        await until(lambda: is_gone(first))
        assert await offload(eval, OWN_ID, dict(BULK)) not in (first, os.getpid())


async def test_errors_prints_and_crashes_of_a_child_cost_only_their_own_work(cores):
    with cores.working_for(Caller(is_long=True)):
        with pytest.raises(InputError, match="topic"):
            await offload(checked_text, "topic", BULK["bulk"])
        assert await offload(eval, "print(bulk, flush=True) or 7", dict(BULK)) == 7
        with pytest.raises(ScoutkitError, match="Try again"):
            await offload(eval, "__import__('os')._exit(1)", dict(BULK))
        idle = await offload(eval, OWN_ID, dict(BULK))
        psutil.Process(idle).kill()
        await until(lambda: is_gone(idle))
        assert await offload(eval, "len(bulk)", dict(BULK)) == 100_000


async def test_a_cancellation_ends_the_program_that_a_thread_waits_for(tmp_path):
    script = f"import os, time; open({str(tmp_path / 'id')!r}, 'w').write(str(os.getpid())); time.sleep(99)"
    waiting = asyncio.create_task(compute(run_child, [sys.executable, "-c", script], b"", 99))
    await until(lambda: (tmp_path / "id").exists() and (tmp_path / "id").read_text())
    waiting.cancel()
    await until(lambda: is_gone(int((tmp_path / "id").read_text())))


async def test_quick_calls_go_first_and_then_the_oldest_job():
    turns, order, now = Turns(1), [], time.monotonic()

    async def enter(name, own):
        caller.set(own)
        async with turns:
            order.append(name)

    callers = {"young": Caller(True, now), "old": Caller(True, now - 9), "slow": Caller(computed_s=2)}
    callers |= {"gone": Caller(), "a": Caller(), "b": None}
    async with turns:
        tasks = {name: asyncio.create_task(enter(name, own)) for name, own in callers.items()}
        await asyncio.sleep(0)
    tasks["gone"].cancel()  # It has just been let in.
    await asyncio.wait(tasks.values())
    assert order == ["a", "b", "slow", "old", "young"]
    assert not turns.is_full


async def test_a_report_is_the_same_wherever_it_was_computed(monkeypatch):
    filler = "\n".join(f"Sailing {n} of the winter timetable leaves from pier {n % 7}." for n in range(400))
    reports = []
    with World([Document(page.title, f"{page.text}\n{page.title}: {filler}") for page in FERRY_PAGES]) as world:
        for small_bytes in (0, 10**9):
            monkeypatch.setattr("scoutkit.cores.pool._SMALL_BYTES", small_bytes)
            async with connect("scoutkit-research", env=world.env("tavily", "openrouter")) as client:
                report = await call_json(client, "research", topic="Lindholm ferry", format="json")
            reports.append([report[key] for key in ("report", "sources", "checks", "flagged")])
    assert reports[0] == reports[1]
    assert reports[0][2]["matched"]
