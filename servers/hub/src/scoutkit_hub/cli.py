"""The `scoutkit` command. Each subcommand is a module with `add_flags(parser)` and `run(flags) -> exit status`."""

import argparse
import sys
from importlib import import_module

from scoutkit_serving.launch import add_version_flag, clean_exits, fast_imports

COMMANDS = {
    "config": "print or write the entries for an MCP client",
    "doctor": "check the set-up and say how to mend it",
    "serve": "serve all three servers and the console over HTTP",
    "mcp": "serve every tool as one server, over standard input and output",
    "call": "call a tool of any MCP server",
    "research": "research a topic and save the report",
    "models": "download the local models",
    "worker": "run jobs from Redis",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scoutkit", description="Eyes on the web and on local pictures, over MCP.")
    add_version_flag(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    # Only the chosen command is imported, so that none pays for the others.
    name = parser.parse_args(sys.argv[1:2] or ["--help"]).command
    with clean_exits(f"scoutkit {name}"):
        with fast_imports():
            command = import_module(f"scoutkit_hub.{name}")
        own_parser = argparse.ArgumentParser(
            prog=f"scoutkit {name}", description=command.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        command.add_flags(own_parser)
        raise SystemExit(command.run(own_parser.parse_intermixed_args(sys.argv[2:])))
