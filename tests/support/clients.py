"""A real MCP client on a server: in this process with `connect`, or on the installed command with `spawn`."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from mcp import Client, StdioServerParameters
from mcp.client.stdio import get_default_environment, stdio_client

from scoutkit import Settings
from scoutkit_hub import joint_server
from scoutkit_hub.following import Follower


def installed(command):
    return str(Path(sys.executable).parent / command)


def clean_environment(home, env=None):
    """No keys of the developer's, and no keyless providers: test traffic stays on loopback."""
    own = {"SCOUTKIT_HOME": home, "SCOUTKIT_MODELS_DIR": home, "SEARCH_KEYLESS": "off"} | (env or {})
    return get_default_environment() | {name: str(value) for name, value in own.items()}


@asynccontextmanager
async def connect(command, *roots, env=None, **client_options):
    """The server of `command` in memory, with a home of its own. `env` holds settings only; no progress is sent."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        variables = {
            "SCOUTKIT_HOME": Path(scratch, "home"),
            "SCOUTKIT_MODELS_DIR": scratch,
            "SEARCH_KEYLESS": "off",
        } | (env or {})
        values = {name.lower(): str(value) for name, value in variables.items()}
        settings = Settings(**values | ({"image_roots": roots} if roots else {}))
        if command == "scoutkit":
            server = joint_server.build_server(settings, more_tools=joint_server.FOR_CHATGPT)
        else:
            server = import_module(f"{command.replace('-', '_')}_server.server").build_server(settings)
        async with Client(server._mcp_server, **client_options) as client:
            yield client


@asynccontextmanager
async def spawn(command, *args, env=None, cwd=None, log=None, **client_options):
    """Start `command` with a home and a working directory of its own; its standard error goes to the file `log`."""
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        errors = stack.enter_context(Path(log or os.devnull).open("a"))
        launch = StdioServerParameters(
            command=installed(command),
            args=[str(arg) for arg in args],
            env=clean_environment(Path(scratch, "home"), env),
            cwd=cwd or scratch,
        )
        async with Client(stdio_client(launch, errlog=errors), **client_options) as client:
            yield client


async def call_text(client, tool, **arguments):
    """The text of a call that must succeed."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.content[0].text


async def call_json(client, tool, **arguments):
    return json.loads(await call_text(client, tool, **arguments))


async def call_error(client, tool, **arguments):
    """The text of a call that must fail."""
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content[0].text
    return result.content[0].text


async def call_whole(client, tool, **arguments):
    """The JSON result of a call that must succeed, however long it takes and however many pages it has."""
    with patch("scoutkit_hub.following.remark"):
        [result] = await Follower(client, follows_jobs=True).call(tool, arguments)
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)
