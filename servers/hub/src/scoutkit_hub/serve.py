"""Serve every tool at /mcp, the three servers at /search/mcp, /research/mcp and /images/mcp, and the console at /."""

import argparse
import asyncio
import logging
import os

from scoutkit.config import Settings
from scoutkit.errors import ScoutkitError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_hub.console.routes import Console
from scoutkit_hub.joint_server import FOR_CHATGPT
from scoutkit_hub.joint_server import build_server as build_joint
from scoutkit_images_server.server import build_server as build_images
from scoutkit_research_server.server import build_server as build_research
from scoutkit_search_server.server import build_server as build_search
from scoutkit_serving.http import serve_http
from scoutkit_serving.launch import add_documents_flag, add_serving_flags, settings_from
from scoutkit_tools.services import Services

log = logging.getLogger(__name__)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_serving_flags(parser, takes_roots=True)
    add_documents_flag(parser)


def run(flags: argparse.Namespace) -> int:
    asyncio.run(_serve(settings_from(flags, serves_http=True), flags.host, flags.port))
    return 0


async def _serve(settings: Settings, host: str, port: int) -> None:
    for folder in AllowedRoots([*settings.image_roots, *settings.document_roots]).folders:
        if not os.path.isdir(folder):  # noqa: PTH112 - never raises
            log.warning("%s is not a folder. Correct the path, or attach its drive.", folder)
    services = Services(settings)
    servers = {
        "/search": build_search(settings, services),
        "/research": build_research(settings, services),
        "/images": build_images(settings, services),
        "": build_joint(settings, services, FOR_CHATGPT),
    }
    # It first runs once the port is taken, so a server that cannot start resumes nothing.
    resuming = asyncio.create_task(_resume_jobs(services))
    console = Console(services)
    saving = asyncio.create_task(console.keep_ledger())
    try:
        await serve_http(servers, settings, host, port, console.routes)
    finally:
        saving.cancel()
        resuming.cancel()


async def _resume_jobs(services: Services) -> None:
    try:
        await services.jobs.resume_interrupted()
    except ScoutkitError as error:
        log.warning("Interrupted jobs were not resumed: %s", error)
