"""Kills servers, workers and Redis in the middle of jobs. The tests run these small, the benchmarks at full size."""

import asyncio
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import count
from unittest.mock import patch

import psutil
import pytest
from mcp import Client, MCPError

from tests.support.clients import call_json, spawn
from tests.support.processes import Redis, serving, started

# A reply that left the stand-in this shortly before the kill may not have been read yet.
IN_FLIGHT_MARGIN_S = 0.25


async def finish(client, state):
    while "job_id" in state:
        state = await call_json(client, "get_result", job_id=state["job_id"])
    return state


async def research_to_the_end(client, topic, **more):
    return await finish(client, await call_json(client, "research", topic=topic, format="json", **more))


def hold_the_model(world):
    """The first event tells that the model was asked. It answers once the second is set."""
    asked, go_on, reply = threading.Event(), threading.Event(), world.model.reply

    def held(body):
        asked.set()
        go_on.wait(30)
        return reply(body)

    world.model.reply = held
    return asked, go_on


async def kill_at_model_call(world, env, topic, number, **more):
    """Kill a researching server as its model call `number` arrives. By then every earlier call has been answered."""
    before, reply, calls = set(psutil.Process().children()), world.model.reply, count(1)

    def kill_or_reply(body):
        if next(calls) == number:
            server.kill()
        return reply(body)

    async with spawn("scoutkit-research", env=env) as client:
        [server] = set(psutil.Process().children()) - before
        with patch.object(world.model, "reply", kill_or_reply), pytest.raises(MCPError, match="closed"):
            await research_to_the_end(client, topic, **more)


async def kill_and_resume(world, home, topic, after_s):
    """The finished report, and the paid calls that were repeated although they had been answered before the kill."""
    env = world.env("tavily", "openrouter", SCOUTKIT_HOME=home, SCOUTKIT_CACHE_TTL_S=0)
    began = time.monotonic()
    before = set(psutil.Process().children())
    report = None
    with suppress(Exception):  # the client is as surprised as it should be
        async with spawn("scoutkit-research", env=env) as client:
            [server] = set(psutil.Process().children()) - before
            asking = asyncio.ensure_future(research_to_the_end(client, topic))
            await asyncio.wait([asking], timeout=after_s)
            killed = time.monotonic()
            server.kill()
            report = await asking
    if report is None:
        async with spawn("scoutkit-research", env=env) as client:
            report = await research_to_the_end(client, topic)
    calls = [request for request in world.paid_calls if request.arrived > began]
    sent = Counter(request.body for request in calls)
    settled = killed - world.openrouter.latency_s - IN_FLIGHT_MARGIN_S
    return report, [request.json for request in calls if request.arrived < settled and sent[request.body] > 1]


async def cluster_under_fire(world, folder, jobs, concurrency):
    """Two replicas and three workers; one worker is killed and Redis restarted on the way. Gives every job's end."""
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder))
        env = world.env("tavily", "openrouter", SCOUTKIT_REDIS_URL=redis.url, SCOUTKIT_WAIT_S=0.2)
        replicas = [stack.enter_context(serving(folder / f"replica{n}", env=env)) for n in range(2)]
        workers = [stack.enter_context(worker(folder / f"worker{n}", env, concurrency)) for n in range(3)]
        async with Client(f"{replicas[0].url}/research/mcp") as one, Client(f"{replicas[1].url}/research/mcp") as other:
            ids = []
            for first in range(0, jobs, 20):
                topics = [f"Lindholm ferry {number}" for number in range(first, min(jobs, first + 20))]
                ids += [
                    job["job_id"]
                    for job in (await call_json(one, "research_batch", topics=topics, format="json"))["jobs"]
                ]
            await _until_calls(world, jobs * 2)
            workers[0].kill()
            await _until_calls(world, jobs * 3)
            await asyncio.to_thread(redis.restart)
            return [await finish(other, {"job_id": job_id}) for job_id in ids]


def worker(folder, env, concurrency):
    return started("scoutkit", "worker", "--concurrency", concurrency, folder=folder, env=env, ready="working")


async def _until_calls(world, number):
    async with asyncio.timeout(300):
        while len(world.paid_calls) < number:
            await asyncio.sleep(0.02)
