"""Run research and deep search jobs from the Redis at SCOUTKIT_REDIS_URL. SIGTERM lets the running ones finish."""

import argparse
import asyncio
import signal
from contextlib import AsyncExitStack, aclosing, suppress

from scoutkit.errors import InputError
from scoutkit_serving.launch import add_env_file_flag, add_no_token_flag, port_number, settings_from
from scoutkit_tools.services import Services


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--concurrency", type=int, metavar="N", help="jobs at once (default: SCOUTKIT_MAX_JOBS)")
    parser.add_argument("--port", type=port_number, help="serve /metrics and /healthz on this port; 0 picks a free one")
    parser.add_argument("--host", default="127.0.0.1", help="address for --port")
    add_no_token_flag(parser)
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    settings = settings_from(flags, serves_http=flags.port is not None)
    if flags.concurrency is not None and flags.concurrency < 1:
        raise InputError("--concurrency must be at least 1.")
    asyncio.run(_work(Services(settings), flags.concurrency or settings.scoutkit_max_jobs, flags.host, flags.port))
    return 0


async def _work(services: Services, concurrency: int, host: str, port: int | None) -> None:
    async with aclosing(services), AsyncExitStack() as stack:
        if port is not None:
            from scoutkit_serving.http import serving_metrics

            await stack.enter_async_context(serving_metrics(services, host, port))
        working = asyncio.create_task(services.jobs.work(concurrency))
        with suppress(NotImplementedError):  # Windows has no SIGTERM to catch
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, working.cancel)
        with suppress(asyncio.CancelledError):
            await working
