import asyncio
import signal

import pytest

from tests.support.clients import call_json, connect, spawn
from tests.support.crashes import cluster_under_fire, finish, kill_at_model_call, research_to_the_end, worker
from tests.support.outside import needs_module
from tests.support.processes import Redis


@pytest.mark.parametrize("number", [2, 6], ids=["after searching", "after writing"])
async def test_a_killed_server_finishes_its_job_and_pays_nothing_twice(world, tmp_path, number):
    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=tmp_path, SCOUTKIT_CACHE_TTL_S=0)
    await kill_at_model_call(world, env, "Lindholm ferry", number)
    *answered, _ = (request.body for request in sorted(world.paid_calls, key=lambda request: request.arrived))
    assert len(answered) == 2 + number - 1
    async with connect("scoutkit-research", env=env) as client:
        report = await research_to_the_end(client, "Lindholm ferry")
    assert sorted(request.body for request in world.paid_calls if request.body in answered) == sorted(answered)
    assert [source["url"] for source in report["sources"]] == [world.library.address(n) for n in (1, 3, 2, 0)]
    assert (report["usage"]["searches"], report["usage"]["cost_usd"]) == (2, 0.006)


async def test_two_servers_on_one_home_never_run_one_job_twice(world, tmp_path):
    world.set_latency(0.1)
    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=tmp_path, SCOUTKIT_CACHE_TTL_S=0)
    async with spawn("scoutkit-research", env=env) as one, spawn("scoutkit-research", env=env) as other:
        reports = await asyncio.gather(
            *(call_json(c, "research", topic="Lindholm ferry", format="json") for c in (one, other))
        )
    assert reports[0] == reports[1]
    assert len(world.paid_calls) == 8


@pytest.mark.outside
async def test_no_job_is_lost_to_a_killed_worker_and_a_restarted_redis(world, tmp_path):
    needs_module("docket", "redis")
    world.set_latency(0.2)
    reports = await cluster_under_fire(world, tmp_path, jobs=12, concurrency=3)
    assert [report["checks"]["supported"] for report in reports] == [4] * 12


@pytest.mark.outside
async def test_sigterm_lets_a_worker_finish_its_job(world, tmp_path):
    needs_module("docket", "redis")
    world.set_latency(0.2)
    with Redis(tmp_path) as redis:
        env = world.env("tavily", "openrouter", SCOUTKIT_REDIS_URL=redis.url, SCOUTKIT_WAIT_S=0.1)
        with worker(tmp_path, env, 1) as process:
            async with spawn("scoutkit-research", env=env) as client:
                state = await call_json(client, "research", topic="Lindholm ferry", format="json")
                while state["status"] == "queued":
                    state = await call_json(client, "get_result", job_id=state["job_id"])
                process.send_signal(signal.SIGTERM)
                assert await asyncio.to_thread(process.wait, 60) == 0
                assert (await finish(client, state))["checks"]["supported"] == 4
