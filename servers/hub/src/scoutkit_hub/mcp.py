"""Serve every tool of the three servers as one, over standard input and output."""

import argparse
import asyncio

from scoutkit_hub.joint_server import build_server
from scoutkit_serving.launch import add_documents_flag, add_env_file_flag, add_roots_argument, settings_from
from scoutkit_serving.stdio import serve_stdio


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_roots_argument(parser)
    add_documents_flag(parser)
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    asyncio.run(serve_stdio(build_server(settings_from(flags))))
    return 0
