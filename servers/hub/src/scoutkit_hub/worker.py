"""Run research and deep search jobs from the Redis at SCOUTKIT_REDIS_URL. SIGTERM lets the running ones finish."""

import argparse
import asyncio
import signal
from contextlib import aclosing, suppress

from scoutkit.errors import InputError
from scoutkit_serving.launch import add_env_file_flag, settings_from
from scoutkit_tools.services import Services


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--concurrency", type=int, metavar="N", help="jobs at once (default: SCOUTKIT_MAX_JOBS)")
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    settings = settings_from(flags)
    if flags.concurrency is not None and flags.concurrency < 1:
        raise InputError("--concurrency must be at least 1.")
    asyncio.run(_work(Services(settings), flags.concurrency or settings.scoutkit_max_jobs))
    return 0


async def _work(services: Services, concurrency: int) -> None:
    async with aclosing(services):
        working = asyncio.create_task(services.jobs.work(concurrency))
        with suppress(NotImplementedError):  # Windows has no SIGTERM to catch
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, working.cancel)
        with suppress(asyncio.CancelledError):
            await working
