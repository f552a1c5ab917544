"""A client that dies or cancels, and a disk that fills, as a client sees them."""

import asyncio
import subprocess
from contextlib import suppress

import psutil
import pytest
from mcp import Client

from scoutkit_research_server.server import build_server
from scoutkit_tools.services import Services
from tests.jobs.test_runner import eventually
from tests.serving.test_stdio import HELLO, lines, request
from tests.support.clients import call_json, call_text, clean_environment, connect, installed, spawn
from tests.support.crashes import hold_the_model
from tests.support.processes import running, serving, wait_until

WHOLE_RESEARCH = 8  # paid calls


def env_of(world, home, **more):
    return world.env("tavily", "openrouter", SCOUTKIT_HOME=home, SCOUTKIT_CACHE_TTL_S=0, **more)


async def cancel_research(client, asked):
    asking = asyncio.ensure_future(call_text(client, "research", topic="Lindholm ferry"))
    await asyncio.to_thread(asked.wait, 30)
    asking.cancel()
    with suppress(asyncio.CancelledError):
        await asking


@pytest.mark.parametrize("meta", [{}, {"_meta": {"progressToken": 1}}], ids=["silent", "with progress"])
async def test_a_result_written_to_a_dead_client_is_kept_for_the_same_request(world, tmp_path, meta):
    asked, go_on = hold_the_model(world)
    env = env_of(world, tmp_path / "home")
    call = request(2, "tools/call", name="research", arguments={"topic": "Lindholm ferry"}, **meta)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": clean_environment(tmp_path, env)}
    with running([installed("scoutkit-research")], tmp_path / "log", cwd=tmp_path, **pipes) as server:
        server.stdin.write(lines(request(1, "initialize", **HELLO), call).encode())
        server.stdin.flush()
        assert asked.wait(30)
        server.stdin.close(), server.stdout.close()
        server.stdin = server.stdout = None
        go_on.set()
        assert server.wait(30) == 0
    async with spawn("scoutkit-research", env=env) as client:
        assert "4 supported" in await call_text(client, "research", topic="Lindholm ferry")
        assert len(world.paid_calls) == WHOLE_RESEARCH
        await call_text(client, "research", topic="Lindholm ferry")
        assert len(world.paid_calls) == 2 * WHOLE_RESEARCH


async def test_a_job_that_ended_on_a_full_disk_is_joined_and_stored_later(world, tmp_path):
    resource = pytest.importorskip("resource")
    env, write = env_of(world, tmp_path, SCOUTKIT_WAIT_S=0.2), world.model.write
    asked, go_on = hold_the_model(world)
    before = set(psutil.Process().children())
    async with spawn("scoutkit-research", env=env) as client:
        [server] = set(psutil.Process().children()) - before
        world.model.write = lambda body: server.rlimit(resource.RLIMIT_FSIZE, (1, -1)) or write(body)
        job_id = (await call_json(client, "research", topic="Lindholm ferry", save=True))["job_id"]
        go_on.set()
        while (await call_json(client, "get_result"))["jobs"][0]["status"] != "done":
            await asyncio.sleep(0.05)
        report = await call_text(client, "research", topic="Lindholm ferry", save=True)
        assert "4 supported" in report and "could not be saved" in report
        assert asked.is_set() and len(world.paid_calls) == WHOLE_RESEARCH
        assert list(tmp_path.glob("reports/*")) == []
        server.rlimit(resource.RLIMIT_FSIZE, (-1, -1))
    async with connect("scoutkit-research", env=env) as client:
        assert "4 supported" in await call_text(client, "get_result", job_id=job_id)
        assert "path" in await call_json(client, "get_result", job_id=job_id, export="markdown")
    assert len(world.paid_calls) == WHOLE_RESEARCH


async def test_a_cancelled_call_pauses_its_job_and_the_same_request_pays_nothing_twice(
    world, tmp_path, settings_for, monkeypatch
):
    monkeypatch.setattr("scoutkit_jobs.pausing.GRACE_S", 0)
    asked, go_on = hold_the_model(world)
    services = Services(settings_for(env_of(world, tmp_path)))
    async with Client(build_server(services.settings, services)._mcp_server) as client:
        await cancel_research(client, asked)
        [(execution, _)] = services.jobs._running.values()
        await eventually(lambda: execution.gate.is_shut)
        paid = len(world.paid_calls)
        go_on.set()
        await eventually(lambda: not services.jobs._running)
        await services.jobs.resume_interrupted()
        [job] = (await call_json(client, "get_result"))["jobs"]
        assert "Paused" in job["warning"] and len(world.paid_calls) == paid < WHOLE_RESEARCH
        assert "4 supported" in await call_text(client, "research", topic="Lindholm ferry")
    assert len(world.paid_calls) == WHOLE_RESEARCH


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_http_client_that_dies_is_not_taken_to_have_its_result(world, tmp_path, mode):
    asked, go_on = hold_the_model(world)
    with serving(tmp_path, env=env_of(world, tmp_path)) as server:
        async with Client(f"{server.url}/research/mcp", mode=mode) as client:
            await cancel_research(client, asked)
        wait_until(lambda: '"cancelled"' in server.log.read_text(), "the call's end", 20)
        go_on.set()
        wait_until(lambda: '"job_id"' in server.log.read_text(), "the job's end")
        async with Client(f"{server.url}/research/mcp") as client:
            assert "4 supported" in await call_text(client, "research", topic="Lindholm ferry")
    assert len(world.paid_calls) == WHOLE_RESEARCH
