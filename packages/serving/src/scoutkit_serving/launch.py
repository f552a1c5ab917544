"""The command line and start-up of one server. Nothing heavy is imported until the flags are read."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scoutkit.errors import ScoutkitError

if TYPE_CHECKING:
    from scoutkit.config import Settings


def launch(command: str, package: str, summary: str, *, takes_roots: bool = False, indexes: str = "") -> None:
    """Run the server of `package`, which has `server.build_server` and `health.check_health`.

    One that `indexes` a kind of file also has `indexing.fill_index`.
    """
    parser = argparse.ArgumentParser(prog=command, description=summary)
    parser.add_argument("--http", action="store_true", help="serve HTTP at /mcp in place of standard input and output")
    parser.add_argument("--health", action="store_true", help="print the state of the set-up as JSON, then exit")
    add_version_flag(parser)
    add_serving_flags(parser, takes_roots=takes_roots)
    if indexes:
        parser.add_argument("--index", action="store_true", help=f"read every {indexes} for later searches, then exit")
    if not takes_roots:
        add_documents_flag(parser)
    flags = parser.parse_intermixed_args()
    with clean_exits(command):
        with fast_imports():
            import asyncio

            settings = settings_from(flags, serves_http=flags.http and not flags.health)
            if flags.health:
                work = _print_health(package, settings)
            elif indexes and flags.index:
                work = import_module(f"{package}.indexing").fill_index(settings)
            else:
                work = _serve(import_module(f"{package}.server").build_server(settings), settings, flags)
        asyncio.run(work)


def add_version_flag(parser: argparse.ArgumentParser) -> None:
    from scoutkit import __version__

    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")


def add_env_file_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--env-file", type=Path, metavar="FILE", help="read settings from this file too")


def add_documents_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--documents",
        action="append",
        metavar="FOLDER",
        help="a folder of readable documents, in place of DOCUMENT_ROOTS",
    )


def add_no_token_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-token", action="store_true", help="let any user of this machine in; on loopback only")


def add_roots_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("roots", nargs="*", metavar="ROOT", help="allowed folders, in place of IMAGE_ROOTS")


def add_serving_flags(parser: argparse.ArgumentParser, *, takes_roots: bool) -> None:
    if takes_roots:
        add_roots_argument(parser)
    parser.add_argument("--host", default="127.0.0.1", help="address for HTTP")
    add_no_token_flag(parser)
    parser.add_argument(
        "--port", type=port_number, default=8000, help="port for HTTP (default 8000; 0 picks a free one)"
    )
    add_env_file_flag(parser)


def settings_from(flags: argparse.Namespace, *, serves_http: bool = False) -> "Settings":
    """Load the settings and start logging."""
    from scoutkit.environment import read_settings, warn_of_ignored_values
    from scoutkit_serving.logs import start_logging

    roots = [root.strip() for root in getattr(flags, "roots", ()) if root.strip()]
    documents = [root.strip() for root in getattr(flags, "documents", None) or () if root.strip()]
    given = {"image_roots": roots, "document_roots": documents}
    settings = read_settings(flags.env_file, **{name: folders for name, folders in given.items() if folders})
    if serves_http:
        from scoutkit_serving.tokens import with_token

        settings = with_token(settings, flags.host, no_token=flags.no_token)
    start_logging(settings)
    warn_of_ignored_values(flags.env_file)
    return settings


@contextmanager
def fast_imports() -> Iterator[None]:
    """Wrap the first imports of a command."""
    # FastMCP would read the `.env` of whatever project the client has open, and crash on some.
    os.environ.update(FASTMCP_ENV_FILE="", FASTMCP_CHECK_FOR_UPDATES="off", FASTMCP_LOG_ENABLED="false")
    # httpx loads its own command line, with Rich and Pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Imports make many objects and no garbage; collecting meanwhile costs a quarter of the start-up.
    gc.disable()
    import pydantic

    # The protocol has hundreds of models, and a conversation uses few. Each is then built when it is first used.
    pydantic.BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(50_000)  # A first call imports much more.
        gc.enable()


@contextmanager
def clean_exits(command: str) -> Iterator[None]:
    """End a command with one line, not a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        yield
    except ScoutkitError as error:
        sys.stderr.write(f"{command}: {error}\n")
        raise SystemExit(2) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit fails again
        raise SystemExit(141) from None


def port_number(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


async def _print_health(package: str, settings: "Settings") -> None:
    import json

    report = await import_module(f"{package}.health").check_health(settings)
    sys.stdout.write(settings.redact(json.dumps(report, indent=2, ensure_ascii=False)) + "\n")


async def _serve(server: Any, settings: "Settings", flags: argparse.Namespace) -> None:
    if flags.http:
        from scoutkit_serving.http import serve_http

        await serve_http({"": server}, settings, flags.host, flags.port)
    else:
        from scoutkit_serving.stdio import serve_stdio

        await serve_stdio(server)
