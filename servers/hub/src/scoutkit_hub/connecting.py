"""Connects the official client to a server that is given as a URL or as a command line."""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Generator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, TextIO, cast
from urllib.parse import urlsplit

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from scoutkit.config import Settings
from scoutkit.errors import InputError, ScoutkitError, UpstreamError
from scoutkit.network import is_loopback
from scoutkit.settings_file import read_env_file
from scoutkit.text.lines import one_line
from scoutkit_serving.tokens import stored_token

_LOG_TAIL_CHARS = 600
_STATUS_ADVICE = {401: "Give its token with --token.", 404: "Check the path; it usually ends in /mcp."}


@asynccontextmanager
async def connect(flags: argparse.Namespace) -> AsyncIterator[Client]:
    given = read_env_file(flags.env_file) if flags.env_file else {}
    for assignment in flags.env:
        name, equals, value = assignment.partition("=")
        if not equals or not name:
            raise InputError("--env takes NAME=VALUE.")
        given[name] = value
    is_url = flags.server.startswith(("http://", "https://"))
    async with (_over_http if is_url else _over_stdio)(flags, {**os.environ, **given}) as client:
        yield client


def explain_failure(error: BaseException, server: str) -> ScoutkitError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ScoutkitError):
        return error
    reason = one_line(str(error), 200) or type(error).__name__
    return UpstreamError(f"The call to {server} failed: {reason.rstrip('.')}. Check that it is a running MCP server.")


class _StoredToken(httpx2.Auth):
    """Other MCP servers run on loopback too, so the token goes only to one that asks for Scoutkit's."""

    def __init__(self, env: dict[str, str]) -> None:
        home = env.get("SCOUTKIT_HOME", "").strip()
        self._token = stored_token(Settings(scoutkit_home=Path(home)) if home else Settings())
        self._is_asked_for = False

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        if not self._is_asked_for:
            response = yield request
            if not self._token or 'realm="Scoutkit"' not in response.headers.get("www-authenticate", ""):
                return
            self._is_asked_for = True
        request.headers["Authorization"] = f"Bearer {self._token}"
        yield request


@asynccontextmanager
async def _over_http(flags: argparse.Namespace, env: dict[str, str]) -> AsyncIterator[Client]:
    is_local = is_loopback(urlsplit(flags.server).hostname or "")
    token = flags.token or (env.get("SCOUTKIT_TOKEN", "").strip() if is_local else "")
    statuses: list[int] = []

    async def note_status(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    try:
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"} if token else {},
                auth=_StoredToken(env) if is_local and not token else None,
                timeout=httpx2.Timeout(None, connect=10),
                trust_env=not is_local,
                event_hooks={"response": [note_status]},
            ) as http,
            Client(streamable_http_client(flags.server, http_client=http)) as client,
        ):
            yield client
    except Exception:
        if statuses and statuses[-1] >= 400:
            advice = _STATUS_ADVICE.get(statuses[-1], "See the server's log.")
            raise UpstreamError(f"{flags.server} answered HTTP {statuses[-1]}. {advice}") from None
        raise


@asynccontextmanager
async def _over_stdio(flags: argparse.Namespace, env: dict[str, str]) -> AsyncIterator[Client]:
    program, *arguments = _command_words(flags.server)
    launch = StdioServerParameters(command=program, args=arguments, env=env)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            async with Client(
                stdio_client(launch, errlog=sys.stderr if flags.verbose else cast(TextIO, log))
            ) as client:
                yield client
        except Exception as error:
            raise UpstreamError(f"{explain_failure(error, flags.server)}{_last_words(log)}") from None


def _command_words(line: str) -> list[str]:
    try:
        words = [line] if shutil.which(line) else shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise InputError(f"The server's command cannot be read: {error}. Check its quotes.") from None
    # Under uvx, Scoutkit's other commands are beside this one and not on PATH.
    program = words and (shutil.which(words[0], path=Path(sys.executable).parent) or shutil.which(words[0]))
    if not program:
        raise InputError(
            f"There is no command {line[:80]!r}. Give an installed command, or a URL that starts with http."
        )
    return [program, *words[1:]]


def _last_words(log: IO[str]) -> str:
    log.seek(0)
    said = log.read().strip()[-_LOG_TAIL_CHARS:]
    return f"\nIt said: {said}" if said else ""
