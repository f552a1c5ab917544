"""Serve all three servers on one port: /search/mcp, /research/mcp and /images/mcp."""

import argparse
import asyncio

from scoutkit_images_server.server import build_server as build_images
from scoutkit_research_server.server import build_server as build_research
from scoutkit_search_server.server import build_server as build_search
from scoutkit_serving.http import serve_http
from scoutkit_serving.launch import add_serving_flags, settings_from
from scoutkit_serving.web.services import WebServices


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_serving_flags(parser, takes_roots=True)


def run(flags: argparse.Namespace) -> int:
    settings = settings_from(flags)
    services = WebServices(settings)
    servers = {
        "/search": build_search(settings, services),
        "/research": build_research(settings, services),
        "/images": build_images(settings),
    }
    asyncio.run(serve_http(servers, settings, flags.host, flags.port))
    return 0
