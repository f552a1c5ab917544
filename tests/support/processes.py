"""Real programs on loopback: Scoutkit's own commands, Redis and searx."""

import io
import json
import logging
import os
import socket
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from scoutkit_hub.cli import main
from tests.support.clients import clean_environment, installed
from tests.support.loopback import free_port
from tests.support.outside import PROJECT, missing, needs_program

NODE_FOLDER = PROJECT / "tests" / "node"


def wait_until(condition, what, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run_command(command, *args, folder, env=None, stdin=None):
    """Run an installed command to its end, with its home under `folder`."""
    words = [installed(command), *map(str, args)]
    env = clean_environment(folder / "home", env)
    return subprocess.run(words, env=env, cwd=folder, input=stdin, capture_output=True, encoding="utf-8", timeout=120)


def run_here(*words, folder, env=None):
    """`scoutkit WORDS` in this process, which saves a start-up. The result is like that of `run_command`."""
    out, errors, root = io.StringIO(), io.StringIO(), logging.getLogger()
    with (
        patch.dict(os.environ, clean_environment(folder / "home", env), clear=True),
        patch.object(sys, "argv", ["scoutkit", *map(str, words)]),
        patch.multiple(root, handlers=[], level=root.level),
        patch("gc.freeze"),
        chdir(folder),
        redirect_stdout(out),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return subprocess.CompletedProcess(words, ending.value.code, out.getvalue(), errors.getvalue())


@contextmanager
def running(words, log, **options):
    with Path(log).open("ab") as output:
        process = subprocess.Popen([str(word) for word in words], **{"stdout": output, "stderr": output} | options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


@contextmanager
def started(command, *args, folder, env=None, ready="listening"):
    """A Scoutkit command that has logged `ready`. The process gains `.log` and, if it serves HTTP, `.url`."""
    folder.mkdir(exist_ok=True)
    log = folder / f"{time.monotonic_ns()}.log"
    with running([installed(command), *args], log, env=clean_environment(folder / "home", env), cwd=folder) as process:

        def ready_line():
            assert process.poll() is None, log.read_text()
            return next((line for line in log.read_text().split("\n")[:-1] if f'"{ready}"' in line), None)

        process.log, process.url = log, json.loads(wait_until(ready_line, command)).get("url")
        yield process


def serving(folder, *args, env=None):
    """`scoutkit serve`, with no token unless `env` has one."""
    guard = [] if "SCOUTKIT_TOKEN" in (env or {}) else ["--no-token"]
    return started("scoutkit", "serve", "--port", "0", *guard, *args, folder=folder, env=env)


def node_program(name):
    needs_program("node")
    path = NODE_FOLDER / "node_modules" / ".bin" / name
    return path if path.exists() else missing("the Node test clients are not installed; run `npm ci` in tests/node")


class Redis:
    """A real redis-server with its append-only file on."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--dir", str(folder), "--appendonly", "yes"]
        self._words = [needs_program("redis-server"), *options, "--save", ""]

    def __enter__(self):
        self._process = subprocess.Popen(self._words, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port), "Redis")
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def restart(self, down_s=1):
        self.__exit__()
        time.sleep(down_s)
        self.__enter__()


@contextmanager
def searx(library, folder):
    """The address of Debian's searx, whose only engine is `library`."""
    program, port = needs_program("searx-run"), free_port()
    files = subprocess.run(["dpkg", "-L", "python3-searx"], capture_output=True, text=True, check=True).stdout.split()
    static, templates = (next(f for f in files if f.endswith(f"searx/{name}")) for name in ("static", "templates"))
    engine = {
        "name": "library",
        "shortcut": "lib",
        "engine": "json_engine",
        "categories": "general",
        "enable_http": True,
    }
    engine |= {"search_url": library.url + "/hits?q={query}", "results_query": "hits", "url_query": "url"}
    settings = {
        "general": {"debug": False, "instance_name": "test"},
        "brand": {},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "", "prefer_configured_language": False}
        | {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0},
        "server": {"port": port, "bind_address": "127.0.0.1", "secret_key": "test-only", "base_url": False}
        | {"image_proxy": False, "http_protocol_version": "1.0"},
        "ui": {"static_path": static, "templates_path": templates, "default_theme": "oscar", "default_locale": ""},
        "outgoing": {"request_timeout": 10.0},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
        "engines": [engine | {"title_query": "title", "content_query": "text"}],
    }
    (folder / "searx.yml").write_text(json.dumps(settings))
    env = {"PATH": "/usr/bin:/bin", "SEARX_SETTINGS_PATH": str(folder / "searx.yml")}
    with running([program], folder / "searx.log", env=env):
        wait_until(lambda: is_listening(port), "searx")
        yield f"http://127.0.0.1:{port}"
