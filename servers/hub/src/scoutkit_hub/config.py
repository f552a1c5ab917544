"""Print the entries that start the three servers in an MCP client, or merge them into the client's file.

No key is ever printed or written. Keep keys in a file and give it as --env-file. An entry that already names
your own HTTP server on loopback is given that server's token.
"""

import argparse
import json
import os
import re
import sysconfig
from functools import cache
from pathlib import Path

from scoutkit.environment import read_settings
from scoutkit.errors import ConfigError, InputError
from scoutkit.paths.allowed import AllowedRoots
from scoutkit_hub.checkup.origins import check_origins
from scoutkit_hub.clients.catalogue import CLIENTS, Client
from scoutkit_hub.clients.installing import install, runs_from_a_cache
from scoutkit_hub.clients.launching import Launcher
from scoutkit_hub.clients.merging import merge
from scoutkit_hub.clients.rewriting import UserFile
from scoutkit_hub.clients.source import EXTRAS, find_uvx, given_source, installed_extras, installed_source, requirement
from scoutkit_hub.terminal import remark, show
from scoutkit_serving.tokens import stored_token


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", type=_client_name, choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
    parser.add_argument("roots", nargs="*", type=Path, metavar="ROOT", help="folders that the image server may read")
    parser.add_argument(
        "--documents", action="append", default=[], type=Path, metavar="FOLDER", help="a folder of readable documents"
    )
    parser.add_argument("--write", action="store_true", help="merge into the client's file, leaving a backup")
    parser.add_argument("--file", type=_path, help="the file for --write (default: the client's own, for this user)")
    parser.add_argument("--env-file", type=_path, metavar="FILE", help="have the servers read settings from this file")
    parser.add_argument("--from", dest="source", help="git+https address, wheel or folder (default: this one's source)")
    parser.add_argument("--extras", type=_extras, help=f"{','.join(EXTRAS)} or none (default: those installed here)")


def run(flags: argparse.Namespace) -> int:
    client = CLIENTS[flags.client]
    # A value that would stop the servers is better told here than in a client's log.
    settings = read_settings(flags.env_file)
    for finding in check_origins(flags.env_file):
        if finding.level == "warning":
            remark(f"Warning: {finding.text}")
    # What is printed for a client with no file is its final set-up, so that installs too.
    launcher = _launcher(flags, may_install=flags.write or not client.find_file)
    path = flags.file or (client.find_file() if client.find_file else None)
    if flags.write and path:
        _write(path, client, launcher, settings.scoutkit_token.get_secret_value() or stored_token(settings))
    elif flags.write:
        raise InputError(f"{client.title} has no file to write. Run this without --write, and import what it prints.")
    else:
        show(entries := merge("", client, launcher)[0].rstrip())
        if client.link:
            links = [client.link(name, entry) for name, entry in json.loads(entries)[client.table[0]].items()]
            remark("\n".join([f"\nOr open these links, each of which adds one server to {client.title}:", *links]))
        remark(f"\nAdd --write to merge these into {path}. {client.advice}".rstrip() if path else f"\n{client.advice}")
    if not flags.roots:
        remark(f"To choose the folders that the image server may read: scoutkit config {flags.client} ~/Pictures")
    if not flags.env_file and not client.sees_the_shell:
        remark(f"{client.title} does not see this shell's variables. Keep keys in a file, and give it as --env-file.")
    return 0


def _write(path: Path, client: Client, launcher: Launcher, token: str) -> None:
    try:
        file = UserFile(path)
        merged, hosted = merge(file.text, client, launcher, token)
        backup = file.replace(merged) if merged != file.text else None
    except (InputError, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(
            f"{path} was left alone: {reason}. Mend that, or run this without --write and paste the entries."
        ) from None
    show(f"{path} is up to date." if merged == file.text else f"Wrote {path}. Restart {client.title}.")
    if backup:
        show(f"The earlier file is kept as {backup}.")
    for server, was_given_token in hosted.items():
        outcome = "so it was given your token; keep the file private" if was_given_token else "so it was left alone"
        remark(f"{server} names a hosted server, {outcome}. Remove it to get a local one.")


def _launcher(flags: argparse.Namespace, *, may_install: bool) -> Launcher:
    roots, documents = AllowedRoots(flags.roots).folders, AllowedRoots(flags.documents).folders
    for root in (*roots, *documents):
        if not os.path.isdir(root):  # noqa: PTH112 - never raises
            raise InputError(f"{root} is not a folder. Name a folder that the servers may read.")
    uvx = find_uvx()
    if not uvx and (flags.source or flags.extras):
        raise ConfigError("--from and --extras need uvx, which was not found. Install uv, or leave them out.")
    given = given_source(flags.source) if flags.source else ""

    @cache
    def program(extras: frozenset[str]) -> Path | list[str]:
        if not uvx or (not given and not runs_from_a_cache() and extras <= installed_extras()):
            return Path(sysconfig.get_path("scripts"))
        source, advice = given or installed_source(), "Add --write to install a copy that does not."
        if may_install:
            remark("Installing a copy that starts without the network...")
            try:
                return install(uvx, source, set(extras))
            except ConfigError as error:
                advice = f"Mend this and run the command again. {error}"
        remark(f"The entries use uvx, which needs the package index at each start. {advice}")
        return [str(uvx), "--from", requirement(source, set(extras))]

    return Launcher(program, flags.extras, roots, flags.env_file, documents)


def _client_name(text: str) -> str:
    """`VS Code`, `claude_code` and `gemini` are clear enough."""
    typed = re.sub(r"[\W_]", "", text.lower())
    fitting = [name for name in CLIENTS if typed in (name.replace("-", ""), name.partition("-")[0])]
    return fitting[0] if len(fitting) == 1 else text


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 - pathlib's version raises on "~$name"


def _extras(text: str) -> set[str]:
    names = set(re.findall(r"\w+", text.lower())) - {"none"}
    if unknown := names - set(EXTRAS):
        raise argparse.ArgumentTypeError(f"there is no extra {min(unknown)!r}; choose from {', '.join(EXTRAS)}")
    return names
