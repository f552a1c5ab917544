"""Jobs under kills, in a cluster, across workers, and when cancelled."""

import asyncio
import random
import time
from contextlib import ExitStack

from mcp import Client

from benchmarks.running import run_parts
from benchmarks.tables import print_table
from tests.standins import World
from tests.support.clients import call_json, spawn
from tests.support.crashes import cluster_under_fire, kill_and_resume, research_to_the_end, worker
from tests.support.processes import Redis, serving

KEYED = ("tavily", "openrouter")


async def kills(folder):
    moments = random.Random(6)
    with World() as world:
        world.set_latency(0.15)
        began = time.monotonic()
        undisturbed, _ = await kill_and_resume(world, folder / "calm", "Lindholm ferry", 60)
        calls_needed = len(world.paid_calls)
        job_s = max(request.arrived for request in world.paid_calls) - min(r.arrived for r in world.paid_calls) + 0.5
        same = repeats = 0
        for _ in range(50):
            report, repeated = await kill_and_resume(
                world, folder / "home", "Lindholm ferry", moments.uniform(0, job_s)
            )
            same += report["sources"] == undisturbed["sources"] and report["report"] == undisturbed["report"]
            repeats += len(repeated)
        in_flight = len(world.paid_calls) - 51 * calls_needed - repeats
    header = ["Kills", "Same sources and text", "Answered calls repeated", "In-flight calls repeated", "Seconds"]
    print_table("SIGKILL at random moments", header, [(50, same, repeats, in_flight, round(time.monotonic() - began))])


async def cluster(folder):
    with World() as world:
        world.set_latency(0.25)
        world.model.opening = "We read: "  # The judge is asked only about what is no copy.
        reports = await cluster_under_fire(world, folder, jobs=200, concurrency=8)
        row = (200, sum(report["checks"]["supported"] == 4 for report in reports), len(world.paid_calls) - 200 * 8)
    print_table("A worker killed and Redis restarted", ["Jobs", "Finished whole", "Paid calls repeated"], [row])


async def scaling(folder):
    rates = {}
    for workers in (1, 4):
        (home := folder / str(workers)).mkdir()
        with World() as world, Redis(home) as redis, ExitStack() as stack:
            env = world.env(*KEYED, SCOUTKIT_REDIS_URL=redis.url, SCOUTKIT_CACHE_TTL_S=0)
            server = stack.enter_context(serving(home, env=env))
            for _ in range(workers):
                stack.enter_context(worker(home, env, concurrency=4))
            async with Client(f"{server.url}/research/mcp") as client:
                for latency_s, jobs in ((0.1, 4 * workers), (0.5, 32)):  # the first round loads each worker's code
                    world.set_latency(latency_s)
                    began = time.monotonic()
                    await asyncio.gather(
                        *(research_to_the_end(client, f"Lindholm ferry {jobs} {n}") for n in range(jobs))
                    )
                rates[workers] = jobs * 60 / (time.monotonic() - began)
    rows = [(workers, round(rate), rate / rates[1]) for workers, rate in rates.items()]
    print_table("Workers, four jobs each, half a second a call", ["Workers", "Jobs a minute", "Against one"], rows)


async def cancelling(folder):
    """The model's reply drips forever; what is timed is when the stand-in sees its connection close."""
    rows = []
    with World() as world:
        dripping = []

        def drip():
            while True:
                dripping.append(time.monotonic())
                yield b"\n"
                time.sleep(0.01)

        world.openrouter._blank_lines, world.openrouter.always = drip, "keep_alive"
        env = world.env(*KEYED, SCOUTKIT_HOME=folder, SCOUTKIT_WAIT_S=1)
        async with spawn("scoutkit-research", env=env) as owner, spawn("scoutkit-search", env=env) as other:
            for name, client in (("the same process", owner), ("another process", other)):
                delays = []
                for _ in range(5):
                    job = await call_json(owner, "research", topic="Lindholm ferry")
                    asked = time.monotonic()
                    await call_json(client, "get_result", job_id=job["job_id"], cancel=True)
                    await asyncio.sleep(1.5)
                    delays.append(dripping[-1] - asked)
                rows.append((name, max(delays)))
    print_table("Cancelling", ["Cancelled from", "Worst seconds until the upstream call ends"], rows)


run_parts(kills, cluster, scaling, cancelling)
